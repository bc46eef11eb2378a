"""The cold start: could a stranger who holds only the page and the repository take over?

`run.py` lists the checks. Without a model, `completeness.py` looks for a goal, a state, a next step
and a way to verify, `freshness.py` for work that is newer than the page, and lint for false claims.
In a live run `stranger.py` has a new session retell the page and cite its lines, and `grade.py`
checks the citations and has a second call compare the meaning. `results.py` stores the outcome.
"""
