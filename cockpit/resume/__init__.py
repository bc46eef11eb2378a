"""The morning: every project's open threads, and reopening them.

`open_threads.py` lists them from the notes and the ends of transcripts, and `last_shift.py` picks
those that were worked on last. `health.py` adds what is slower to learn: the last test verdict,
false claims and due items. `reopen.py` works out how each comes back, and opens its window.
"""
