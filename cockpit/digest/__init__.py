"""The digest: what a starting session is given, fitted to its client's limit.

`build.py` holds the one list of sections and puts them together. Each section is a function of
`sources.py`, which reads the notes for one session: `thread_section.py` has the work in hand,
`user_words.py` what the user said, `work_state.py` where the work stands, `page_sections.py` the
rest of the page, and `note_sections.py` all else. `fit.py` shares the room among them.
`receipts.py` later looks in the transcript for what was sent.
"""
