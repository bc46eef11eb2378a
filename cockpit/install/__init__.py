"""Putting the cockpit into the clients, checking it there, and taking it out again."""
