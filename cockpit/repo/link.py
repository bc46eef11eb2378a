"""Changing which notes a folder uses: by moving them, or by joining or leaving a project."""

import os
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.ids import new_id
from cockpit.base.settings import NOTES_IN_REPO, PROJECT_FILE, load_settings, save_setting
from cockpit.repo.checkout import find_checkout
from cockpit.repo.identity import Identity, identify, known_projects, reassign
from cockpit.repo.notes_folder import intended_place, read_label
from cockpit.repo.origin import origin_key
from cockpit.repo.project import Project, all_projects, find_project


def move_notes(project: Project, place: str) -> Project:
    """`place` is `repo`, which holds for this project, or a folder or `default`, for all."""
    if place == NOTES_IN_REPO:
        save_setting("notes", place, project_root=project.main_root)
        return _arrived(project)
    folder = None if place == "default" else _typed_folder(place)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    save_setting("notes", folder and tilde(folder))
    if (project.main_root / PROJECT_FILE).exists():
        save_setting("notes", None, project_root=project.main_root)
    all_projects()  # finding a project is what moves its notes
    return _arrived(project)


def link(project: Project, target: str) -> Project:
    """Join the project with this id, name, folder or notes folder. The notes are merged."""
    own = identify(project.root, project.checkout)[0]
    other = _find(target, own)
    if other.id == own.id:
        raise Refused(f"This folder already belongs to {own.name} ({own.id}).")
    if _is_shared(own, project):
        reassign(_keys_here(own, project), other)  # the notes stay with those that still use them
    else:
        reassign({*own.known_as, f"id:{own.id}"}, other)
    return find_project(project.root)


def unlink(project: Project) -> Project:
    """Make this repository or folder a new project. The notes stay with the old one."""
    own = identify(project.root, project.checkout)[0]
    if not _is_shared(own, project):
        raise Refused(f"No other folder belongs to {own.name}, so there is nothing to leave.")
    reassign(_keys_here(own, project), Identity(new_id("p"), project.main_root.name))
    return find_project(project.root)


def _arrived(before: Project) -> Project:
    project = find_project(before.root)
    identity = identify(project.root, project.checkout)[0]
    place = intended_place(identity, project.main_root, load_settings(project.main_root).notes)
    if project.notes != place:
        raise Refused(
            f"The notes could not be moved to {tilde(place)}, and stay in use where they are. "
            "`cockpit doctor` shows why, and each command tries again."
        )
    return project


def _typed_folder(typed: str) -> Path:
    if (path := os.path.expanduser(typed)).startswith("~"):
        raise Refused(f"{typed} names the home of an unknown user. Write ~/ for your own.")
    return Path(os.path.realpath(path))


def _find(target: str, own: Identity) -> Identity:
    known = known_projects()
    named = [each for each in known if target in (each.id, each.name)]
    named = [each for each in named if each.id != own.id] or named
    if len(named) > 1:
        ids = ", ".join(each.id for each in named)
        raise Refused(f"Several projects are called {target}. Give one of their ids: {ids}.")
    if named:
        return named[0]
    folder = _typed_folder(target)
    if label := read_label(folder):
        return next((each for each in known if each.id == label.id), Identity(label.id, own.name))
    if folder.is_dir():
        return identify(folder, find_checkout(folder))[0]
    for each in known:
        if folder in each.roots:
            return each
    raise Refused(f"No project or folder is called {target}. See `cockpit project list`.")


def _keys_here(own: Identity, project: Project) -> set[str]:
    """What the project is known as through this repository and its worktrees, and no other."""
    if project.checkout is None:
        return {f"path:{project.root}"}
    common = project.checkout.common_dir
    checkouts = [each for each in map(find_checkout, own.roots) if each]
    keys = {f"git:{common}", *(f"path:{c.root}" for c in checkouts if c.common_dir == common)}
    origins_elsewhere = {origin_key(each) for each in checkouts if each.common_dir != common}
    if (origin := origin_key(project.checkout)) and origin not in origins_elsewhere:
        keys.add(origin)
    return keys


def _is_shared(own: Identity, project: Project) -> bool:
    here = _keys_here(own, project)
    return any(f"path:{root}" not in here and root.is_dir() for root in own.roots)
