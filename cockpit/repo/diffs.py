"""The diff of one uncommitted change or of one commit, redacted and fit to show."""

import os

from cockpit.base.redact import scrub
from cockpit.base.text import plural
from cockpit.repo.git import Git
from cockpit.repo.project import Project
from cockpit.repo.state import Change

_LONGEST_DIFF = 1_000_000  # characters
_LARGEST_FILE = 8 << 20  # bytes
_MOST_NEW_FILES = 40


def commit_diff(project: Project, sha: str) -> str:
    """With its message. A merge is compared with its first parent."""
    options = ("--stat", "--patch", "--format=medium", "-m", "--first-parent")
    return _fit_to_show(Git(project.root).run("show", *options, sha, "--"))


def change_diff(project: Project, change: Change) -> str:
    """The worktree against the last commit, whether the change is staged or not."""
    git = Git(project.root)
    if change.kind == "untracked" or not git.ask("rev-parse", "--verify", "HEAD"):
        return _fit_to_show(_new_files(git, change.path))
    names = [change.path, *(_old_names(git, change.path) if change.kind == "renamed" else ())]
    paths = ["--", *(f":(literal){name}" for name in names)]
    diff = _too_large(git, change.path) or git.run("diff", "-M", "HEAD", *paths)
    return _fit_to_show(diff or git.run("diff", "-M", "--cached", *paths))


def _new_files(git: Git, path: str) -> str:
    """`path` is a file, or a folder of them."""
    kinds = ("--cached", "--others", "--exclude-standard")
    names = git.run("ls-files", "-z", *kinds, "--", f":(literal){path}").split("\0")[:-1]
    diffs = [
        _too_large(git, name) or git.run("diff", "--no-index", "--", os.devnull, name, ok=(0, 1))
        for name in names[:_MOST_NEW_FILES]
    ]
    if left_out := names[_MOST_NEW_FILES:]:
        diffs.append(f"\n… and {plural(len(left_out), 'more file')}")
    return "\n".join(diffs)


def _old_names(git: Git, path: str) -> list[str]:
    fields = git.run("diff", "--cached", "-M", "--diff-filter=R", "--name-status", "-z").split("\0")
    return [old for old, new in zip(fields[1::3], fields[2::3], strict=False) if new == path]


def _too_large(git: Git, path: str) -> str | None:
    file = git.folder / path
    size = file.lstat().st_size if file.is_file() else 0
    return (
        f"{path} has {size >> 20} MiB, which is too large to show."
        if size > _LARGEST_FILE
        else None
    )


def _fit_to_show(diff: str) -> str:
    shown = scrub(diff[: 2 * _LONGEST_DIFF])  # redacted before it is cut, so no secret is split
    if len(diff) <= _LONGEST_DIFF:
        return shown
    return f"{shown[:_LONGEST_DIFF]}\n\n… The rest is left out. git shows all of it."
