"""Habits, their probes, their examples and their faults."""
