"""A session as a person reads it, for the dashboard's Activity and Context panes.

`entries.py` turns events into entries, one for each request, reply or tool call. `log.py` holds the
entries of a transcript's end, follows it as it grows and reaches further back on demand, so opening
costs the same at any length. `search.py` reads all of it. `breakdown.py` estimates what fills the
context.
"""
