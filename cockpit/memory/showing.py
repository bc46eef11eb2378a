"""Search results and recalled memories as plain text, for a terminal, a screen or an agent."""

from textwrap import indent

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
    stale = recalled.stale
    files = [f"{path} ({stale[path]})" if path in stale else path for path in recalled.files]
    facts = {
        "Files": ", ".join(files),
        "Session": recalled.session,
        "Note": recalled.path and tilde(recalled.path),
        "Transcript": recalled.transcript and tilde(recalled.transcript),
    }
    heading = f"{recalled.id}  {label(recalled)}  {recalled.at[:16].replace('T', ' ')}"
    parts = [heading, recalled.text, "\n".join(f"{k}: {v}" for k, v in facts.items() if v)]
    if recalled.around:
        parts.append("Around it:\n" + "\n".join(map(hit_text, recalled.around)))
    return "\n\n".join(filter(None, parts))
