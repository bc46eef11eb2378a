"""Styled text. A plain `str` is markup to Textual, so all text reaches the screen through here."""

from textual.content import Content
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual
from textual.widget import Widget

from cockpit.base.text import clean

MUTED = "$text-muted"
FAINT = "$faint"
STRONG = "bold"
ACCENT = "$accent"
PRIMARY = "$primary"
CODE = "$secondary"
GOOD = "$success"
WARN = "$warning"
BAD = "$error"

SEVERITY = {"error": BAD, "warning": WARN, "advice": MUTED}

Piece = str | tuple[str, str] | Content | None


def ink(*parts: Piece) -> Content:
    """Join text, `(text, style)` pairs and `Content`. Brackets stay and terminal escapes go."""
    return Content("").join(_content(part) for part in parts if part)


def dotted(*parts: Piece) -> Content:
    """The parts that are not empty, with a dot between them."""
    return ink((" · ", FAINT)).join(_content(part) for part in parts if part)


def stacked(*lines: Piece) -> Content:
    """One part to a line. None is left out, and "" is an empty line."""
    return Content("\n").join(_content(line) for line in lines if line is not None)


def fit(part: Piece, width: int, *, right: bool = False) -> Content:
    """Exactly `width` cells of one line."""
    content = ink(part)
    if "\n" in content.plain or "\t" in content.plain:
        content = Content(content.plain.replace("\n", " ").replace("\t", " "), list(content.spans))
    content = content.truncate(width, ellipsis=True) if width > 0 else Content("")
    room = max(width - content.cell_length, 0)
    return content.pad_left(room) if right else content.pad_right(room)


def spread(left: Piece, right: Piece, width: int) -> Content:
    """One line with a part at each end. The left one gives way."""
    end = ink(" ", right) if right else Content("")
    return fit(left, width - end.cell_length) + end


def wrapped(text: str, width: int, style: str = "") -> list[Content]:
    """Prose, broken between words."""
    lines = clean(text).expandtabs(4).split("\n")
    return [part for line in lines for part in ink((line, style)).wrap(width) or [Content()]]


def with_code(text: str) -> Content:
    """What stands between backticks is drawn as code, without them."""
    return ink(*((part, CODE if at % 2 else "") for at, part in enumerate(text.split("`"))))


def keys(*hints: tuple[str, str]) -> Content:
    """Key hints: `keys(("x", "done"), ("u", "undo"))`."""
    return Content("  ").join(ink((key, ACCENT), " ", (does, MUTED)) for key, does in hints)


def to_strip(widget: Widget, line: Content, width: int, style: Style | None = None) -> Strip:
    """One line for a widget's `render_line`, exactly `width` cells wide."""
    style = style or widget.visual_style
    strips = Visual.to_strips(widget, fit(line, width), width, 1, style, pad=True)
    return strips[0] if strips else Strip.blank(width, widget.rich_style)


def _content(part: str | tuple[str, str] | Content) -> Content:
    if isinstance(part, Content):
        return part
    if isinstance(part, str):
        return Content(clean(part))
    text, style = part
    return Content.styled(clean(text), style) if style else Content(clean(text))
