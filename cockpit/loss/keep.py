"""Putting something that a compaction lost where the next digest will bring it back."""

from collections.abc import Callable
from typing import Literal

from cockpit.carry.note import CarryNote
from cockpit.decisions.log import decide, retract
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import add_entry, remove_entry
from cockpit.loss.compare import Lost
from cockpit.loss.report import as_note
from cockpit.repo.project import Project

KeepIn = Literal["carry", "decision", "limit"]


def keep(project: Project, session_id: str, lost: Lost, place: KeepIn) -> Callable[[], object]:
    """Returns the way to take it back."""
    text = as_note(lost)
    if place == "carry":
        item = CarryNote(project).add(text, session=session_id)
        return lambda: CarryNote(project).drop(item.id, "added by mistake")
    if place == "decision":
        logged = decide(project, text, f"Settled in session {session_id[:8]}")
        return lambda: retract(logged)
    add_entry(project, Topic.LIMITS, text)
    return lambda: remove_entry(project, Topic.LIMITS, text)
