"""`behaviour check`: what will not load, and the fix for it."""
