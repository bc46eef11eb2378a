"""The page's versions: see what restoring one would change, and restore it."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from cockpit.base.text import plural
from cockpit.handoff.versions import (
    Restored,
    VersionRow,
    list_versions,
    restore_diff,
    restore_version,
)
from cockpit.repo.project import Project
from cockpit.tui.kit.dialogs import Confirm, ask
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import MUTED, PRIMARY, fit, ink, spread
from cockpit.tui.kit.text_view import TextSheet, diff_lines


class HistorySheet(Sheet[None]):
    TITLE = "History"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "compare", "compare with the page", priority=True),
        Binding("r", "restore", "restore"),
    ]

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._rows: Rows[VersionRow] = Rows(_draw)

    def body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        self._load()

    @on(Rows.Chosen)
    def action_compare(self) -> None:
        if not (version := self._rows.current):
            return

        def show(diff: str) -> None:
            lines = diff_lines(diff or "The page says the same.")
            self.app.push_screen(TextSheet(f"Restoring {version.id} would change", lines))

        attempt(self, lambda: restore_diff(self._project, version.id), show)

    def action_restore(self) -> None:
        if not (version := self._rows.current):
            return

        def restore(_: bool) -> None:
            attempt(self, lambda: restore_version(self._project, version.id, by="person"), done)

        def done(restored: Restored) -> None:
            gone = (f" No longer a hard limit: {text}" for text in restored.limits_removed)
            toast(self, f"Restored {restored.id}.{''.join(gone)}")
            self._load()

        question = f"Put back the page of {version.when}? The present one stays in the history."
        ask(self, Confirm("Restore", question), restore)

    def _load(self) -> None:
        self.run_job("Reading the history", lambda _: list_versions(self._project), self._show)

    def _show(self, versions: list[VersionRow]) -> None:
        self.entitle((plural(len(versions), "version"), MUTED))
        self._rows.empty = "No versions yet. Each change to the page adds one."
        self._rows.show(versions)


def _draw(version: VersionRow, width: int) -> Content:
    left = ink((f"{version.when[5:]}  ", MUTED), fit(version.by, 8), version.change)
    return spread(left, (version.remark, PRIMARY), width)
