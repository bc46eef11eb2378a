"""Finishing the shift: a prefilled draft, its review, and saving it."""
