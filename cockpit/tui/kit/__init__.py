"""The parts that every pane and sheet is made of.

`base_app.py` is the app under all of them, with `terminal.py`, `clipboard.py` and `type_ahead.py`.
`pane.py` and `sheet.py` are the two base classes, and `jobs.py` runs their slow work in threads.
The rest are widgets. All text reaches them through `styled_text.py`, which keeps it from being read
as markup or as terminal escapes.
"""
