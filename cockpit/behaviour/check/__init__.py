"""`behaviour check`: what will not load, and the fix for it.

`run.py` gathers the `Fault`s that `names.py` finds in the handoff and `skills.py` in the skills,
and applies the fixes that take no judgement.
"""
