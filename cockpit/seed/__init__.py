"""Work that transcripts and old handoffs left open, and that no note holds."""
