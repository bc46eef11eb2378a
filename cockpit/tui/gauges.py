"""The gauge and its history as text. Shape carries the meaning; colour only repeats it."""

from collections.abc import Sequence

from textual.content import Content

from cockpit.base.figures import NEARLY_FULL
from cockpit.base.text import plural
from cockpit.sessions.story import COMPACTED
from cockpit.tui.kit.styled_text import BAD, FAINT, GOOD, MUTED, WARN, ink, stacked

_WIDEST_COLUMN = 3
_EIGHTHS = " ▁▂▃▄▅▆▇█"


def heat(fill: float | None, warn_at: float) -> str:
    if fill is None:
        return MUTED
    return GOOD if fill < warn_at else WARN if fill < max(NEARLY_FULL, warn_at) else BAD


def turns_left(turns: int) -> str:
    return f"~{plural(turns, 'turn')} left" if turns else "<1 turn left"


def bar(fill: float | None, warn_at: float, width: int, *, live: bool = True) -> Content:
    """`━━━━━━━┿━──`, with a mark where the agent is warned."""
    filled = min(round((fill or 0) * width), width)
    mark = min(int(warn_at * width), width - 1)
    style = heat(fill, warn_at) if live else MUTED
    cells = [("━", style) if cell < filled else ("─", FAINT) for cell in range(width)]
    cells[mark] = ("┿", style) if mark < filled else ("┼", MUTED)
    return ink(*cells)


def chart(history: Sequence[int], limit: int, warn_at: float, width: int, height: int) -> Content:
    """The context's size over time against the limit, with a dotted line at each compaction."""
    columns = _columns(history, width)
    top = max([limit, *columns, 1])
    lines = []
    for floor in reversed(range(height)):
        cells = []
        for tokens in columns:
            eighths = max(round(tokens / top * height * 8), 1) - floor * 8
            block = (_EIGHTHS[min(max(eighths, 0), 8)], f"{heat(tokens / top, warn_at)} 70%")
            cells.append(("┊", MUTED) if tokens == COMPACTED else block)
        lines.append(ink(*cells))
    return stacked(*lines)


def _columns(history: Sequence[int], width: int) -> list[int]:
    """At most `width` points. One that stands for several shows their peak, or their compaction."""
    if len(history) <= width:
        widths = min(width // max(len(history), 1), _WIDEST_COLUMN)
        return [each for each in history for _ in range(1 if each == COMPACTED else widths)]
    spans = (
        history[column * len(history) // width : (column + 1) * len(history) // width]
        for column in range(width)
    )
    return [COMPACTED if COMPACTED in span else max(span) for span in spans]
