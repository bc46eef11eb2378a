"""Recognising a project after a move, a first commit or a second clone."""

import os
import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from cockpit.base import records
from cockpit.base.files import locked
from cockpit.base.folders import data_dir
from cockpit.base.ids import id_from, new_id
from cockpit.repo.checkout import Checkout
from cockpit.repo.git import Git


class Identity(Struct, frozen=True):
    id: str
    name: str
    # `git:FOLDER`, `remote:HOST/PATH`, `root:COMMIT`, `path:FOLDER`, or `id:ID` after a link
    known_as: tuple[str, ...] = ()
    checked: dict[str, int] = {}  # each git folder's config time when git last told who it is

    @property
    def roots(self) -> list[Path]:
        return [Path(key.removeprefix("path:")) for key in self.known_as if key.startswith("path:")]


class _Registry(Struct, frozen=True):
    format: int = records.FORMAT
    projects: tuple[Identity, ...] = ()


def known_projects() -> tuple[Identity, ...]:
    return (records.load(_registry_path(), _Registry) or _Registry()).projects


def identify(folder: Path, checkout: Checkout | None) -> tuple[Identity, Path]:
    """The project around `folder`, and its root there. What is new about it is remembered."""
    known = known_projects()
    if checkout is None:
        owners = {key: each for each in known for key in each.known_as}
        for root in (folder, *folder.parents):
            # Having once been run in the home folder must not make one project of all below it.
            is_too_wide = root != folder and root in (Path.home(), *Path.home().parents)
            if not is_too_wide and (owner := owners.get(f"path:{root}")):
                return owner, root
        return _register(folder.name or "root", [f"path:{folder}"], {}), folder

    here = [f"git:{checkout.common_dir}", f"path:{checkout.root}"]
    checked = {str(checkout.common_dir): _config_time(checkout)}
    for each in known:
        if set(here) <= set(each.known_as) and checked.items() <= each.checked.items():
            return each, checkout.root
    portable = _portable_keys(checkout)
    keys = [here[0], *portable, here[1]]
    return _register(checkout.main_root.name, keys, checked if portable else {}), checkout.root


def reassign(keys: set[str], target: Identity) -> None:
    """Make these keys mean `target` alone. A project left with no key is forgotten."""
    with locked(_registry_path()):
        others = [_without(each, keys) for each in known_projects() if each.id != target.id]
        joined = tuple(dict.fromkeys([*target.known_as, *sorted(keys)]))
        projects = (*(e for e in others if e.known_as), structs.replace(target, known_as=joined))
        records.save(_registry_path(), _Registry(projects=projects))


def _without(identity: Identity, keys: set[str]) -> Identity:
    return structs.replace(identity, known_as=tuple(k for k in identity.known_as if k not in keys))


def _register(name: str, keys: list[str], checked: dict[str, int]) -> Identity:
    """Join the project that has the first of these keys, or start one."""
    with suppress(OSError), locked(_registry_path()):
        known = known_projects()
        old = _first_match(known, keys) or Identity(new_id("p"), name)
        known_as = tuple(dict.fromkeys([*old.known_as, *keys]))
        new = structs.replace(old, known_as=known_as, checked=old.checked | checked)
        if new != old:
            others = [_without(each, {keys[-1]}) for each in known if each.id != new.id]
            records.save(_registry_path(), _Registry(projects=(*others, new)))
        return new
    # Nothing can be written here, and commands that only read must work all the same.
    return _first_match(known_projects(), keys) or Identity(id_from("p", keys[0]), name)


def _first_match(known: tuple[Identity, ...], keys: list[str]) -> Identity | None:
    return next((each for key in keys for each in known if key in each.known_as), None)


def _portable_keys(checkout: Checkout) -> list[str]:
    """What the repository is known as on any machine: its remote, or else its root commit."""
    git = Git(checkout.root)
    remotes = (git.ask("config", "--get-regexp", r"^remote\..*\.url$") or "").splitlines()
    urls = dict(line.partition(" ")[::2] for line in remotes)
    url = urls.get("remote.origin.url") or next(iter(urls.values()), "")
    if hosted := re.fullmatch(r"(?:[\w+]+://)?(?:[^/]*@)?([\w-][\w.-]*)(?::\d+/|[:/])(.+)", url):
        host, path = hosted.groups()
        if host != "file":
            return [f"remote:{host}/{path.strip('/').removesuffix('.git')}".lower()]
    roots = (git.ask("rev-list", "--max-parents=0", "--first-parent", "HEAD") or "").split()
    return [f"root:{commit}" for commit in roots]


def _config_time(checkout: Checkout) -> int:
    config = checkout.common_dir / "config"
    return config.stat().st_mtime_ns if os.path.isfile(config) else 0


def _registry_path() -> Path:
    return data_dir() / "projects.json"
