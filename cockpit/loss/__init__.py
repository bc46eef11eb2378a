"""What a compaction left out, found with no model."""
