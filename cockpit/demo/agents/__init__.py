"""Scripted agents that write the same files as the real clients, for the demo and the tests.

`agent.py` has the steps that all of them can take; `claude.py` and `codex.py` write each step in
their client's format.
"""
