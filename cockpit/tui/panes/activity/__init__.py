"""The Activity pane: the selected session's conversation, live.

`pane.py` loads the entries, owns the keys and decides when the user has seen a turn's end.
`entry_list.py` scrolls through them, `lines.py` draws one, and `work_in_hand.py` draws the todos
and subagents below. `search.py` is the sheet that finds an entry. `answer_keys.py` replies, allows
and denies, and `answer_line.py` says what became of a reply.
"""
