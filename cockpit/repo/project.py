"""A project: a repository with all its worktrees, or a plain folder."""

from pathlib import Path

from msgspec import Struct

from cockpit.base.folders import cache_dir, data_dir, state_dir
from cockpit.base.settings import Settings, load_settings
from cockpit.base.text import slug
from cockpit.repo.checkout import Checkout, find_checkout
from cockpit.repo.identity import identify


class Project(Struct, frozen=True):
    id: str
    name: str
    root: Path  # the worktree that was asked about, or the plain folder
    notes: Path  # shared by all worktrees; created by the first write
    checkout: Checkout | None
    settings: Settings

    @property
    def state(self) -> Path:
        return state_dir() / "projects" / self.id

    @property
    def cache(self) -> Path:
        return cache_dir() / "projects" / self.id


def find_project(folder: Path) -> Project:
    """The project that `folder` belongs to. The folder itself may have been deleted."""
    folder = folder.resolve()
    checkout = find_checkout(folder)
    identity, root = identify(folder, checkout)
    notes = data_dir() / "notes" / f"{slug(identity.name)}-{identity.id}"
    return Project(identity.id, identity.name, root, notes, checkout, load_settings(root))
