"""A project's own files: those that git does not ignore, or those of a plain folder."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from cockpit.base.folders import is_inside
from cockpit.repo.git import Git
from cockpit.repo.links import may_follow
from cockpit.repo.project import Project

MOST_WALKED = 20_000  # a plain folder may be someone's whole home
GENERATED_FOLDERS = frozenset({"node_modules", "vendor", "dist", "__pycache__", "__generated__"})


def list_files(project: Project) -> list[str]:
    """Sorted paths from the root. A tracked file that was deleted is still among them."""
    if project.checkout:
        listed = Git(project.root).run("ls-files", "-z", "-co", "--exclude-standard")
        return sorted(set(listed.split("\0")) - {""})
    return sorted(filter(str.isprintable, islice(_walk(project.root), MOST_WALKED)))


def glob_inside(root: Path, pattern: str) -> list[Path]:
    """Sorted. No link is followed out of `root`, even to list a folder, or to a private file."""
    paths = [root]
    for part in pattern.split("/"):
        found = (each for path in paths for each in path.glob(part))
        paths = sorted(each for each in found if not each.is_symlink() or is_inside(each, root))
    return [each for each in paths if not each.is_symlink() or may_follow(each, root)]


def _walk(root: Path) -> Iterator[str]:
    for folder, below, names in islice(os.walk(root), MOST_WALKED):
        below[:] = sorted(each for each in set(below) - GENERATED_FOLDERS if each[0] != ".")
        relative = Path(folder).relative_to(root)
        yield from ((relative / name).as_posix() for name in sorted(names))
