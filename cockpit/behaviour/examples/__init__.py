"""Worked examples and suggested habits, from past sessions.

`exchanges.py` reads a session as pairs of a prompt and a reply. `suggestions.py` finds what the
user repeats among them, and `save.py` keeps one beside a skill.
"""
