"""The cold start: each check with its fix, and a live run on request."""

from collections.abc import Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Static

from cockpit.base.clock import age
from cockpit.base.progress import Progress
from cockpit.base.text import plural
from cockpit.coldstart.results import Check, ColdStart, last_result
from cockpit.coldstart.run import cold_start, cost_notice, live_cold_start
from cockpit.handoff.facts import Facts
from cockpit.lint.run import fix_page
from cockpit.repo.project import Project
from cockpit.sessions.headless import choose_client
from cockpit.tui.kit.dialogs import Confirm, ask
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    STRONG,
    WARN,
    Piece,
    ink,
    stacked,
    with_code,
)
from cockpit.tui.panes.handoff import edit_page

_OUT_OF_DATE = ("; out of date: the page or the code has changed", WARN)


class ColdStartSheet(Sheet[None]):
    TITLE = "Cold start"
    DEFAULT_CSS = """
    ColdStartSheet {
        & #checks { padding-top: 1; }
        & Horizontal { height: auto; }
        & .label { width: 18; }
        & .detail { width: 1fr; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("l", "live", "live run"),
        Binding("e", "edit", "edit the page"),
        Binding("x", "mend", "safe fixes"),
        Binding("c", "check", "check again"),
    ]

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._checks = Scroll(id="checks")

    def body(self) -> ComposeResult:
        yield self._checks

    def on_mount(self) -> None:
        self.action_check()

    def action_check(self) -> None:
        def check(progress: Progress) -> tuple[ColdStart, ColdStart | None]:
            return cold_start(Facts(self._project)), last_result(self._project, live=True)

        self.run_job("Checking the page", check, lambda results: self._show(*results))

    def action_live(self) -> None:
        def run(client: str) -> None:
            self.run_job(
                f"Starting {client}",
                lambda progress: live_cold_start(Facts(self._project), client, progress=progress),
                self._show,
            )

        def confirm(client: str) -> None:
            ask(self, Confirm("Live cold start", cost_notice(client)), lambda _: run(client))

        if not self.busy:
            attempt(self, lambda: choose_client(self._project), confirm)

    def action_edit(self) -> None:
        edit_page(self, self._project, then=self.action_check)

    def action_mend(self) -> None:
        def mended(count: int) -> None:
            toast(self, f"Mended {plural(count, 'claim')}." if count else "None has a safe fix.")
            self.action_check()

        attempt(self, lambda: len(fix_page(Facts(self._project))), mended)

    def _show(self, result: ColdStart, earlier_live: ColdStart | None = None) -> None:
        style = {"passed": GOOD, "failed": BAD}.get(result.outcome, WARN)
        self.entitle((result.verdict, style), (result.tally, MUTED))
        self._checks.remove_children()
        self._checks.mount_all(_rows(result, earlier_live))


def _rows(result: ColdStart, earlier_live: ColdStart | None) -> Iterator[Widget]:
    """What needs doing comes first, so that a small screen shows it."""
    yield from (_check_row(check) for check in result.checks if not check.passed)
    if earlier_live:
        is_current = earlier_live.revision == result.revision
        said = f"{earlier_live.verdict} with {earlier_live.client}, {age(earlier_live.at)} ago"
        yield _row(("  last live run", MUTED), ink(said, None if is_current else _OUT_OF_DATE))
    for question in (earlier_live or result).questions:
        yield _row(("? to add", WARN), question)
    passed = (check for check in result.checks if check.passed)
    yield from map(_check_row, sorted(passed, key=lambda check: check.judged and not check.advice))


def _check_row(check: Check) -> Widget:
    if check.passed and not check.advice:
        mark = ("✓ ", GOOD) if check.judged else ("? ", MUTED)
        return _row(ink(mark, check.name), (check.detail, MUTED))
    fixes = (ink(("→ ", ACCENT), with_code(fix)) for fix in check.fix.splitlines())
    mark = ("! ", WARN) if check.advice else ("× ", BAD)
    return _row(ink(mark, (check.name, STRONG)), stacked(check.detail, *fixes, ""))


def _row(label: Piece, detail: Piece) -> Widget:
    return Horizontal(Static(ink(label), classes="label"), Static(ink(detail), classes="detail"))
