"""The front door for clients: hook events and the status line."""
