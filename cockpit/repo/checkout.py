"""Finding the repository around a folder from its files alone, since starting git is slow."""

import os
from pathlib import Path

from msgspec import Struct


class Checkout(Struct, frozen=True):
    root: Path  # this worktree
    git_dir: Path  # this worktree's HEAD and index
    common_dir: Path  # what all worktrees share

    @property
    def main_root(self) -> Path:
        """The first worktree, or this one if the repository is bare or a submodule."""
        return self.common_dir.parent if self.common_dir.name == ".git" else self.root

    @property
    def branch(self) -> str | None:
        """The branch that is checked out, or that a rebase under way will return to."""
        for name in ("HEAD", "rebase-merge/head-name", "rebase-apply/head-name"):
            _, found, branch = _first_line(self.git_dir / name).partition("refs/heads/")
            if found:
                return branch
        return None


def find_checkout(folder: Path) -> Checkout | None:
    for root in (folder, *folder.parents):
        git_dir = root / ".git"
        if link := _first_line(git_dir).removeprefix("gitdir:").strip():
            git_dir = (root / link).resolve()
        if os.path.isfile(git_dir / "HEAD"):
            common_dir = (git_dir / _first_line(git_dir / "commondir")).resolve()
            return Checkout(root, git_dir, common_dir)
    return None


def _first_line(path: Path) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.readline(4096).strip()
    except OSError:
        return ""
