"""Whether a stranger who holds only the page and the repository could take over."""
