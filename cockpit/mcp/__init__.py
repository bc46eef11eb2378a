"""The cockpit as a Model Context Protocol server."""
