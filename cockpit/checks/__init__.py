"""Proof that a handoff is true and that it arrived."""
