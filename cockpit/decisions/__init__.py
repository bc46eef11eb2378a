"""The decision log and architecture decision records."""
