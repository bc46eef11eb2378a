"""Decisions: a log with one line for each, and architecture decision records (ADRs).

`log` is the way in: it reads both, works out what is in force, and appends. `files` finds them in
every worktree. The cockpit writes a line one way, but reads a log however it is kept: `entries`
joins wrapped lines and paragraphs, `fields` splits a line, and `lines` makes a `Decision` of it.
`adr` reads records, and `adr_draft` writes the next one in the style of the last.
"""
