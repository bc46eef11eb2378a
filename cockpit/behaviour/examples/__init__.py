"""What past sessions can teach: worked examples, and habits worth keeping."""
