"""A project: a repository with all its worktrees, or a plain folder."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.settings import NOTES_IN_REPO, Settings, SettingsFiles
from cockpit.base.system.paths import real_path
from cockpit.repo import notes_folder
from cockpit.repo.checkout import Checkout, find_checkout
from cockpit.repo.identity import identify, note_writer
from cockpit.repo.notes_choice import notes_setting
from cockpit.repo.registry import Identity, known_projects, project_known_as, update_project
from cockpit.repo.roots import Roots


class Disabled(Refused):
    """A note was to be stored in a project with `enabled = false`."""


class Project(Struct, frozen=True):
    id: str
    name: str
    root: Path  # the worktree that was asked about, or the plain folder
    notes: Path  # shared by all worktrees; created by the first write
    checkout: Checkout | None
    settings: Settings
    settings_problems: tuple[str, ...] = ()
    asks_for_repo_notes: bool = False  # its files do, and the user has not agreed
    folder: Path | None = None  # the folder that was asked about, if it is below `root`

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
        identity = project_known_as(f"id:{self.id}")
        return list(dict.fromkeys([self.root, *(identity.roots if identity else [])]))

    def require_enabled(self) -> None:
        if not self.settings.enabled:
            way_out = " ".join(self.settings_problems) or "`cockpit config` shows where it is set."
            raise Disabled(f"Nothing is stored for {self.name}, as `enabled` is false. {way_out}")

    def prepare_notes(self) -> None:
        """Call it before writing a note. It labels the folder, so that another machine finds it."""
        self.require_enabled()
        identity = identify(self.root, self.checkout)
        notes_folder.prepare(self.notes, identity)
        if self.checkout:
            note_writer(identity, self.checkout)


_found: dict[Path, Project] | None = None


def find_each_project_once() -> None:
    """For a process that ends too soon for a project or its settings to change."""
    global _found
    _found = {}


def find_project(folder: Path) -> Project:
    """The project that `folder` belongs to. The folder itself may have been deleted."""
    if _found is None:
        return _find(folder)
    if folder not in _found:
        _found[folder] = _find(folder)
    return _found[folder]


def _find(folder: Path) -> Project:
    root, checkout = Roots().around(folder := real_path(folder))
    identity = identify(root, checkout)
    for each in known_projects():
        if each.parting:
            _copy_after_parting(each)
    project = _open(identity, root, checkout)
    return project if folder == root else replace(project, folder=folder)


def _open(identity: Identity, root: Path, checkout: Checkout | None) -> Project:
    main_root = checkout.main_root if checkout else root
    own = SettingsFiles(root)
    # Worktrees share the notes, so the main one places them, and can switch them off for all.
    main = own if main_root == root else SettingsFiles(main_root)
    where = notes_setting(identity, main_root, checkout, main)
    if checkout and where == NOTES_IN_REPO:
        notes_folder.hide_from_git(checkout)
    settings = own.settings
    enabled = settings.enabled and not main.switch_off_project
    is_asked = main.asks_for_repo_notes or settings.notes == NOTES_IN_REPO
    return Project(
        identity.id,
        identity.name,
        root,
        notes_folder.locate_notes(identity, main_root, where),
        checkout,
        replace(settings, notes=where, enabled=enabled),
        settings_problems=tuple(dict.fromkeys([*own.problems, *main.problems])),
        asks_for_repo_notes=is_asked and where != NOTES_IN_REPO,
    )


def _copy_after_parting(identity: Identity) -> None:
    """A clone that wrote to shared notes takes a copy of each file that it may have written to."""
    assert identity.parting
    source = project_known_as(f"id:{identity.parting.source}")
    checkout = next(filter(None, map(find_checkout, identity.roots)), None)
    with suppress(OSError):  # The next command tries again.
        if source and checkout:
            project = _open(identity, checkout.root, checkout)
            notes_folder.copy_written_since(
                source, project.settings.notes, identity.parting.since, project.notes
            )
        update_project(identity.id, parting=None)


def all_projects() -> list[Project]:
    """Every known project once, as seen from a folder of it that still exists, if one does."""
    projects = {}
    for identity in known_projects():
        if roots := list(filter(Path.is_dir, identity.roots)) or identity.roots:
            with suppress(Refused):  # one broken project must not hide the others
                project = find_project(roots[0])
                projects[project.id] = project
    return sorted(projects.values(), key=lambda project: project.name.lower())
