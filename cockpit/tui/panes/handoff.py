"""The Handoff pane: the rendered page, with each finding below the claim that it refutes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace
from textual.app import ComposeResult
from textual.widget import Widget

from cockpit.activity.call_count import CallCount
from cockpit.base.clock import age
from cockpit.base.findings import Finding
from cockpit.base.text import plural
from cockpit.base.tokens import Size, count_tokens, estimate_tokens
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.outline import Line
from cockpit.handoff.page.store import find_page
from cockpit.handoff.render import placed, trace_handoff
from cockpit.repo.git import GitFailed
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.tui.kit.editor import open_in_editor
from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.markdown import Remark
from cockpit.tui.kit.markdown_view import MarkdownView
from cockpit.tui.kit.pane import NotesChanged, Pane, Selection
from cockpit.tui.kit.styled_text import BAD, GOOD, MUTED, WARN, Piece

_TIME_TO_DRAW = 0.2  # seconds in which every pane reaches the screen, before the slow checks
_IN_OTHER_PANES = ("header", "repo", "carry", "decisions")
_LEFT_OUT = "*Repo state, carry and decisions have their own panes. Zoom to see them here.*"
_COLD_STARTS: dict[str | None, Piece] = {
    "passed": ("cold start ✓", GOOD),
    "failed": ("cold start ×", BAD),
    "partly judged": ("cold start partly judged", WARN),
    "out of date": ("cold start out of date", WARN),
}


class HandoffFacts(Struct, frozen=True):
    subject: tuple[Path, str | None]  # the worktree, and the selected session's thread
    text: str
    shown: str  # the text, less what other panes show
    thread_line: int  # where that thread's block begins in `shown`, or 0
    written_at: float | None  # of that block, or else of the page, if there is one
    sessions: tuple[str, ...]  # those whose later work it may lack
    size: Size
    findings: list[Finding] | None = None  # None in a first, quick look
    stale_claims: int = 0
    warnings: int = 0
    cold_start: str | None = None


class HandoffPane(Pane[HandoffFacts]):
    TITLE: ClassVar[str] = "Handoff"
    HINTS = (("e", "edit"), ("y", "copy"), ("H", "history"), ("z", "zoom"))

    def __init__(self) -> None:
        super().__init__()
        self._document = MarkdownView()
        self._subject: object = None
        self._sessions: Sequence[Session] = ()
        self._call_count: CallCount | None = None
        self._newer_calls = 0
        self._counted_for: object = None
        self._is_counting = False

    def compose(self) -> ComposeResult:
        yield self._document

    def watch_sessions(self, sessions: Sequence[Session]) -> None:
        self._sessions = sessions
        self._count_newer_calls()

    def zoom_changed(self) -> None:
        self.reload()

    def load(self, selection: Selection) -> HandoffFacts:
        """A project's page shows first without the linter and the tokenizer, which start slowly."""
        facts = Facts(selection.project, selection.session.id if selection.session else None)
        whole, thread = trace_handoff(facts), facts.thread
        lines = whole if self.is_zoomed else trace_handoff(facts, without=_IN_OTHER_PANES)
        text, shown = ("\n".join(line.text for line in each) for each in (whole, lines))
        name = thread.name if thread else selection.thread
        block = facts.shown.thread(name) if name else None
        starts = (at for at, line in enumerate(lines, 1) if block and line.number == block.line)
        quick = HandoffFacts(
            (selection.project.root, block.name if block else None),
            text,
            shown if shown == text else f"{shown}\n\n{_LEFT_OUT}",
            next(starts, 0),
            facts.thread_written_at(block),
            thread.sessions if thread else (facts.session_id or "",),
            estimate_tokens(text),
        )
        is_first = not self.data or self.data.subject[0] != selection.project.root
        return quick if is_first else _checked(quick, facts, lines)

    def draw(self, data: HandoffFacts) -> None:
        remarks = [Remark(each.line, each.severity, each.message) for each in data.findings or ()]
        is_new, self._subject = data.subject != self._subject, data.subject
        self._document.show(data.shown, remarks, mark=data.thread_line, go_to_mark=is_new)
        self._count_newer_calls()
        self._draw_title()
        if data.findings is None:
            self.set_timer(_TIME_TO_DRAW, self.reload)

    def show(self, selection: Selection) -> None:
        super().show(selection)
        self._draw_title()  # its age has moved on

    def _draw_title(self) -> None:
        if not (data := self.data):
            return
        old: Piece = ("not written yet", MUTED)
        if data.written_at:
            time_old = age(data.written_at)
            calls = f", {plural(self._newer_calls, 'call')}" if self._newer_calls else ""
            old = f"{'<1m' if time_old.endswith('s') else time_old}{calls} old"
        stale = data.stale_claims
        self.entitle(
            old,
            (plural(stale, "stale claim"), BAD) if stale else None,
            (plural(data.warnings, "warning"), WARN) if data.warnings else None,
            (str(data.size), MUTED),
            _COLD_STARTS.get(data.cold_start),
        )

    def _count_newer_calls(self) -> None:
        if self._is_counting or not (self.data and (since := self.data.written_at)):
            return
        sessions = [each for each in self._sessions if each.id in self.data.sessions]
        if (wanted := (since, [each.transcript for each in sessions])) == self._counted_for:
            return
        if not self._call_count or self._call_count.since != since:
            self._call_count = CallCount(since)
        self._is_counting, self._counted_for, count = True, wanted, self._call_count

        def counted(calls: int) -> None:
            self._is_counting, self._newer_calls = False, calls
            self._draw_title()
            self._count_newer_calls()

        attempt(self, lambda: count.of(sessions), counted, lambda problem: counted(0))

    def action_edit(self) -> None:
        if self.selection:
            edit_page(self, self.selection.project, lambda: self.post_message(NotesChanged()))

    def action_copy(self) -> None:
        if self.data:
            self.app.copy_to_clipboard(self.data.text)


def _checked(quick: HandoffFacts, facts: Facts, lines: list[Line]) -> HandoffFacts:
    from cockpit.coldstart.results import standing
    from cockpit.lint.run import lint_page

    findings = []
    with suppress(GitFailed):  # the Repo pane says why
        findings = placed(lint_page(facts), lines)
    return replace(
        quick,
        size=count_tokens(quick.text),
        findings=findings,
        stale_claims=sum(each.severity == "error" for each in findings),
        warnings=sum(each.severity == "warning" for each in findings),
        cold_start=standing(facts),
    )


def edit_page(widget: Widget, project: Project, then: Callable[[], object]) -> None:
    """A page that does not exist is started from the template."""
    from cockpit.handoff.page_commands import write_page

    def find() -> Path:
        path = find_page(project)
        return path if path.exists() else write_page(project).path

    def edit(path: Path) -> None:
        open_in_editor(widget, path)
        then()

    attempt(widget, find, edit)
