"""Putting something that a compaction lost where the next digest will bring it back."""

from collections.abc import Callable
from typing import Literal

from cockpit.checks.loss.comparing import Lost
from cockpit.checks.loss.report import as_note
from cockpit.handoff.topics import Topic
from cockpit.handoff.writing import add_entry, remove_entry
from cockpit.notes.carry.note import CarryNote
from cockpit.notes.decisions.log import decide, retract
from cockpit.repo.project import Project

Place = Literal["carry", "decision", "limit"]


def keep(project: Project, session_id: str, lost: Lost, place: Place) -> Callable[[], object]:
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
