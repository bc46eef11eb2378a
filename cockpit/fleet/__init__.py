"""Several agents at once: who needs the user, going there, notes, and moving work."""
