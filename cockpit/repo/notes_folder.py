"""Where a project's notes are, and taking them along when the `notes` setting changes."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base import records, stores
from cockpit.base.errors import Refused
from cockpit.base.files import locked, read_text, write_text
from cockpit.base.folders import confined, data_dir, is_inside, tilde
from cockpit.base.log import log_error
from cockpit.base.settings import NOTES_IN_REPO
from cockpit.base.text import slug
from cockpit.repo.checkout import Checkout
from cockpit.repo.links import is_tracked
from cockpit.repo.merge_notes import LOG_SUFFIXES, merge_folder
from cockpit.repo.registry import Identity, known_projects

REPO_FOLDER = ".cockpit"
LABEL_FILE = ".project.json"
_ATTRIBUTES = "".join(f"*{suffix} merge=union\n" for suffix in LOG_SUFFIXES)
# What people and agents write on purpose, as opposed to what is taken from transcripts.
WRITTEN_NOTES = ("HANDOFF.md", "carry.md", "carry-ledger.jsonl", "decisions.log", "decisions")
_OWN_FILES = (LABEL_FILE, ".gitattributes", ".gitignore")
_IGNORE = """\
# Snapshots and the rest quote transcripts, so only what people wrote is offered to git.
*
!HANDOFF.md
!carry.md
!carry-ledger.jsonl
!decisions.log
!decisions/
!decisions/*.md
"""
_PRIVATE_FOLDERS = ("snapshots", "said", "log", "observations", "history", "checks")
_IGNORE_ALL = "# This folder quotes transcripts. No rule further up can offer it to git.\n*\n"


class Label(Struct, frozen=True):
    """Says whose notes a folder holds, to a machine that knows the project by another id."""

    id: str
    known_as: tuple[str, ...]
    format: int = records.FORMAT
    left: tuple[str, ...] = ()  # those of `known_as` that no longer lead here


class _LastPlaces(Struct, frozen=True):
    """Where the notes were when a command last ran in each clone, to notice a changed setting."""

    # From the data folder, if under it: a copy of that must not empty the original.
    by_clone: dict[str, str] = {}
    format: int = records.FORMAT


def locate_notes(identity: Identity, main_root: Path, setting: str) -> Path:
    """The folder that the setting names. Notes that are still elsewhere move there first.

    If they cannot, they are used where they are, and the next command tries again.
    """
    place, strays = _place(identity, main_root, setting)
    last_places = _read_last_places(identity)
    spelt = str(place.relative_to(data_dir()) if place.is_relative_to(data_dir()) else place)
    last = data_dir() / last_places.get(str(main_root), spelt)
    is_new = last_places.get(str(main_root)) != spelt
    # Another clone may go on using the usual folder, so the repository empties it only once.
    if setting and (is_new or setting != NOTES_IN_REPO):
        strays += labelled_folders(_usual_parent(), identity)
    sources = [each for each in dict.fromkeys([last, *strays]) if _is_other(each, place)]
    try:
        if sources:
            _gather(sources, place, identity)
        if setting == NOTES_IN_REPO and main_root.is_dir():
            prepare(place, identity)
    except OSError as error:
        log_error("moving notes", error)
        return next((source for source in sources if source.is_dir()), place)
    with suppress(OSError):
        if place.is_dir():
            prepare(place, identity)
    if is_new:
        records.save_cached(
            stores.NOTES_PLACES.path(identity.id),
            _LastPlaces(last_places | {str(main_root): spelt}),
        )
    return place


def intended_place(identity: Identity, main_root: Path, setting: str) -> Path:
    return _place(identity, main_root, setting)[0]


def last_used(identity: Identity) -> dict[Path, Path]:
    """The notes folder that each clone used last."""
    return {Path(root): data_dir() / place for root, place in _read_last_places(identity).items()}


def existing_folders(identity: Identity, setting: str) -> list[Path]:
    """The folders that hold a project's notes, found without moving or creating anything."""
    places = [*last_used(identity).values(), *labelled_folders(_parent(setting), identity)]
    return list(filter(Path.is_dir, dict.fromkeys(places)))


def copy_notes(source: Path, target: Path, names: Sequence[str] | None = None) -> None:
    """Merge these of a folder's notes, or all, into another. The source stays as it is."""
    unwanted = () if names is None else set(os.listdir(source)) - set(names)
    checked = _checked(source) if source.name == REPO_FOLDER else source
    merge_folder(checked, target, skip=(*_OWN_FILES, *unwanted), keep_source=True)


def copy_written_since(source: Identity, setting: str, since: float, target: Path) -> None:
    for folder in existing_folders(source, setting):
        paths = [folder / name for name in WRITTEN_NOTES]
        names = [path.name for path in paths if path.exists() and path.stat().st_mtime >= since]
        if names and folder.name != REPO_FOLDER:  # Each clone has its own of those.
            copy_notes(folder, target, names)


def hide_from_git(checkout: Checkout) -> None:
    """Keep what quotes transcripts from git, whatever `.cockpit/.gitignore` a branch brings.

    The rules are repeated in git's own folder. A branch's `!` rule outranks those, so ours are
    added below it, and until then each private folder's own rule outranks the branch's.
    A file that git does not track is the user's own, and may offer more.
    """
    own = checkout.main_root / REPO_FOLDER / ".gitignore"
    with suppress(OSError, Refused):
        theirs = "" if own.is_symlink() or own.parent.is_symlink() else (read_text(own) or "")
        last_rules = theirs.rpartition(_IGNORE)[2].split("\n")
        offered = {rule for rule in last_rules if rule.startswith("!")} - set(_IGNORE.split("\n"))
        is_users = bool(offered) and not is_tracked(own)
        if offered and not is_users:
            write_text(own, f"{theirs.rstrip()}\n{_IGNORE}", private=False)
        for inner in (own.parent / name / own.name for name in _PRIVATE_FOLDERS):
            is_hidden = read_text(inner) == _IGNORE_ALL
            if is_users and is_hidden:
                confined(inner, checkout.main_root).unlink()
            elif not (is_users or is_hidden):
                write_text(confined(inner, confined(own.parent, checkout.main_root)), _IGNORE_ALL)
    path = checkout.common_dir / "info/exclude"
    rules = [f"/{REPO_FOLDER}/*", *(f"!/{REPO_FOLDER}/{name}" for name in WRITTEN_NOTES)]
    with suppress(OSError, Refused):
        if rules[0] not in (text := read_text(path) or "").split("\n"):
            lines = [*text.splitlines(), "# Handoff Cockpit's notes that quote transcripts", *rules]
            write_text(path, "\n".join(lines) + "\n", private=False)


def prepare(place: Path, identity: Identity) -> None:
    """Create the folder, with what git and other machines need to know about it."""
    in_repo = place.name == REPO_FOLDER
    files = {".gitignore": _IGNORE} if in_repo else {}
    for name, text in (files | {".gitattributes": _ATTRIBUTES}).items():
        if not (place / name).exists():
            write_text(place / name, text)
    if not in_repo:
        with suppress(Refused, OSError):  # this machine finds the notes without it
            _update_label(place, identity)


def _update_label(place: Path, identity: Identity) -> None:
    label = read_label(place)
    keys = tuple(sorted({*_portable_keys(identity), *(label.known_as if label else ())}))
    left = tuple(sorted({*identity.left, *(label.left if label else ())}))
    wanted = Label(label.id if label else identity.id, keys, left=left)
    if label != wanted:
        records.save(place / LABEL_FILE, wanted)


def read_label(folder: Path) -> Label | None:
    """None if it is missing or damaged, and so may be written anew. A newer one is refused."""
    try:
        return records.load(folder / LABEL_FILE, Label)
    except (records.Damaged, OSError):
        return None


def labelled_folders(parent: Path, identity: Identity) -> list[Path]:
    """The project's folders under `parent`, whichever machine made them."""
    try:
        names = os.listdir(parent)
    except OSError:
        return []
    keys = {f"id:{identity.id}", *_portable_keys(identity)}
    strangers = {each.id for each in known_projects()} - {identity.id}

    def is_ours(name: str) -> bool:
        named_for = f"p-{name.rpartition('-p-')[2]}"
        if f"id:{named_for}" in keys:
            return True
        if named_for in strangers:
            return False
        label = records.load_cached((folder := parent / name) / LABEL_FILE, Label)
        if label is None:
            return folder in last_used(identity).values()
        if label.id in strangers:
            return False
        shared = keys & {f"id:{label.id}", *label.known_as}
        # A machine that has not heard of a change of remote goes on with the folder that it uses.
        return bool(shared - set(label.left) or (shared and folder in last_used(identity).values()))

    return list(filter(Path.is_dir, sorted(parent / name for name in names if is_ours(name))))


def _place(identity: Identity, main_root: Path, setting: str) -> tuple[Path, list[Path]]:
    """The folder to use, and any more that two machines made before they had synced."""
    if setting == NOTES_IN_REPO:
        return _checked(main_root / REPO_FOLDER), []
    parent = _parent(setting)
    own = parent / f"{slug(identity.name)}-{identity.id}"
    first, *others = labelled_folders(parent, identity) or [own]
    return first, others


def _gather(sources: list[Path], place: Path, identity: Identity) -> None:
    with locked(place):
        prepare(place, identity)
        for source in filter(Path.is_dir, sources):
            # What git tracks is the user's to delete, and a branch may only lack the setting.
            in_repo = source.name == REPO_FOLDER
            merge_folder(
                _checked(source) if in_repo else source, place, skip=_OWN_FILES, keep_source=in_repo
            )


def _checked(repo_folder: Path) -> Path:
    """A repository's notes folder, provided that no link in it leads out of it."""
    for folder, folders, files in os.walk(confined(repo_folder, repo_folder.parent)):
        paths = (os.path.join(folder, name) for name in (*folders, *files))
        for link in filter(os.path.islink, paths):
            confined(Path(link), repo_folder)
    return repo_folder


def _is_other(folder: Path, place: Path) -> bool:
    return folder != place and folder.is_dir() and not is_inside(place, folder)


def _portable_keys(identity: Identity) -> list[str]:
    """What another machine can know it by. With no commit, that is only its place under home."""
    keys = identity.keys("remote", "root") or [f"path:{tilde(root)}" for root in identity.roots]
    return keys + identity.keys("id")


def _read_last_places(identity: Identity) -> dict[str, str]:
    stored = records.load_cached(stores.NOTES_PLACES.path(identity.id), _LastPlaces)
    return stored.by_clone if stored else {}


def _parent(setting: str) -> Path:
    is_folder = setting not in ("", NOTES_IN_REPO)
    return Path(os.path.expanduser(setting)) if is_folder else _usual_parent()


def _usual_parent() -> Path:
    return data_dir() / "notes"
