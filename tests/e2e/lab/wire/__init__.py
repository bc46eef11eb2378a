"""The model APIs, as far as the clients use them."""
