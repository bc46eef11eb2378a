"""Checks at the end of a turn."""
