"""The prompts that Codex writes in the person's name when they accept a plan."""

import re
from contextlib import suppress
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, read_text
from cockpit.clients.events import Plan
from cockpit.clients.shared.clean_text import safe

ACCEPTED = "Implement the plan."
ACCEPTED_IN_APP = "PLEASE IMPLEMENT THIS PLAN:"  # the desktop app puts the plan after it
_QUOTED = "A previous agent produced the plan below"
_ATTACHED = re.compile(
    r"Read the approved plan at .{1,4096}[/\\]attachments[/\\]([0-9a-f-]{36})[/\\]approved-plan\.md"
)


def handed_over(at: float, prompt: str, profile: str) -> Plan | None:
    """The plan that opens a fresh context. Older clients quote it, and newer ones attach a file."""
    if prompt.startswith(_QUOTED):
        return Plan(at, prompt.partition("\n")[2].strip(), fresh_context=True)
    if attached := _ATTACHED.match(prompt):
        # Anyone can type that sentence, so the file is sought in the client's own folder.
        path = Path(profile, "attachments", attached[1], "approved-plan.md")
        with suppress(Refused, OSError):
            if text := safe(read_text(path, limit=MIB)):
                return Plan(at, text, str(path))
    return None
