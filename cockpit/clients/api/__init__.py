"""The protocols that each client's modules fit, with the records that cross them.

`home` says where a client keeps its data, `reader` reads its sessions, and `dialect` speaks to its
hooks. `installer` edits its settings, `launcher` builds its command lines, `instruction_files`
lists what it loads, and `gaps` says what it cannot do. `conformance` has mypy check every client's
fit.
"""
