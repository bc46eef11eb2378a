"""Choosing and fitting what a starting session is given."""
