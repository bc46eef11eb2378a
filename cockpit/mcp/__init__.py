"""The cockpit as a Model Context Protocol server, for clients whose agents have no shell.

`server.py` has one function for each tool, which calls what the command of that name calls.
A client may run tools without asking, so every tool acts as an agent and in one project only:
none searches other projects, removes a person's hard limit or sends a note.
"""
