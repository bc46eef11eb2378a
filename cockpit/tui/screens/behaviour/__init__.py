"""The sheets about habits.

`habits.py` lists them, and opens `probe.py`, `examples.py` and `faults.py`. `marks.py` holds the
symbols for rungs and scores that they share.
"""
