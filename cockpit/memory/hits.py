"""Records as commands give them: as JSON, and as text for a terminal, a screen or an agent."""

from datetime import datetime
from pathlib import Path
from textwrap import indent

import msgspec

from cockpit.base import clock
from cockpit.base.folders import tilde
from cockpit.memory.freshness import FileChange, changes, describe
from cockpit.memory.record import MemoryKind, Record, Speaker
from cockpit.repo.project import Project

EXCERPT = 320


class Hit(msgspec.Struct, frozen=True):
    id: str
    kind: MemoryKind
    text: str
    session: str | None
    at: str
    speaker: Speaker | None
    files: list[str]
    stale: dict[str, FileChange]
    project: str
    root: Path


class Recalled(Hit, frozen=True):
    """With its whole text."""

    path: str | None  # the note that holds it
    transcript: str | None
    around: list[Hit]


def as_hit(project: Project, record: Record, text: str) -> Hit:
    return Hit(
        id=record.id,
        kind=record.kind,
        text=text,
        session=record.session,
        at=clock.iso(record.at),
        speaker=record.speaker,
        files=list(record.files),
        stale=changes(project, record),
        project=project.name,
        root=project.root,
    )


def label(hit: Hit) -> str:
    """`bugfix`, or for an exchange who spoke."""
    return hit.speaker or hit.kind


def hit_text(hit: Hit, *, with_project: bool = False) -> str:
    stale = f"[{describe(hit.stale)}]" if hit.stale else ""
    facts = [hit.id, label(hit), hit.at[:10], hit.project if with_project else "", stale]
    return "  ".join(filter(None, facts)) + "\n" + indent(hit.text, "  ")


def recalled_text(recalled: Recalled) -> str:
    facts = "\n".join(f"{name}: {fact}" for name, fact in facts_of(recalled).items())
    parts = [f"{recalled.id}  {label(recalled)}", recalled.text, facts]
    if recalled.around:
        parts.append("Around it:\n" + "\n".join(map(hit_text, recalled.around)))
    return "\n\n".join(parts)


def facts_of(recalled: Recalled) -> dict[str, str]:
    stale = recalled.stale
    files = [f"{path} ({stale[path]})" if path in stale else path for path in recalled.files]
    facts = {
        "When": clock.stamp(datetime.fromisoformat(recalled.at)),
        "Files": ", ".join(files),
        "Session": recalled.session,
        "Note": recalled.path and tilde(recalled.path),
        "Transcript": recalled.transcript and tilde(recalled.transcript),
    }
    return {name: fact for name, fact in facts.items() if fact}
