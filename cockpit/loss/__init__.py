"""What a compaction left out, by exact comparison and with no model.

`compare.py` sets the session's events against its last summary (`summary.py`). `report.py` then
takes away what the digest and the notes bring back, and caches the result. `keep.py` turns a lost
thing into a carry item, a decision or a hard limit.
"""
