"""Small questions. Each is dismissed with its answer, or with None on Escape."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import Key
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from cockpit.tui.kit.line_input import LineInput
from cockpit.tui.kit.markdown_view import MarkdownView
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import MUTED, WARN, Piece, ink

Value = TypeVar("Value")


def ask(widget: Widget, dialog: Screen[Value | None], then: Callable[[Value], object]) -> None:
    """Open `dialog`, and go on only if it is answered."""

    def answered(value: Value | None) -> None:
        if value is not None:
            then(value)

    widget.app.push_screen(dialog, answered)


class Ask(Sheet[str]):
    """One line of text. An empty one is an answer only if it is `optional`."""

    DEFAULT_CLASSES = "-compact"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "answer", "ok", priority=True)]

    def __init__(
        self,
        title: str,
        *,
        about: Piece = None,
        value: str = "",
        hint: str = "",
        optional: bool = False,
    ) -> None:
        super().__init__()
        self.title = title
        self._about, self._optional = about, optional
        self._input = LineInput(value, hint=hint)

    def body(self) -> ComposeResult:
        if self._about:
            yield Static(
                ink((self._about, MUTED) if isinstance(self._about, str) else self._about) + "\n"
            )
        yield self._input

    def action_answer(self) -> None:
        if (text := self._input.text.strip()) or self._optional:
            self.dismiss(text)


class Confirm(Sheet[bool]):
    DEFAULT_CLASSES = "-compact"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,enter", "dismiss(True)", "yes"),
        Binding("n", "close", "no"),
    ]

    def __init__(self, title: str, question: Piece) -> None:
        super().__init__()
        self.title, self._question = title, question

    def body(self) -> ComposeResult:
        yield Static(ink(self._question))


class Countdown(Confirm):
    """A question that answers itself with yes, unless a key that is not a yes comes first."""

    SECONDS = 5

    def on_mount(self) -> None:
        self._left = self.SECONDS
        self._show_time()
        self.set_interval(1, self._count)

    def on_key(self, event: Key) -> None:
        if event.key not in ("y", "enter"):
            event.stop()
            self.dismiss(None)

    def _count(self) -> None:
        if self.is_active:  # it waits while the palette covers it
            self._left -= 1
            self._show_time()
            if self._left == 0:
                self.dismiss(True)

    def _show_time(self) -> None:
        self.entitle((f"yes in {self._left}s", WARN))


class Choose(Sheet[Value]):
    DEFAULT_CLASSES = "-compact"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "answer", "choose", priority=True)]

    def __init__(self, title: str, options: Sequence[tuple[Piece, Value]]) -> None:
        super().__init__()
        self.title, self._options = title, options
        self._rows: Rows[int] = Rows(lambda index, width: ink(options[index][0]))

    def body(self) -> ComposeResult:
        self._rows.styles.height = min(len(self._options), 14)
        yield self._rows

    def on_mount(self) -> None:
        self._rows.show(range(len(self._options)))

    @on(Rows.Chosen)
    def action_answer(self) -> None:
        self.dismiss(self._options[self._rows.index][1] if self._options else None)


class Details(Sheet[None]):
    """The whole of something that a row had to cut."""

    DEFAULT_CLASSES = "-compact"
    DEFAULT_CSS = "Details Scroll { height: auto; max-height: 60vh; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "close", "close", show=False)]

    def __init__(self, title: str, content: Piece) -> None:
        super().__init__()
        self.title, self._content = title, content

    def body(self) -> ComposeResult:
        yield Scroll(Static(ink(self._content)))


class MarkdownDialog(Sheet[None]):
    """A page of Markdown."""

    def __init__(self, title: str, markdown: str) -> None:
        super().__init__()
        self.title, self._markdown = title, markdown

    def body(self) -> ComposeResult:
        yield MarkdownView(self._markdown)
