"""Recognising a project after a move, a first commit or a second clone."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from cockpit.base import records
from cockpit.base.files import locked
from cockpit.base.folders import data_dir
from cockpit.base.ids import id_from, new_id
from cockpit.repo.checkout import Checkout, find_checkout
from cockpit.repo.origin import origin_key


class Identity(Struct, frozen=True):
    id: str
    name: str
    # `git:FOLDER`, `remote:ADDRESS`, `root:COMMIT`, `path:FOLDER`, or `id:ID` after a link
    known_as: tuple[str, ...] = ()
    checked: dict[str, int] = {}  # each git folder's config time when git last told who it is

    @property
    def roots(self) -> list[Path]:
        return [Path(key.removeprefix("path:")) for key in self.keys("path")]

    def keys(self, *kinds: str) -> list[str]:
        return [key for key in self.known_as if key.partition(":")[0] in kinds]


class _Registry(Struct, frozen=True):
    format: int = records.FORMAT
    projects: tuple[Identity, ...] = ()


def known_projects() -> tuple[Identity, ...]:
    """A damaged list counts as empty: each notes folder has a label by which it is found again."""
    try:
        return (records.load(_registry_path(), _Registry) or _Registry()).projects
    except records.Damaged:
        return ()


def identify(folder: Path, checkout: Checkout | None) -> tuple[Identity, Path]:
    """The project around `folder`, and its root there. What is new about it is remembered."""
    if checkout:
        return _identify_repository(checkout), checkout.root
    known = known_projects()
    for root in enclosing_folders(folder):
        if owner := next(_known_as(f"path:{root}", known), None):
            return owner, root
    return _register(Identity("", folder.name or "root", (f"path:{folder}",))), folder


def enclosing_folders(folder: Path) -> list[Path]:
    """`folder` and those above it. One run in ~ or /tmp must not claim all that is below."""
    too_wide = {Path.home(), *Path.home().parents, Path("/tmp").resolve()}
    return [folder, *(parent for parent in folder.parents if parent not in too_wide)]


def reassign(keys: set[str], target: Identity) -> None:
    """Make these keys mean `target` alone. A project left with no key is forgotten."""
    with locked(_registry_path()):
        others = [_without(each, keys) for each in known_projects() if each.id != target.id]
        joined = _with(target, sorted(keys))
        _save([*(each for each in others if each.known_as), joined])


def _identify_repository(checkout: Checkout) -> Identity:
    git_key, path_key = f"git:{checkout.common_dir}", f"path:{checkout.root}"
    checked = {str(checkout.common_dir): _config_time(checkout.common_dir)}
    for each in _known_as(git_key, known_projects()):
        is_current = checked.items() <= each.checked.items() and each.keys("remote", "root")
        if is_current and path_key in each.known_as:
            return each
    keys = tuple(filter(None, [git_key, origin_key(checkout), path_key]))
    return _register(Identity("", checkout.main_root.name, keys, checked))


def _register(seen: Identity) -> Identity:
    """Add what was seen of a folder to the project that it belongs to, or start one."""
    with suppress(OSError), locked(_registry_path()):
        known = known_projects()
        old = next(_matches(seen, known), None) or Identity(new_id("p"), seen.name)
        new = _with(_without_moved_folders(old), list(seen.known_as))
        new = structs.replace(new, checked=new.checked | seen.checked)
        if new != old:
            taken = set(seen.keys("path"))
            _save([*(_without(each, taken) for each in known if each.id != new.id), new])
        return new
    # Nothing can be written here, and commands that only read must work all the same.
    unsaved = Identity(id_from("p", seen.known_as[0]), seen.name)
    return next(_matches(seen, known_projects()), unsaved)


def _matches(seen: Identity, known: tuple[Identity, ...]) -> Iterator[Identity]:
    """The projects that a folder may belong to, the surest first."""
    for key in seen.keys("git"):
        yield from _known_as(key, known)
    # A move keeps the config file's time, which is all that marks a repository with no commit.
    yield from (each for each in known if _was_moved(each, set(seen.checked.values())))
    for key in seen.keys("remote", "root"):
        yield from _known_as(key, known)
        yield from (each for each in known if key in _keys_gained(each))
    # A plain folder may become a repository, but a repository's old path says nothing of a new one.
    for key in seen.keys("path"):
        yield from (each for each in _known_as(key, known) if not each.keys("git"))


def _known_as(key: str, known: tuple[Identity, ...]) -> Iterator[Identity]:
    return (each for each in known if key in each.known_as)


def _was_moved(identity: Identity, config_times: set[int]) -> bool:
    gone = (time for folder, time in identity.checked.items() if not os.path.isdir(folder))
    return not config_times.isdisjoint(gone)


def _keys_gained(identity: Identity) -> Iterator[str | None]:
    """A first remote or commit that the project got after the cockpit last ran in it."""
    if identity.keys("remote"):
        return
    for folder, time in identity.checked.items():
        may_have_changed = not identity.keys("root") or _config_time(Path(folder)) != time
        checkout = find_checkout(Path(folder).parent) if may_have_changed else None
        if checkout and checkout.common_dir == Path(folder):
            yield origin_key(checkout)


def _without_moved_folders(identity: Identity) -> Identity:
    """Whatever repository comes to stand where this one was is another project."""
    gone = {f"git:{folder}" for folder in identity.checked if not os.path.isdir(folder)}
    return _without(identity, gone)


def _with(identity: Identity, keys: list[str]) -> Identity:
    return structs.replace(identity, known_as=tuple(dict.fromkeys([*identity.known_as, *keys])))


def _without(identity: Identity, keys: set[str]) -> Identity:
    kept = tuple(key for key in identity.known_as if key not in keys)
    checked = {folder: time for folder, time in identity.checked.items() if f"git:{folder}" in kept}
    return structs.replace(identity, known_as=kept, checked=checked)


def _config_time(git_folder: Path) -> int:
    config = git_folder / "config"
    return config.stat().st_mtime_ns if os.path.isfile(config) else 0


def _save(projects: list[Identity]) -> None:
    records.save(_registry_path(), _Registry(projects=tuple(projects)))


def _registry_path() -> Path:
    return data_dir() / "projects.json"
