"""Whether one text says the opposite of another, told from its words with no model."""
