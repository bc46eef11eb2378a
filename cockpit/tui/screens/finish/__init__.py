"""Finish the shift.

`sheet.py` holds the keys and the four steps. `form.py` has the boxes of the first three and
`review.py` the last. `cost.py` is the question that comes before any model call.
"""
