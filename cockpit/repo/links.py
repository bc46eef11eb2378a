"""The check on a repository's symbolic links, which anyone who can commit may have put there."""

import os
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.folders import confined
from cockpit.base.system.path_names import name_from
from cockpit.repo.checkout import find_checkout
from cockpit.repo.git import Git


def repository_file(path: Path, root: Path) -> Path:
    """`path`, provided that no link leads it out of `root` or to a file that is the user's own.

    A clone may hold `HANDOFF.md -> .env`, which would have the secrets sent to a model.
    """
    real_root, target = (Path(os.path.realpath(each)) for each in (root, confined(path, root)))
    if name_from(Path(real_root), target) == name_from(root, path):
        return path
    if not find_checkout(root):  # With no git to ask, only a file of the same kind will do.
        is_shared = target.suffix == path.suffix and target.name[0] != "."
    elif path.is_symlink() and not target.is_dir():
        is_shared = is_tracked(target)
    else:  # Only a folder is linked, and the file in it may be new.
        is_shared = not _is_ignored(target, real_root)
    if not is_shared:
        raise Refused(
            f"{path} is a link to {name_from(Path(real_root), target)}, which git does not track. "
            "Replace the link with a file, or `git add` what it leads to."
        )
    return path


def may_follow(path: Path, root: Path) -> bool:
    """Whether `repository_file` accepts it, for a reader that passes over what it may not read."""
    try:
        repository_file(path, root)
    except Refused:
        return False
    return True


def is_tracked(path: Path) -> bool:
    return bool(Git(path.parent).ask("ls-files", "--", f":(literal){path.name}"))


def _is_ignored(path: Path, root: Path) -> bool:
    return bool(Git(root).run("check-ignore", "-z", "--stdin", stdin=f"{path}\0", ok=(0, 1)))
