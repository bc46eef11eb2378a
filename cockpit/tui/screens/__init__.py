"""The sheets that open over the dashboard, one to a file or folder.

Each is a `kit.sheet.Sheet`, opened by a row of `actions.ACTIONS` or by a pane's own key, and is
imported only then. `kit.base_app.Solo` shows one alone, for a command such as `cockpit finish`.
"""
