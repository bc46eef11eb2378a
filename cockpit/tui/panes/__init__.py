"""The panes of the dashboard, one to a file. Each owns its keys, its loading and its drawing.

`sessions.py` lists the sessions. Every other pane is a `kit.pane.Pane` about the selected one, and
is listed in `pane_layout.PANES`. `list_pane.py` holds what Carry and Decisions share.
"""
