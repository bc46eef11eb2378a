"""One driver per client, all with the same interface."""
