"""Showing an alert outside the terminal."""

import shutil
import subprocess
import sys
from html import escape

_SECONDS = 5
_APPLESCRIPT = (
    "on run argv",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "end run",
)


def notify_desktop(title: str, text: str) -> bool:
    """False if this machine has no way to, and then the bell has to do."""
    if sys.platform == "darwin":
        script = (part for line in _APPLESCRIPT for part in ("-e", line))
        command = ["osascript", *script, "--", title, text]
    else:  # notification servers read the body as markup
        body = escape(text, quote=False).replace("\\", "\\\\")
        command = ["notify-send", "--app-name=Handoff Cockpit", "--", title, body]
    if not shutil.which(command[0]):
        return False
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
