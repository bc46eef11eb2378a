"""How each kind of entry looks."""

import os
import time

from textual.content import Content
from textual.strip import Strip
from textual.theme import Theme

from cockpit.activity.entries import Entry
from cockpit.base import clock
from cockpit.base.figures import stopwatch
from cockpit.base.text import one_line, plural
from cockpit.tui.kit.markdown_view import render_markdown
from cockpit.tui.kit.styled_text import (
    ACCENT,
    BAD,
    CODE,
    FAINT,
    GOOD,
    MUTED,
    STRONG,
    WARN,
    Piece,
    ink,
    spread,
    wrapped,
)
from cockpit.tui.kit.text_view import Line, diff_lines, folded, plain_lines

Drawn = list[Content] | list[Strip]

_OUTCOMES = {"ok": ("✓", GOOD), "failed": ("×", BAD), "refused": ("−", WARN)}
_NO_OUTCOME = ("·", MUTED)
_PERSON_LINES, _RELAYED_LINES, _REPLY_LINES = 10, 3, 200
_WORTH_TIMING = 0.1  # seconds


def entry_lines(entry: Entry, width: int, theme: Theme, cwd: str | None, *, runs: bool) -> Drawn:
    match entry.kind:
        case "person":
            return [Content(), *_spoken(entry, width, ACCENT, STRONG, _PERSON_LINES)]
        case "relayed":
            return _spoken(entry, width, CODE, MUTED, _RELAYED_LINES)
        case "reply":
            return render_markdown(_ending(entry.text), (), width, theme)
        case "call":
            return _call(entry, width, cwd, runs=runs)
        case "notice":
            said = (f"  {one_line(entry.text[: 4 * width])}", MUTED)
            return [ink(("── ", FAINT), (entry.title, CODE), said)]
        case "request":
            return _request(entry, width)


def pinned_request(text: str) -> Content:
    return ink(("you  ", ACCENT), (one_line(text[:1000]), STRONG))


def input_lines(entry: Entry, text: str) -> list[Line]:
    return diff_lines(text) if entry.tool == "edit" else plain_lines(text)


def _spoken(entry: Entry, width: int, colour: str, style: str, most: int) -> list[Content]:
    who = one_line(entry.title, 12)
    when = f"{clock.local(entry.at):%H:%M}" if entry.at and width > 50 else ""
    room = max(width - len(who) - len(when) - 3, 10)
    first, *rest = wrapped(entry.text[: (most + 1) * room], room, style)
    if len(rest) >= most or len(entry.text) > (most + 1) * room:
        rest[most - 1 :] = [ink(("… ⏎ opens all of it", MUTED))]
    heading = spread(ink((who, colour), "  ", first), (when, MUTED) if when else None, width)
    return [heading, *(line.pad_left(len(who) + 2) for line in rest)]


def _ending(reply: str) -> str:
    """Drawing is done between keys, so a very long reply shows from a late paragraph on."""
    lines = reply.split("\n")
    if len(lines) <= _REPLY_LINES:
        return reply
    left_out, kept = lines[:-_REPLY_LINES], lines[-_REPLY_LINES:]
    is_in_code = sum(line.lstrip().startswith("```") for line in left_out) % 2
    note = f"*… ⏎ opens the {plural(len(left_out), 'line')} before this*\n"
    return "\n".join([note, *["```"] * is_in_code, *kept])


def _call(entry: Entry, width: int, cwd: str | None, *, runs: bool) -> list[Content]:
    target = one_line(entry.text[: 8 * width].replace(f"{cwd}{os.sep}", "") if cwd else entry.text)
    tool = None if entry.tool == "command" and target else (f"{entry.title} ", MUTED)
    mark = ("●", GOOD) if runs else _OUTCOMES.get(entry.outcome or "", _NO_OUTCOME)
    what = ink(mark, " ", tool, target)
    took: Piece = None
    if runs and entry.at:
        took = (stopwatch(time.time() - entry.at), GOOD)
    elif entry.duration and entry.duration >= _WORTH_TIMING:
        took = (stopwatch(entry.duration, tenths=True), MUTED)
    result = ink((entry.summary, BAD if entry.outcome == "failed" else MUTED))
    together = ink(what, "  ", result) if result else what
    if not result or together.cell_length + ink(took).cell_length < width:
        return [spread(together, took, width)]
    if entry.outcome == "ok" and entry.tool != "command" and result.cell_length < width // 4:
        return [spread(what, ink(result, " " if took else None, took), width)]
    return [spread(what, took, width), ink("  ", result)]


def _request(entry: Entry, width: int) -> list[Content]:
    """Whole, however long. A command or a diff keeps every space."""
    if entry.tool in ("question", None):
        body = wrapped(entry.text, width - 2)
    else:
        body = [ink(line) for line in folded(input_lines(entry, entry.text), width - 2)]
    heading = wrapped(f"◆ {entry.title}", width, f"bold {WARN}")
    return [*heading, *(ink(("┃ ", WARN), line) for line in body)]
