"""Real coding clients, run offline against a scripted model."""
