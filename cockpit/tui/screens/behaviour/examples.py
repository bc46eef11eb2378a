"""Picking a real exchange, and trimming it into a worked example."""

from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, TextArea

from cockpit.base.clock import age
from cockpit.base.text import one_line, plural
from cockpit.behaviour.examples.exchanges import Exchange
from cockpit.behaviour.examples.save import draft, save_example
from cockpit.behaviour.examples.suggestions import project_exchanges
from cockpit.behaviour.inventory import shown_path
from cockpit.repo.project import Project
from cockpit.tui.kit.dialogs import ask
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.line_input import LineInput
from cockpit.tui.kit.markdown_view import MarkdownView
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import MUTED, WARN, fit, ink


class ExamplesSheet(Sheet[None]):
    TITLE = "Worked examples"
    DEFAULT_CSS = """
    ExamplesSheet {
        & Rows { height: 2fr; }
        & MarkdownView { height: 3fr; border-top: solid $faint; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "trim", "trim and save", priority=True),
        Binding("down", "move(1)", "Down", show=False),
        Binding("up", "move(-1)", "Up", show=False),
    ]

    def __init__(self, project: Project, habit: str) -> None:
        super().__init__()
        self._project, self._habit = project, habit
        self._exchanges: list[Exchange] = []
        self._query = LineInput(hint="Search by words, or by a session's id")
        self._rows: Rows[Exchange] = Rows(_row, key=lambda each: each.id, steady=True)
        self._preview = MarkdownView()

    def body(self) -> ComposeResult:
        yield self._query
        yield self._rows
        yield self._preview

    def on_mount(self) -> None:
        self.run_job(
            "Reading sessions", lambda watch: project_exchanges(self._project, watch), self._loaded
        )

    @on(Input.Changed)
    def _search(self) -> None:
        found = [each for each in self._exchanges if each.holds(self._query.text)]
        self._rows.show(found)
        self._rows.action_jump(0)
        self.entitle(self._habit, plural(len(found), "exchange"))

    @on(Rows.Moved)
    def _show_preview(self) -> None:
        self._preview.show(draft(self._rows.current) if self._rows.current else "")

    def action_move(self, rows: int) -> None:
        self._rows.action_move(rows)

    @on(Rows.Chosen)
    def action_trim(self) -> None:
        def saved(path: Path) -> None:
            toast(self, f"Wrote {shown_path(self._project, path)}")
            self.dismiss(None)

        if exchange := self._rows.current:
            ask(self, _TrimSheet(self._project, self._habit, exchange), saved)

    def _loaded(self, exchanges: list[Exchange]) -> None:
        answered = (each for each in exchanges if each.reply)
        self._exchanges = sorted(answered, key=lambda each: not each.correction)
        self._rows.empty = "No exchange in this project's sessions matches."
        self._search()


class _TrimSheet(Sheet[Path]):
    TITLE = "Trim to what shows the habit"
    DEFAULT_CSS = "_TrimSheet TextArea { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "save", "save, redacted")]

    def __init__(self, project: Project, habit: str, exchange: Exchange) -> None:
        super().__init__()
        self._project, self._habit, self._exchange = project, habit, exchange
        self._editor = TextArea(draft(exchange), compact=True)

    def body(self) -> ComposeResult:
        yield self._editor

    def action_save(self) -> None:
        def saved(path: Path) -> None:
            self.dismiss(path)  # not returned: Textual would await it

        text, title = self._editor.text, self._exchange.prompt
        attempt(self, lambda: save_example(self._project, self._habit, text, title), saved)


def _row(exchange: Exchange, width: int) -> Content:
    when = fit((age(exchange.at), MUTED), 4, right=True)
    mark = ("correction ", WARN) if exchange.correction else None
    return ink(when, "  ", mark, one_line(exchange.prompt, width))
