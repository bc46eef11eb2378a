"""The handoff: a project's page, and what is rendered around it.

`page/` finds, parses, edits and stores the page, and `snapshots/` holds what sessions were doing.
`facts.py` gathers all that a reader needs, each thing once and on demand. `generated.py` words
the parts that come from git and the notes, and `render.py` joins them to the page's prose.
`page_commands.py`, `thread_commands.py` and `init.py` are the changes that front ends ask for.
"""
