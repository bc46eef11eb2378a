"""The parts of a probe, which `cockpit/probe.py` runs.

`subject.py` finds the habit and its prompt, `expectations.py` grades the reply, and `results.py`
keeps the outcome in the notes.
"""
