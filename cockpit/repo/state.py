"""Where a repository stands now, from three git calls."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct

from cockpit.base.redact import scrub
from cockpit.base.system.placeholders import is_placeholder
from cockpit.base.text import clean, one_line
from cockpit.repo.checkout import Checkout
from cockpit.repo.git import Git, GitFailed
from cockpit.repo.project import Project

RECENT_COMMITS = 6
_SAMPLED = 20  # entries of an untracked folder, in which a sandbox's placeholders would show
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_KEPT_AS_REFS = ("CHERRY_PICK_HEAD", "REVERT_HEAD")
_CHANGES = {"A": "added", "D": "deleted", "R": "renamed", "C": "added"}
_FIELDS_BEFORE_PATH = {"1": 8, "2": 9, "u": 10, "?": 1}


class RepoCommit(Struct, frozen=True):
    sha: str  # abbreviated
    at: float
    subject: str


class Change(Struct, frozen=True):
    path: str  # from the worktree's root; an untracked folder ends with `/`
    kind: str  # modified, added, deleted, renamed, untracked or conflicted


class Worktree(Struct, frozen=True):
    path: Path
    branch: str | None
    current: bool


class RepoState(Struct, frozen=True):
    """All text is fit to show."""

    branch: str | None = None  # during a rebase, the one being rebased
    upstream: str | None = None
    ahead: int = 0
    behind: int = 0
    operation: str | None = None  # a rebase, merge or the like that is under way
    commits: tuple[RepoCommit, ...] = ()  # newest first
    uncommitted: tuple[Change, ...] = ()
    worktrees: tuple[Worktree, ...] = ()
    problem: str | None = None  # why git could not be read

    @property
    def head(self) -> RepoCommit | None:
        return self.commits[0] if self.commits else None

    @property
    def where(self) -> str:
        """The branch as a title shows it: `feat/vat ↑2 ↓1, rebase under way`."""
        name = self.branch or (f"detached at {self.head.sha}" if self.head else "detached")
        if self.ahead:
            name += f" ↑{self.ahead}"
        if self.behind:
            name += f" ↓{self.behind}"
        return f"{name}, {self.operation} under way" if self.operation else name


def read_repo_state(project: Project, git: Git | None = None) -> RepoState | None:
    """None for a plain folder. A repository that git cannot read gives a `problem`."""
    if not (checkout := project.checkout):
        return None
    git = git or Git(checkout.root)
    branch = scrub(checkout.branch) if checkout.branch else None
    try:
        status = git.run("status", "--porcelain=v2", "--branch", "--untracked-files=normal", "-z")
        fields = status.split("\0")
        facts = dict(each[9:].split(" ", 1) for each in fields if each.startswith("# branch."))
        ahead, behind = (abs(int(count)) for count in facts.get("ab", "0 0").split())
        unborn = facts["oid"] == "(initial)"
        return RepoState(
            branch=branch if branch and facts["head"] == "(detached)" else _named(facts["head"]),
            upstream=scrub(facts["upstream"]) if "ab" in facts else None,
            ahead=ahead,
            behind=behind,
            operation=_operation(git, checkout),
            commits=() if unborn else read_commits(git, f"-{RECENT_COMMITS}"),
            uncommitted=tuple(
                each
                for each in _changes(iter(fields))
                if not _is_sandboxes(git, checkout.root, each)
            ),
            worktrees=tuple(_worktrees(checkout)),
        )
    except GitFailed as error:
        return RepoState(branch=branch, problem=one_line(scrub(str(error))))


def read_commits(git: Git, *selection: str) -> tuple[RepoCommit, ...]:
    """The commits that `git log` selects with these arguments, newest first."""
    log = git.run("log", "-z", "--format=%h %ct %s", *selection)
    rows = (entry.split(" ", 2) for entry in log.split("\0") if entry)
    return tuple(RepoCommit(sha, float(at or 0), scrub(subject)) for sha, at, subject in rows)


def _named(head: str) -> str | None:
    return None if head == "(detached)" else scrub(head)


def _operation(git: Git, checkout: Checkout) -> str | None:
    for marker, name in _OPERATIONS.items():
        is_in_table = marker in _KEPT_AS_REFS and checkout.has_reftable
        if (
            git.ask("rev-parse", "--verify", "--quiet", marker)
            if is_in_table
            else (checkout.git_dir / marker).exists()
        ):
            return name
    return None


def _changes(fields: Iterator[str]) -> Iterator[Change]:
    for field in fields:
        if (record := field[:1]) not in _FIELDS_BEFORE_PATH:
            continue
        path = clean(field.split(" ", _FIELDS_BEFORE_PATH[record])[-1]).replace("\n", " ")
        if record == "2":
            next(fields)  # The name that it had before.
        letter = "D" if "D" in field[2:4] else field[2:4].strip(".")[:1]
        kind = {"?": "untracked", "u": "conflicted"}.get(record) or _CHANGES.get(letter, "modified")
        yield Change(path, kind)


def _is_sandboxes(git: Git, root: Path, change: Change) -> bool:
    """Whether it is a sandbox's placeholder, or a folder that git lists only for those."""
    if change.kind != "untracked":
        return False
    if not change.path.endswith("/"):
        return is_placeholder(root / change.path)
    try:
        with os.scandir(root / change.path) as entries:
            if not any(map(is_placeholder, islice(entries, _SAMPLED))):
                return False
    except OSError:
        return False
    others = ("--others", "--exclude-standard", "--", f":(literal){change.path}")
    names = git.run("ls-files", "-z", *others).split("\0")
    return all(is_placeholder(root / name) for name in names if name)


def _worktrees(checkout: Checkout) -> Iterator[Worktree]:
    for each in checkout.worktrees:
        branch = each.branch
        yield Worktree(each.root, branch and scrub(branch), current=each.root == checkout.root)
