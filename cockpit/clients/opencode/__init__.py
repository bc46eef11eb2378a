"""OpenCode: one SQLite database for all sessions, and a plugin in place of hooks."""
