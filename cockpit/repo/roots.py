"""Where the project around a folder begins: at a repository's root, or at a plain folder."""

import os
from pathlib import Path

from cockpit.base.settings import PROJECT_FILE, load_settings
from cockpit.repo.checkout import Checkout, find_checkout
from cockpit.repo.git import Git
from cockpit.repo.notes_folder import WRITTEN_NOTES, existing_folders
from cockpit.repo.registry import Identity, project_known_as

_MARKERS = (PROJECT_FILE, "HANDOFF.md", ".agents/habits.toml")


class Roots:
    """It only reads, so it may be asked about the folders of all sessions."""

    def __init__(self) -> None:
        self._too_wide = {
            Path.home().resolve(),
            *Path.home().resolve().parents,
            Path("/tmp").resolve(),
        }

    def around(self, folder: Path) -> tuple[Path, Checkout | None]:
        """The root of the project that holds `folder`, and the checkout there if it is one."""
        checkout = find_checkout(folder)
        upwards = [folder, *(each for each in folder.parents if each not in self._too_wide)]
        if checkout and self._covers(checkout, folder):
            # A plain project keeps its notes when `git init` is run above it.
            inside = (each for each in upwards if checkout.root in each.parents)
            own = next(filter(self._is_plain_project, inside), None)
            return (own, None) if own else (checkout.root, checkout)
        return next((each for each in upwards if self._holds(each, folder)), folder), None

    def is_taken(self, root: Path) -> bool:
        """Whether a project with a repository, or with notes, is known to have been there."""
        identity = project_known_as(f"path:{root}")
        return bool(identity and not identity.is_plain) or self._is_plain_project(root)

    def _is_plain_project(self, root: Path) -> bool:
        identity = project_known_as(f"path:{root}")
        return bool(identity and identity.is_plain and _notes_of(identity))

    def _covers(self, checkout: Checkout, folder: Path) -> bool:
        """A dotfiles repository at home has only the folders in which it tracks something."""
        if checkout.root not in self._too_wide or folder == checkout.root:
            return True
        return bool(Git(checkout.root).ask("ls-files", "--", f":(literal){folder}"))

    def _holds(self, root: Path, folder: Path) -> bool:
        """One run in `~/code` makes no project of all that is below. Notes written there do."""
        if any(os.path.lexists(root / name) for name in _MARKERS):
            return True
        if (identity := project_known_as(f"path:{root}")) is None:
            return False
        if not identity.is_plain:  # a removed worktree
            return True
        notes = _notes_of(identity)
        written = (os.path.lexists(each / name) for each in notes for name in WRITTEN_NOTES)
        return bool(notes) if root == folder else identity.has_memories or any(written)


def _notes_of(identity: Identity) -> list[Path]:
    return existing_folders(identity, load_settings().notes)
