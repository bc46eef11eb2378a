"""A project: a repository with all its worktrees, or a plain folder."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.settings import Settings, load_settings
from cockpit.repo import notes_folder
from cockpit.repo.checkout import Checkout, find_checkout
from cockpit.repo.identity import identify, known_projects


class Project(Struct, frozen=True):
    id: str
    name: str
    root: Path  # the worktree that was asked about, or the plain folder
    notes: Path  # shared by all worktrees; created by the first write
    checkout: Checkout | None
    settings: Settings

    @property
    def state(self) -> Path:
        """The folder of its state stores. A file's path comes from `base/stores.py`."""
        return stores.NOTES_PLACES.path(self.id).parent

    @property
    def cache(self) -> Path:
        return stores.LEARNED_FILES.path(self.id).parent

    @property
    def main_root(self) -> Path:
        return self.checkout.main_root if self.checkout else self.root

    @property
    def known_roots(self) -> list[Path]:
        """Every worktree and clone in which the project was seen, removed ones too."""
        known = (each.roots for each in known_projects() if each.id == self.id)
        return list(dict.fromkeys([self.root, *next(known, [])]))

    def prepare_notes(self) -> None:
        """Create the notes folder, labelled so that a second machine finds it."""
        notes_folder.prepare(self.notes, identify(self.root, self.checkout)[0])


def find_project(folder: Path) -> Project:
    """The project that `folder` belongs to. The folder itself may have been deleted."""
    folder = folder.resolve()
    checkout = find_checkout(folder)
    identity, root = identify(folder, checkout)
    settings = load_settings(root)
    # Worktrees share the notes, so the first one's settings place them, whatever a branch says.
    main_root = checkout.main_root if checkout else root
    where = (settings if main_root == root else load_settings(main_root)).notes
    notes = notes_folder.locate_notes(identity, main_root, where)
    return Project(identity.id, identity.name, root, notes, checkout, settings)


def all_projects() -> list[Project]:
    """Every known project once, as seen from a folder of it that still exists, if one does."""
    projects = {}
    for identity in known_projects():
        if roots := list(filter(Path.is_dir, identity.roots)) or identity.roots:
            with suppress(Refused):  # one project's broken settings must not hide the others
                project = find_project(roots[0])
                projects[project.id] = project
    return sorted(projects.values(), key=lambda project: project.name.lower())
