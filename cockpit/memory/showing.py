"""Search results and recalled memories as plain text, for a terminal, a screen or an agent."""

from datetime import datetime
from textwrap import indent

from cockpit.base import clock
from cockpit.base.folders import tilde
from cockpit.memory.freshness import describe
from cockpit.memory.search import Hit, Recalled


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
