"""The parts that every pane and screen is made of."""
