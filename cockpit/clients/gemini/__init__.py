"""Gemini CLI: chats as change logs, and command hooks."""
