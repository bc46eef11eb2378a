"""What the user said: their messages and answers, word for word, kept in the notes.

`capture.py` copies a session's new messages from its transcript after each turn and at each
snapshot. `store.py` keeps them, a file for each session, so a thread's words are those of its
sessions and outlive their transcripts. `review.py` lists them for the user, who may strike one or
make it a hard limit. Nothing here judges what matters: `digest/user_words.py` decides what fits.
"""
