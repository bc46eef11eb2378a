"""Habits: ways of working that outlive a session, as prose, skills, checklists and hooks.

`project_habits.py` reads all of a project's habits: `habits_file.py`, `skills.py`,
`checklists.py`, `client_hooks.py`, and what the page names (`page_section.py`). `ladder.py` moves
one to a stronger form. `check/` finds what will not load, `turns/` runs the checks at the end of a
turn, `probes/` grades a test of a habit, and `examples/` draws on past sessions. Which folders a
client reads is known only to its own package; `client_folders.py` asks them.
"""
