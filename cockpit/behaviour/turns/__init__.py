"""Checks at the end of a turn.

The prompt hook has `checks.py` record how the project stands. The stop hook then asks
`changes.py` what the turn changed, and runs the checks that apply to it.
"""
