"""What `cockpit project` does: move the notes, join two projects, part them, or copy notes."""

import os
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.settings import NOTES_IN_REPO, SettingsFiles, load_settings, save_setting
from cockpit.base.system.paths import real_path
from cockpit.repo import notes_folder
from cockpit.repo.checkout import find_checkout
from cockpit.repo.identity import identify, keys_of_clone
from cockpit.repo.origin import read_origin
from cockpit.repo.project import Project, all_projects, find_project
from cockpit.repo.registry import (
    Identity,
    assign,
    edit_projects,
    join,
    known_projects,
    update_project,
)


def change_setting(project: Project, name: str, value: object, *, in_project: bool) -> Path:
    """Set it, or unset it with None. A project's `notes` set this way is the user's choice."""
    if not in_project:
        return save_setting(name, value)
    if name != "notes":
        return save_setting(name, value, project_root=project.root)
    path = save_setting(name, value, project_root=project.main_root)
    update_project(project.id, notes_in_repo=value == NOTES_IN_REPO)
    return path


def move_notes(project: Project, place: str) -> Project:
    """`place` is `repo`, which holds for this project, or a folder or `default`, for all."""
    if place == NOTES_IN_REPO:
        change_setting(project, "notes", place, in_project=True)
        return _arrived(project)
    folder = None if place == "default" else _typed_folder(place)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    save_setting("notes", folder and tilde(folder))
    if SettingsFiles(project.main_root).asks_for_repo_notes:
        save_setting("notes", None, project_root=project.main_root)
    update_project(project.id, notes_in_repo=False)
    all_projects()  # finding a project is what moves its notes
    return _arrived(project)


def link(project: Project, target: str) -> Project:
    """Join the project with this id, name, folder or notes folder. The notes are merged."""
    own = identify(project.root, project.checkout)
    other = _find(target, own)
    here = _keys_here(own, project)
    with edit_projects() as projects:
        if any(f"path:{root}" not in here and root.is_dir() for root in own.roots):
            assign(projects, here, other)  # the notes stay with those that still use them
        else:
            join(projects, own, other)
    return find_project(project.root)


def unlink(project: Project, folder: Path) -> Project:
    """Make this repository, or this plain `folder`, a new project. The notes stay with the old."""
    own = identify(project.root, project.checkout)
    folder = real_path(folder)
    is_plain = project.checkout is None or project.root == Path.home().resolve() != folder
    root = folder if is_plain else project.root
    keys = {f"path:{folder}"} if is_plain else _keys_here(own, project)
    if keys.issuperset(own.keys("path", "remote", "root")):
        raise Refused(f"No other folder belongs to {own.name}, so there is nothing to leave.")
    with edit_projects() as projects:
        new = assign(projects, keys, Identity.new((root if is_plain else project.main_root).name))
    if is_plain:  # Only with a notes folder does it stand apart from the project around it.
        notes_folder.prepare(notes_folder.intended_place(new, root, load_settings().notes), new)
    return find_project(root)


def copy_notes_from(project: Project, source: str) -> None:
    other = _find(source, identify(project.root, project.checkout))
    if not (folders := notes_folder.existing_folders(other, load_settings().notes)):
        raise Refused(f"{other.name} ({other.id}) has no notes on this machine.")
    project.prepare_notes()
    for folder in folders:
        notes_folder.copy_notes(folder, project.notes)


def parted_from(project: Project) -> list[Identity]:
    """The projects that had an origin in common with this one until one of them changed it."""
    own = identify(project.root, project.checkout)
    origins = {*own.keys("remote", "root"), *own.left}
    others = (each for each in known_projects() if each.id != own.id)
    return [each for each in others if not origins.isdisjoint([*each.known_as, *each.left])]


def _arrived(before: Project) -> Project:
    project = find_project(before.root)
    identity = identify(project.root, project.checkout)
    place = notes_folder.intended_place(identity, project.main_root, project.settings.notes)
    if project.notes != place:
        raise Refused(
            f"The notes could not be moved to {tilde(place)}, and stay in use where they are. "
            "`cockpit doctor` shows why, and each command tries again."
        )
    return project


def _typed_folder(typed: str) -> Path:
    if (path := os.path.expanduser(typed)).startswith("~"):
        raise Refused(f"{typed} names the home of an unknown user. Write ~/ for your own.")
    return real_path(path)


def _find(target: str, own: Identity) -> Identity:
    if (found := _named(target, own)).id == own.id:
        raise Refused(f"This folder already belongs to {own.name} ({own.id}).")
    return found


def _named(target: str, own: Identity) -> Identity:
    known = known_projects()
    named = [each for each in known if target in (each.id, each.name)]
    named = [each for each in named if each.id != own.id] or named
    if len(named) > 1:
        ids = ", ".join(each.id for each in named)
        raise Refused(f"Several projects are called {target}. Give one of their ids: {ids}.")
    if named:
        return named[0]
    folder = _typed_folder(target)
    if label := notes_folder.read_label(folder):
        return next((each for each in known if each.id == label.id), Identity(label.id, own.name))
    if folder.is_dir():
        project = find_project(folder)
        return identify(project.root, project.checkout)
    for each in known:
        if folder in each.roots:
            return each
    raise Refused(f"No project or folder is called {target}. See `cockpit project list`.")


def _keys_here(own: Identity, project: Project) -> set[str]:
    """What the project is known as through this repository and its worktrees, and no other."""
    if project.checkout is None:
        return {f"path:{project.root}"}
    common = project.checkout.common_dir
    others = (each for each in map(find_checkout, own.roots) if each and each.common_dir != common)
    origin = {read_origin(project.checkout).key} - {"", *(read_origin(each).key for each in others)}
    return keys_of_clone(own, str(common)) | origin
