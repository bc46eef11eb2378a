"""The Handoff pane: the rendered page, with each finding below the claim that it refutes."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from msgspec import Struct
from textual.app import ComposeResult
from textual.widget import Widget

from cockpit.base.clock import age
from cockpit.base.findings import Finding
from cockpit.base.text import plural
from cockpit.base.tokens import Size, count_tokens
from cockpit.coldstart.results import standing
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.store import find_page
from cockpit.handoff.page_commands import write_page
from cockpit.handoff.render import placed, trace_handoff
from cockpit.lint.run import false_claims, lint_page
from cockpit.repo.git import GitFailed
from cockpit.repo.project import Project
from cockpit.tui.kit.editor import open_in_editor
from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.markdown import Remark
from cockpit.tui.kit.markdown_view import MarkdownView
from cockpit.tui.kit.pane import NotesChanged, Pane, Selection
from cockpit.tui.kit.styled_text import BAD, GOOD, MUTED, WARN, Piece

_COLD_STARTS: dict[str | None, Piece] = {
    "passed": ("cold start ✓", GOOD),
    "failed": ("cold start ×", BAD),
    "out of date": ("cold start out of date", WARN),
}


class HandoffFacts(Struct, frozen=True):
    text: str
    findings: list[Finding]
    age: str | None  # None if there is no page
    size: Size
    cold_start: str | None
    subject: tuple[Path, str | None]  # the worktree, and the selected session's thread
    thread_line: int  # where that thread's block begins in `text`, or 0


class HandoffPane(Pane[HandoffFacts]):
    TITLE: ClassVar[str] = "Handoff"
    HINTS = (("e", "edit"), ("y", "copy"), ("z", "zoom"))

    _subject: object = None

    def compose(self) -> ComposeResult:
        self._document = MarkdownView()
        yield self._document

    def load(self, selection: Selection) -> HandoffFacts:
        facts = Facts(selection.project, selection.session.id if selection.session else None)
        lines, findings = trace_handoff(facts), []
        with suppress(GitFailed):  # the Repo pane says why
            findings = placed(lint_page(facts), lines)
        text = "\n".join(line.text for line in lines)
        block = facts.shown.thread(facts.thread.name) if facts.thread else None
        starts = (at for at, line in enumerate(lines, 1) if block and line.number == block.line)
        written_at = facts.thread_written_at(block)
        written = age(written_at) if written_at else None
        if written and written.endswith("s"):
            written = "<1m"
        return HandoffFacts(
            text,
            findings,
            written,
            count_tokens(text),
            standing(facts),
            (selection.project.root, block.name if block else None),
            next(starts, 0),
        )

    def draw(self, data: HandoffFacts) -> None:
        remarks = [Remark(each.line, each.severity, each.message) for each in data.findings]
        is_new, self._subject = data.subject != self._subject, data.subject
        self._document.show(data.text, remarks, mark=data.thread_line, go_to_mark=is_new)
        stale = len(false_claims(data.findings))
        facts: list[Piece] = [
            f"{data.age} old" if data.age else ("not written yet", MUTED),
            (plural(stale, "stale claim"), BAD) if stale else None,
            (str(data.size), MUTED),
            _COLD_STARTS.get(data.cold_start),
        ]
        self.entitle(*facts)

    def action_edit(self) -> None:
        if self.selection:
            edit_page(self, self.selection.project, lambda: self.post_message(NotesChanged()))

    def action_copy(self) -> None:
        if self.data:
            self.app.copy_to_clipboard(self.data.text)


def edit_page(widget: Widget, project: Project, then: Callable[[], object]) -> None:
    """A page that does not exist is started from the template."""

    def find() -> Path:
        path = find_page(project)
        return path if path.exists() else write_page(project).path

    def edit(path: Path) -> None:
        open_in_editor(widget, path)
        then()

    attempt(widget, find, edit)
