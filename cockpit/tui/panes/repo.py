"""The Repo pane: where the selected session's worktree stands."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from msgspec import Struct
from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message

from cockpit.base.clock import age
from cockpit.base.folders import tilde
from cockpit.repo.diffs import change_diff, commit_diff
from cockpit.repo.state import Change, RepoCommit, RepoState, Worktree, read_repo_state
from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.pane import Pane, Selection
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.styled_text import BAD, CODE, GOOD, MUTED, WARN, ink, spread
from cockpit.tui.kit.text_view import TextSheet, diff_lines

RepoRow = Change | RepoCommit | Worktree

_CHANGES_BEFORE_COMMITS = 4
_LETTERS = {"untracked": ("?", MUTED), "added": ("A", GOOD), "deleted": ("D", BAD)}
_LETTERS |= {"conflicted": ("U", BAD), "renamed": ("R", WARN), "modified": ("M", WARN)}


class Repo(Struct, frozen=True):
    root: Path
    exists: bool
    state: RepoState | None


class RepoPane(Pane[Repo]):
    TITLE: ClassVar[str] = "Repo"
    HINTS = (("⏎", "diff"),)

    @dataclass
    class Located(Message):
        where: str

    def compose(self) -> ComposeResult:
        self._rows: Rows[RepoRow] = Rows(_draw)
        yield self._rows

    def load(self, selection: Selection) -> Repo:
        root = selection.project.root
        return Repo(root, root.is_dir(), read_repo_state(selection.project))

    def draw(self, data: Repo) -> None:
        self.post_message(self.Located(data.state.where if data.state else ""))
        self._rows.empty = _when_empty(data)
        self._rows.show(list(_entries(data.state)) if data.state else [])
        if (state := data.state) is None or state.problem:
            return self.entitle()
        changes = f"{len(state.uncommitted):,} uncommitted" if state.uncommitted else "clean"
        return self.entitle(
            (state.where, WARN if state.operation else CODE),
            (changes, WARN if state.uncommitted else MUTED),
        )

    @on(Rows.Chosen)
    def _show_diff(self, event: Rows.Chosen) -> None:
        event.stop()
        row = self._rows.current
        if not (self.selection and isinstance(row, Change | RepoCommit)):
            return
        project = self.selection.project

        def read() -> str:
            if isinstance(row, Change):
                return change_diff(project, row)
            return commit_diff(project, row.sha)

        def show(diff: str) -> None:
            title = row.path if isinstance(row, Change) else f"{row.sha} {row.subject}"
            self.app.push_screen(TextSheet(title, diff_lines(diff or "Nothing differs.")))

        attempt(self, read, show)


def _entries(state: RepoState) -> Iterator[RepoRow]:
    """A long list of changes goes last, where it cannot push the commits out of sight."""
    are_few = len(state.uncommitted) <= _CHANGES_BEFORE_COMMITS
    yield from state.uncommitted if are_few else ()
    yield from state.commits
    yield from (worktree for worktree in state.worktrees if not worktree.current)
    yield from () if are_few else state.uncommitted


def _draw(entry: RepoRow, width: int) -> Content:
    match entry:
        case Change():
            return ink(_LETTERS[entry.kind], " ", entry.path)
        case RepoCommit():
            return spread(
                ink((entry.sha, MUTED), " ", entry.subject), (age(entry.at), MUTED), width
            )
        case Worktree():
            branch = (entry.branch or "detached", CODE)
            return ink(("worktree ", MUTED), branch, "  ", (tilde(entry.path), MUTED))


def _when_empty(repo: Repo) -> str:
    if not repo.exists:
        return f"{tilde(repo.root)} no longer exists. Its notes are kept."
    if repo.state is None:
        return f"{tilde(repo.root)} is no git repository. `git init` makes it one."
    return repo.state.problem or "No commits yet."
