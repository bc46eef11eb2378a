"""What will not load, with each fix one key away."""

from collections.abc import Callable
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from cockpit.base.text import plural
from cockpit.behaviour.check.faults import Fault
from cockpit.behaviour.check.run import find_faults
from cockpit.behaviour.trust import Command, trust, untrusted
from cockpit.repo.project import Project
from cockpit.tui.kit.dialogs import Confirm, ask
from cockpit.tui.kit.editor import open_in_editor
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import GOOD, MUTED, SEVERITY, STRONG, fit, ink, keys, stacked

_FITS_A_DIALOG = 600


class FaultsSheet(Sheet[None]):
    TITLE = "Behaviour check"
    DEFAULT_CSS = "FaultsSheet #fault { height: 9; padding: 0 1; border-top: solid $faint; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "mend", "fix"),
        Binding("e", "edit", "edit"),
        Binding("t", "trust", "trust commands"),
    ]

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._rows: Rows[Fault] = Rows(self._row, key=lambda fault: fault.key)
        self._detail = Static(id="fault")

    def body(self) -> ComposeResult:
        yield self._rows
        yield self._detail

    def on_mount(self) -> None:
        self._reload()

    @on(Rows.Moved)
    def _describe(self) -> None:
        if not (fault := self._rows.current):
            return self._detail.update("")
        finding = fault.finding(self._project)
        return self._detail.update(
            stacked(
                (f"{finding.path}:{finding.line}", MUTED),
                (finding.message, STRONG),
                finding.fix,
                keys(("f", "does that now")) if fault.mend else None,
            )
        )

    def action_mend(self) -> None:
        if (fault := self._rows.current) and fault.mend:
            attempt(self, fault.mend, lambda _: self._reload())
        elif fault:
            toast(self, "This one takes your judgement. Press e to edit the file.")

    @on(Rows.Chosen)
    def action_edit(self) -> None:
        if fault := self._rows.current:
            open_in_editor(self, fault.path)
            self._reload()

    def action_trust(self) -> None:
        review_commands(self, self._project, self._reload)

    def _reload(self) -> None:
        attempt(self, lambda: find_faults(self._project), self._show)

    def _show(self, faults: list[Fault]) -> None:
        self._rows.empty = ("✓ Everything will load.", GOOD)
        self._rows.show(faults)
        self._describe()
        self.entitle(plural(len(faults), "finding"))

    def _row(self, fault: Fault, width: int) -> Content:
        severity = fit((fault.severity, SEVERITY[fault.severity]), 9)
        return ink(severity, fault.finding(self._project).message)


def review_commands(widget: Widget, project: Project, then: Callable[[], object]) -> None:
    """Ask about each command that awaits trust, until the user says no."""

    def review(commands: list[Command]) -> None:
        if not commands:
            toast(widget, "No command awaits your trust.")
            then()
        elif len((command := commands[0]).shown) > _FITS_A_DIALOG:
            toast(widget, "This command is too long to show whole. Run: cockpit behaviour trust")
        else:
            question = stacked((f"From {command.source}:", MUTED), (command.shown, STRONG))
            ask(widget, Confirm("Let this command run?", question), lambda _: accept(commands))

    def accept(commands: list[Command]) -> None:
        attempt(widget, lambda: trust(project, commands[:1]), lambda _: review(commands[1:]))

    attempt(widget, lambda: untrusted(project), review)
