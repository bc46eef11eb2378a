"""Which project a folder belongs to, where its notes are, and what git says about it.

`project.find_project` is the way in. `roots.py` finds where the project begins, `identity.py`
matches that to an entry of `registry.py` by its `clone.py` and `origin.py`, and `notes_folder.py`
finds the notes, moving them if the setting or the user's `notes_choice.py` has changed.
`project_commands.py` lets the user correct any of this.

`checkout.py` reads a repository from its files, which is quick. All else asks `git.py`.
"""
