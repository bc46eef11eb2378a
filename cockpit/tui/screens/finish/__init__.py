"""Finish the shift.

`sheet.py` moves through the four steps, asks the agents and saves. `form.py` has the boxes with
their keys, `loose_ends.py` the list to tick, and `review.py` the last step. `cost.py` is the
question that comes before any model call.
"""
