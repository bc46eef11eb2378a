"""The Activity pane: the selected session's conversation, live.

`pane.py` owns the keys and puts the rest together. `conversation.py` reads the entries, and
`seen.py` decides when the user has seen a request or a turn's end. `entry_list.py` scrolls through
them, `lines.py` draws one, `open_entry.py` shows one whole, and `work_in_hand.py` draws the todos
and subagents below. `search.py` is the sheet that finds an entry. `answer_keys.py` replies, allows
and denies, and `answer_line.py` says what became of a reply.
"""
