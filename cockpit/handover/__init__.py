"""What the hooks do around a door: warn before it, capture at it, deliver after it.

`context_start.py` tells from a client's events that a context has begun, and `delivery.py` hands it
the digest. `warn.py` asks for a handoff in time. `capture.py` saves snapshots, and leaves the work
after each turn to the detached process in `background.py`. `hook_state.py` is what the hooks
remember between events, `hook_session.py` what an event shows of its session, and
`recent_sessions.py` which other sessions a new one must allow for.
"""
