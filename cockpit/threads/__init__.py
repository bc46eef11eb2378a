"""Threads: the chains of sessions that carry one line of work.

`log.py` folds the append-only `threads.jsonl` into the records of `model.py`. When a session
starts, `offers.py` chooses a thread for it and holds that in `claims.py`. When the session works
or writes its handoff, `assign.py` links it to a thread, which `names.py` names. `merged.py` tells
whose branch has been merged. `places.py` remembers where its sessions ran, and `openings.py` ties
a client that we start to its thread. Its goal, state and next step are on the page, in `handoff/`.
"""
