"""A scrolling page of Markdown, laid out in a worker so that a long one never holds up a key."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.theme import Theme

from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.markdown import PlainMarkdown, Remark
from cockpit.tui.kit.scroll import SCROLL_KEYS

_LINE_LIMIT = 4000


class MarkdownView(ScrollView, can_focus=True):
    DEFAULT_CSS = """
    MarkdownView { height: 1fr; padding-left: 1; overflow-x: hidden; scrollbar-gutter: stable; }
    """
    BINDINGS: ClassVar[list[BindingType]] = SCROLL_KEYS

    def __init__(self, markdown: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._markdown = markdown
        self._remarks: Sequence[Remark] = ()
        self._lines: list[Strip] = []
        self._wanted: object = None

    def show(self, markdown: str, remarks: Sequence[Remark] = ()) -> None:
        self._markdown, self._remarks = markdown, remarks
        self._lay_out()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._lay_out())

    def on_resize(self) -> None:
        self._lay_out()

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        line = self._lines[index] if index < len(self._lines) else Strip.blank(0)
        return line.apply_style(self.rich_style).adjust_cell_length(width, self.rich_style)

    def _lay_out(self) -> None:
        width = self.scrollable_content_region.width
        wanted = (self._markdown, self._remarks, width, self.app.current_theme)
        if width <= 0 or wanted == self._wanted:
            return
        self._wanted = wanted

        def place(lines: list[Strip]) -> None:
            if wanted is self._wanted:
                self._lines = lines
                self.virtual_size = Size(0, len(lines))
                self.refresh()

        attempt(self, lambda: _render(*wanted), place)


def _render(markdown: str, remarks: Sequence[Remark], width: int, theme: Theme) -> list[Strip]:
    from rich.console import Console
    from rich.theme import Theme as Styles

    muted = theme.variables["text-muted"]
    styles = {
        "h1": "bold",
        "h2": f"bold {theme.primary}",
        **dict.fromkeys(("h3", "h4", "h5", "h6", "table.header"), "bold"),
        **dict.fromkeys(("code", "link"), f"{theme.secondary}"),
        **dict.fromkeys(("item.bullet", "item.number", "block_quote", "link_url"), muted),
        **dict.fromkeys(("hr", "table.border"), theme.variables["faint"]),
        "error": f"bold {theme.error}",
        "warning": f"{theme.warning}",
        "advice": f"italic {muted}",
    }
    named = Styles({f"markdown.{name}": style for name, style in styles.items()})
    *lines, rest = [*markdown.split("\n", _LINE_LIMIT), ""][: _LINE_LIMIT + 1]
    text = "\n".join(lines) + (f"\n\n*Only the first {_LINE_LIMIT:,} lines show.*" if rest else "")
    rendered = Console(width=width, theme=named).render_lines(
        PlainMarkdown(text, remarks), pad=False
    )
    return [Strip(line) for line in rendered]
