"""The dashboard, a Textual app.

`launch.py` starts `app.py`, whose main screen is `dashboard.py`. `watch.py` notices changed files,
and `feed.py` posts what they now say. The Sessions pane draws first; the selected session then
decides what the other panes load. `lists.py` puts the Threads pane in its place, and `room.py`
shares the screen between that list and the panes.

To add a pane, write it in `panes/` and list it in `pane_layout.PANES`. To add a key that opens a
sheet, write the sheet in `screens/` and list it in `actions.ACTIONS`. Both are made of `kit/`.
"""
