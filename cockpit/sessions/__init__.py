"""The sessions of every client: their gauge, their state and what they did.

A `Session` (`model`) is cheap. `build` makes it from the two ends of a transcript
(`summary_cache`), the client's process, and what hooks noted (`signals/`). `find` lists sessions
once, `monitor` follows them, and both go through a `profile`, which is one client's data folder.

A `Story` (`story`) costs a whole read, once. `folds` gives the events, less undone turns (`undo`),
and caches any fold over them. `work` is the part of a story that says where the work stands.
"""
