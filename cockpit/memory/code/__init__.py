"""What `cockpit learn` knows about source files."""
