"""What hooks and the status line saw of a session, and its transcript does not show.

Each signal is one small file, named for the session and the kind, and a new one replaces it.
`write` is on the hot path and imports almost nothing. `read` checks each file against its type.
"""
