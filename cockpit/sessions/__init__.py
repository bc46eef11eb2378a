"""Sessions of every client: their gauge, their state and what they did."""
