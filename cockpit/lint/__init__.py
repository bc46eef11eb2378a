"""Checks what a handoff claims against the repository, and stays quiet when unsure."""
