"""Putting the cockpit into the clients, checking it there, and taking it out again.

Each client's `installer` module describes its edits as functions of a file's text. `changes.py`
plans them, checks that no other setting changes its meaning, and writes them with a backup.
`doctor.py` follows the chain from the installed hook line to the last receipt. `skill.md` is the
skill that teaches agents the commands, and `models.py` has the two optional downloads.
"""
