"""Finish the shift.

`sheet.py` owns the keys, and checks and saves. `steps.py` holds the four steps and moves through
them: `form.py` has their boxes, `loose_ends.py` the list to tick, and `review.py` the last step.
`answers.py` asks the agents, after the question in `cost.py`. `saves.py` knows what is saved.
"""
