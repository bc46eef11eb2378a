"""The handoff: a project's page, and what is rendered around it.

`page/` finds, parses, edits and stores the page, and `snapshots/` holds what sessions were doing.
`facts.py` gathers all that a reader needs, each thing once and on demand. `generated.py` words
the parts that come from git and the notes, and `render.py` joins them to the page's prose.
`other_pages.py` reads a project's further pages, and `notices.py` says what a reader must know.
Front ends change things through `page_commands.py`, `thread_commands.py`, `versions.py`,
`merge_pages.py` and `init.py`.
"""
