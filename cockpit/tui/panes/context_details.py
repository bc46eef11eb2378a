"""What the zoomed Context pane adds: what fills the context, and a successor's digest."""

from msgspec import Struct
from textual.content import Content

from cockpit.activity.breakdown import Breakdown, Share
from cockpit.base.figures import thousands
from cockpit.base.tokens import count_tokens
from cockpit.clients import registry
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.tui.kit.styled_text import CODE, MUTED, PRIMARY, dotted, fit, ink, stacked

_MOST_TOOLS = 8
_BAR = 12
_HEADING = f"bold {PRIMARY}"


class ContextDetails(Struct, frozen=True):
    shares: list[Share]
    digest: str
    digest_size: str


def read_details(project: Project, session: Session, fill: Breakdown) -> ContextDetails:
    from cockpit.digest.preview import digest_if_compacted  # it brings most of the cockpit along

    traits, digest = registry.dialect(session.client).TRAITS, digest_if_compacted(project, session)
    unit = "bytes" if traits.unit == "utf-8" else "characters"
    size = f"{traits.size(digest):,} of {traits.limit:,} {unit}, {count_tokens(digest)}"
    return ContextDetails(fill.of(session, _MOST_TOOLS), digest, size)


def breakdown(shares: list[Share], width: int) -> Content:
    if not shares:
        return ink(("What fills it is unknown until the next reply.", MUTED))
    total, largest = sum(each.tokens for each in shares), max(each.tokens for each in shares)
    note = f"estimates that add up to the client's {total:,}"
    lines = [fit(dotted(("What fills it", _HEADING), (note, MUTED)), width)]
    for share in shares:
        bar = fit(("━" * max(_BAR * share.tokens // largest, 1), CODE), _BAR + 1)
        tokens = fit(f"~{thousands(share.tokens)} ", 7, right=True)
        part = f"{share.tokens / total:.0%} " if share.tokens * 100 >= total else "<1% "
        percent = fit((part, MUTED), 5, right=True)
        lines.append(fit(ink(tokens, percent, bar if width > 70 else None, share.name), width))
    return stacked(*lines)


def digest_heading(details: ContextDetails) -> Content:
    return dotted(("A successor would get", _HEADING), (details.digest_size, MUTED))
