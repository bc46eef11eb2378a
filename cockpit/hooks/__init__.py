"""The front end for clients: their hook events, and the status line.

`entry.py` reads an event and, after most tool calls, stops at once: `hot_cache.py` tells it that
nothing has changed. Otherwise `handler.py` does the work with `handover/`, and `notices.py` adds
what an agent is told in mid-task. `statusline.py` is the same fast path for the status line, with
`status_facts.py` as its slow half. `answers.py` wakes an agent for a reply from the dashboard, and
waits with a permission request. `guard.py` gives all a deadline, and keeps a failure from showing.
"""
