"""Threads: the chains of sessions that carry one line of work."""
