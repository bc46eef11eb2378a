"""A scrolling page of Markdown, laid out in a worker so that a long one never holds up a key."""

from collections.abc import Sequence
from typing import ClassVar

from rich.console import Console
from rich.style import Style
from rich.theme import Theme as Styles
from textual.binding import BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.theme import Theme

from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.markdown import PlainMarkdown, Remark
from cockpit.tui.kit.scroll import SCROLL_KEYS, scroll_at_once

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
        self._mark = 0
        self._rests_at: int | None = None  # where it was put, for as long as the user leaves it
        self._lines: list[Strip] = []
        self._wanted: object = None

    def show(
        self,
        markdown: str,
        remarks: Sequence[Remark] = (),
        *,
        mark: int = 0,
        go_to_mark: bool = False,
    ) -> None:
        """`mark` is a line's number. `go_to_mark` scrolls there, or without one to the top."""
        self._markdown, self._remarks, self._mark = markdown, remarks, mark
        if go_to_mark:
            self._rests_at = self.scroll_offset.y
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
        wanted = (self._markdown, self._remarks, width, self.app.current_theme, self._mark)
        if width <= 0 or wanted == self._wanted:
            return
        self._wanted = wanted

        def place(lines: list[Strip]) -> None:
            if wanted is self._wanted:
                stays = self._rests_at == self.scroll_offset.y
                self._lines = lines
                self.virtual_size = Size(0, len(lines))
                self.refresh()
                if stays:
                    self.call_after_refresh(self._scroll_to_mark)

        attempt(self, lambda: render_markdown(*wanted), place)

    def _scroll_to_mark(self) -> None:
        marked = (index for index, line in enumerate(self._lines) if _is_marked(line))
        scroll_at_once(self, next(marked, 0))
        self._rests_at = self.scroll_offset.y


def _is_marked(line: Strip) -> bool:
    return any(segment.style and segment.style.meta.get("mark") for segment in line)


def render_markdown(
    markdown: str, remarks: Sequence[Remark], width: int, theme: Theme, mark: int = 0
) -> list[Strip]:
    muted = theme.variables["text-muted"]
    styles: dict[str, str | Style] = {
        "h1": "bold",
        "h2": f"bold {theme.primary}",
        **dict.fromkeys(("h3", "h4", "h5", "h6", "table.header"), "bold"),
        **dict.fromkeys(("code", "link"), f"{theme.secondary}"),
        **dict.fromkeys(("item.bullet", "item.number", "block_quote", "link_url"), muted),
        **dict.fromkeys(("hr", "table.border"), theme.variables["faint"]),
        "error": f"bold {theme.error}",
        "warning": f"{theme.warning}",
        "advice": f"italic {muted}",
        "mark": Style(color=theme.accent, meta={"mark": True}),
    }
    named = Styles({f"markdown.{name}": style for name, style in styles.items()})
    *lines, rest = [*markdown.split("\n", _LINE_LIMIT), ""][: _LINE_LIMIT + 1]
    text = "\n".join(lines) + (f"\n\n*Only the first {_LINE_LIMIT:,} lines show.*" if rest else "")
    rendered = Console(width=width, theme=named).render_lines(
        PlainMarkdown(text, remarks, mark), pad=False
    )
    return [Strip(line) for line in rendered]
