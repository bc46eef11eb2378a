"""What a probe expects, how it is graded, and what it showed."""
