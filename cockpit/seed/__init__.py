"""`carry seed`: work that was left open and that no note holds.

A `Trace` (`traces.py`) is one mention of such work. They come from sessions' todo lists and from
sentences that put work off (`transcripts.py`, `deferrals.py`), from the handoff's git history
(`old_handoffs.py`) and, if the user asks for it, from their own client's reading of the history
(`ask_client.py`). `proposals.py` merges them, drops what is done or known, and keeps the verdicts.
"""
