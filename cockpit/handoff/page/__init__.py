"""The handoff page: a Markdown file in any layout, read by meaning and edited in place.

Parsing goes from `outline.py` (lines, headings and the generated `blocks.py`) through `parts.py`
(sections and labelled fields, named by `topics.py`) to the immutable `Page` of `model.py`.
`old_notes.py` says which of its stacked notes are old, and `edits.py` makes a changed copy.

`store.py` is the way to the disk. It finds the page among `places.py`, writes through `file.py`,
and keeps `history.py`, the ledger in `limits.py` and `written_times.py` in step with each change.
`outside_edits.py` tells the ledger what a change by any other program means.
"""
