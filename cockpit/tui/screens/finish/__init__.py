"""Finish the shift: the sheet, its form and its last step."""
