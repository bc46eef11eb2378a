"""What git's history says of paths that are not there now."""

import posixpath
from collections.abc import Collection, Iterable

from cockpit.lint.file_tree import FileTree
from cockpit.lint.git_facts import Difference, GitFacts


class PathHistory:
    """Which of some paths any branch ever held, and the commits that deleted them."""

    def __init__(self, evidence: GitFacts, places: Collection[str]) -> None:
        specs = [f":(glob){each}" if "*" in each else f":(literal){each}" for each in places]
        changes = evidence.comings_and_goings(specs)
        self._held = FileTree(change.path for _, change in changes)
        self.deleted_in: dict[str, str] = {}  # a folder counts as deleted with its last file
        for sha, change in reversed(changes):
            path = change.path
            while path and change.status == "D":
                self.deleted_in[path] = sha[:7]
                path = posixpath.dirname(path)

    def held(self, place: str) -> bool:
        return place in self._held or ("*" in place and any(self._held.matching(place)))


def moves(renames: Iterable[Difference]) -> dict[str, str | None]:
    """Where each file went, and each folder whose files all went to one place."""
    found: dict[str, str | None] = {}
    for rename in renames:
        old, new = rename.path, rename.new_path or ""
        while old and new:
            found[old] = new if found.get(old, new) == new else None
            if posixpath.basename(old) != posixpath.basename(new):
                break
            old, new = posixpath.dirname(old), posixpath.dirname(new)
    return found
