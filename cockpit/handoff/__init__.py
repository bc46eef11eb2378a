"""The handoff page, the shapes it is rendered in, and snapshots of sessions."""
