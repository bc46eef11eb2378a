"""Whether a project's notes go into its repository: the user chooses, and its files only ask."""

import os
from contextlib import suppress
from pathlib import Path

from cockpit.base.settings import NOTES_IN_REPO, SettingsFiles
from cockpit.repo.checkout import Checkout
from cockpit.repo.git import Git
from cockpit.repo.notes_folder import REPO_FOLDER, last_used
from cockpit.repo.registry import Identity, update_project


def notes_setting(
    identity: Identity, root: Path, checkout: Checkout | None, files: SettingsFiles
) -> str:
    """The `notes` setting that holds in the main worktree `root`, whose settings are `files`."""
    own, folder = files.settings.notes, root / REPO_FOLDER
    is_chosen = identity.notes_in_repo
    if is_chosen is None and files.asks_for_repo_notes:
        is_chosen = _was_in_use(identity, root, checkout)
        with suppress(OSError):
            update_project(identity.id, notes_in_repo=is_chosen)
    if is_chosen and (files.asks_for_repo_notes or folder.is_dir()):
        return NOTES_IN_REPO
    if files.is_notes_garbled and (last := last_used(identity).get(root)):
        return NOTES_IN_REPO if last == folder else str(last.parent)  # A typo moves nothing.
    if own == NOTES_IN_REPO and os.path.lexists(folder):
        # The user's own setting is for all projects, and no consent to what a clone brought.
        is_ours = folder in last_used(identity).values() or _is_made_here(identity, root, checkout)
        return own if is_ours else ""
    return own


def _was_in_use(identity: Identity, root: Path, checkout: Checkout | None) -> bool:
    """For a project that was recorded before the choice was."""
    if places := last_used(identity):
        return any(place.name == REPO_FOLDER for place in places.values())
    return _is_made_here(identity, root, checkout)


def _is_made_here(identity: Identity, root: Path, checkout: Checkout | None) -> bool:
    """After a move, or the loss of the state folder: its `.gitignore` is ours, not the clone's."""
    places = last_used(identity).values()
    is_known = any(each.name == REPO_FOLDER for each in places) or identity.notes_in_repo is None
    marker = f"{REPO_FOLDER}/.gitignore"
    if not (is_known and os.path.isfile(root / marker)):
        return False
    return checkout is None or Git(root).ask("ls-files", "--", marker) == ""
