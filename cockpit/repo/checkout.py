"""Finding the repository around a folder from its files alone, since starting git is slow."""

import os
from itertools import chain
from pathlib import Path

from msgspec import Struct

from cockpit.base.system.paths import real_path
from cockpit.repo.git import Git

_BRANCHES = "refs/heads/"
_ORIGIN = "refs/remotes/origin/"
_REBASES = ("rebase-merge", "rebase-apply")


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
        rebases = (_first_line(self.git_dir / name / "head-name") for name in _REBASES)
        for ref in chain([self._symbolic_ref("HEAD", self.git_dir)], rebases):
            if ref.startswith(_BRANCHES):
                return ref.removeprefix(_BRANCHES)
        return None

    @property
    def default_branch(self) -> str | None:
        """The branch that `origin` named as its own when it was cloned."""
        return self._symbolic_ref(f"{_ORIGIN}HEAD", self.common_dir).removeprefix(_ORIGIN) or None

    @property
    def has_reftable(self) -> bool:
        """Whether refs are kept in binary tables. `HEAD` is then a decoy, and git must be asked."""
        return os.path.isdir(self.common_dir / "reftable")

    @property
    def worktree_roots(self) -> list[Path]:
        """The main worktree and those that git lists as linked, even if deleted by hand."""
        links = sorted(self.common_dir.glob("worktrees/*/gitdir"))
        linked = (
            real_path(link.parent / _first_line(link)).parent for link in links if _first_line(link)
        )
        return list(dict.fromkeys([self.main_root, *linked, self.root]))

    @property
    def worktrees(self) -> list["Checkout"]:
        """Those of `worktree_roots` that exist and still belong to this repository."""
        found = filter(None, map(_checkout_at, self.worktree_roots))
        return [each for each in found if each.common_dir == self.common_dir]

    def _symbolic_ref(self, name: str, folder: Path) -> str:
        if self.has_reftable:
            return Git(self.root).ask("symbolic-ref", "--quiet", name) or ""
        return _first_line(folder / name).partition("ref:")[2].strip()


def find_checkout(folder: Path) -> Checkout | None:
    return next(filter(None, map(_checkout_at, (folder, *folder.parents))), None)


def _checkout_at(root: Path) -> Checkout | None:
    git_dir = root / ".git"
    if link := _first_line(git_dir).removeprefix("gitdir:").strip():
        git_dir = real_path(root / link)
    if not os.path.isfile(git_dir / "HEAD"):
        return None
    return Checkout(root, git_dir, real_path(git_dir / _first_line(git_dir / "commondir")))


def _first_line(path: Path) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.readline(4096).strip()
    except OSError:
        return ""
