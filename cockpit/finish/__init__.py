"""Finishing the shift: each thread's handoff is written, reviewed and saved.

`shift.py` opens a project's shift: its threads (`threads.py`) and a `draft.py` that holds the
page's text. `ask.py` has each thread's agent answer the `question.py`, and `suggestions.py` puts
the answers into the draft, where they count once they are accepted. `merge.py` lays the draft over
the page, `review.py` says what falls short, and `save.py` and `commit.py` make it last.
"""
