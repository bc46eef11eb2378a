"""Gemini CLI has no way in from outside, and its hooks are only told of a permission request."""

from cockpit.clients.api.channel import Channel

CHANNEL = Channel()
