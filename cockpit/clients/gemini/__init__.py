"""Gemini CLI: a chat file for each session, and command hooks.

A chat file is a log of changes to messages, and one message may be written many times. `discovery`
finds the files, `chat` reads their ends for the gauge, `messages` reads one message, and
`translator` turns the log into events, each once. The other modules fit the protocols in `api/`.
"""
