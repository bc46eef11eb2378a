"""Snapshots: what a session was doing, taken from its transcript with no model.

`take.py` is the way in. It has `summarise.py` choose the text from the session's story, `store.py`
write it as Markdown in the notes, and `day_log.py` add a line to the day's log.
"""
