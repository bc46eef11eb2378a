"""Scripted agents that leave the same files as real clients do."""
