"""OpenCode: one SQLite database for all sessions, and a plugin in place of hooks.

`folders` and `discovery` find the database and its sessions, and `database` opens it read-only.
Rows change in place, so `translator` remembers what it has yielded. `installer` writes `plugin.js`,
whose payloads `dialect` parses.
"""
