"""What the hooks do around a door: warn before it, capture at it, deliver after it."""
