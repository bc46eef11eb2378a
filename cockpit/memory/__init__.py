"""Observations, search, and the learned codebase."""
