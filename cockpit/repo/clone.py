"""What is remembered of a git folder, to tell later whether it is still the same repository."""

import os
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.repo.checkout import Checkout
from cockpit.repo.git import Git
from cockpit.repo.origin import Origin, read_origin


class Clone(Struct, frozen=True):
    origin: Origin = Origin()
    commit: str = ""  # HEAD when it was seen
    created: int = 0  # the time of `description`, which git writes once; 0 without that file
    inode: int = 0  # of the main worktree's folder
    seen_at: float = 0
    joined_at: float = 0  # when it became part of its project
    wrote: bool = False  # whether notes were written from it
    since: float = 0  # older sessions in its folder were in a repository that stood there before

    def is_in_same_folder(self, root: Path) -> bool:
        """A deleted folder's inode is soon reused, so a file must also be as old as `seen_at`."""
        with suppress(OSError), os.scandir(root) as entries:
            times = (entry.stat(follow_symlinks=False).st_ctime for entry in entries)
            return root.stat().st_ino == self.inode and any(at <= self.seen_at for at in times)
        return False


def read_clone(checkout: Checkout) -> Clone:
    """Raises `GitFailed` if git cannot read the repository."""
    now = time.time()
    return Clone(
        origin=read_origin(checkout),
        commit=Git(checkout.root).ask("rev-parse", "--verify", "--quiet", "HEAD") or "",
        created=modified(checkout.common_dir / "description"),
        inode=checkout.main_root.stat().st_ino,
        seen_at=now,
        joined_at=now,
    )


def is_replaced(old: Clone, new: Clone, checkout: Checkout) -> bool:
    """Whether another repository has come to stand where `old` was."""
    is_dated = bool(old.created and new.created)
    if (is_dated and old.created == new.created) or new.origin.key == old.origin.key != "":
        return False
    if is_dated and old.origin.is_remote and new.origin.is_remote:
        return True  # even with commits in common, as two clones of a starter have
    if old.commit and Git(checkout.root).ask("cat-file", "-e", old.commit) is not None:
        return False
    return bool(old.commit or is_dated) and not old.is_in_same_folder(checkout.main_root)


def modified(path: Path) -> int:
    """In nanoseconds; 0 if there is no such file."""
    return path.stat().st_mtime_ns if os.path.isfile(path) else 0
