"""The Decisions pane: the log, newest first."""

from datetime import date
from typing import ClassVar

from msgspec import Struct
from textual import on
from textual.binding import Binding, BindingType
from textual.content import Content

from cockpit.base.folders import tilde
from cockpit.base.text import one_line, plural
from cockpit.decisions.adr import read_adrs
from cockpit.decisions.files import log_path
from cockpit.decisions.lines import Decision
from cockpit.decisions.log import decide, read_decisions, retract
from cockpit.repo.project import Project
from cockpit.tui.kit.dialogs import Ask, Details, ask
from cockpit.tui.kit.editor import open_in_editor
from cockpit.tui.kit.pane import Selection
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.styled_text import MUTED, STRONG, WARN, ink, spread, stacked
from cockpit.tui.kit.undo import Undoable
from cockpit.tui.panes.list_pane import ListPane


class Log(Struct, frozen=True):
    newest_first: list[Decision]
    adrs: int


class DecisionsPane(ListPane[Log, Decision]):
    TITLE: ClassVar[str] = "Decisions"
    HINTS = (("d", "decide"), ("x", "supersede"), ("F", "filter"), ("u", "undo"))
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("d", "decide", "Log a decision", show=False),
        Binding("D", "decide(True)", "Log a decision and write its ADR", show=False),
        Binding("x", "supersede", "Supersede the decision with a new one", show=False),
        Binding("e,E", "open_log", "Open the decision log in $EDITOR", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(Rows(_draw, key=lambda decision: (decision.path, decision.line)))

    def load(self, selection: Selection) -> Log:
        return Log(read_decisions(selection.project)[::-1], len(read_adrs(selection.project)))

    def draw(self, data: Log) -> None:
        was_on_top = self.rows.index == 0
        self.show_rows(data.newest_first, _words_of, "None yet. d logs one, with its reason.")
        if was_on_top:
            self.rows.action_jump(0)
        active = sum(decision.active for decision in data.newest_first)
        self.entitle(
            (f"{active:,} active", MUTED) if active else None,
            (plural(data.adrs, "ADR"), MUTED) if data.adrs else None,
        )

    def action_decide(self, adr: bool = False) -> None:
        self.with_project(lambda project: self._decide(project, adr=adr))

    def action_supersede(self) -> None:
        self.with_row(lambda project, old: self._decide(project, supersedes=old.reference))

    def action_open_log(self) -> None:
        def edit(project: Project) -> None:
            project.prepare_notes()
            open_in_editor(self, self.rows.current.path if self.rows.current else log_path(project))

        self.with_project(edit)
        self.reload()

    @on(Rows.Chosen)
    def _show_details(self, event: Rows.Chosen) -> None:
        event.stop()
        if decision := self.rows.current:
            self.open(Details("Decision", _details(decision)))

    def _decide(self, project: Project, adr: bool = False, supersedes: str | None = None) -> None:
        def log(text: str, why: str) -> Undoable:
            logged = decide(project, text, why, adr=adr, supersedes=supersedes)
            subject = logged.adr.name if logged.adr else text
            return Undoable("Logged", subject, lambda: retract(logged))

        def ask_why(text: str) -> None:
            dialog = Ask("Why?", about=text, hint="The reason, for whoever would reverse it")
            ask(self, dialog, lambda why: self.steps.take(lambda: log(text, why)))

        about = supersedes and f"In place of: {one_line(supersedes, 200)}"
        ask(self, Ask("Log a decision", about=about, hint="What was decided?"), ask_why)


def _draw(decision: Decision, width: int) -> Content:
    day = decision.date
    when = f"{day:%b %d}" if day and (date.today() - day).days < 330 else str(day or "undated")
    text = decision.statement[: width * 2], "" if decision.active else f"strike {MUTED}"
    line = ink((when, MUTED), " ", text, "  ", (decision.why[: width * 2], MUTED))
    remark = (decision.remark, MUTED) if decision.remark else None
    return spread(line, ("unclear", WARN) if decision.problem else remark, width)


def _details(decision: Decision) -> Content:
    return stacked(
        (decision.statement, STRONG),
        decision.why or None,
        "",
        (f"Supersedes {decision.supersedes}", MUTED) if decision.supersedes else None,
        None if decision.active else ("A later decision supersedes this one.", WARN),
        (f"({decision.remark})", WARN) if decision.active and decision.remark else None,
        (f"{decision.date or 'Undated'}, line {decision.line} of {tilde(decision.path)}", MUTED),
        (decision.problem, WARN) if decision.problem else None,
    )


def _words_of(decision: Decision) -> str:
    return f"{decision.date} {decision.statement} {decision.why}"
