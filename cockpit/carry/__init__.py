"""The carry note: open items that leave only as done, dropped or promoted."""
