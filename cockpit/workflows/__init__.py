"""Jobs that span sessions, notes and the repository."""
