"""The list of known projects, `projects.json`, and what each is recognised by."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base import records
from cockpit.base.files import Stamp, locked, stamp
from cockpit.base.folders import data_dir
from cockpit.base.ids import new_id
from cockpit.repo.clone import Clone


class Parting(Struct, frozen=True):
    """A copy that is still owed: of what was written in project `source` after `since`."""

    source: str
    since: float


class Identity(Struct, frozen=True):
    id: str
    name: str
    # `git:FOLDER`, `remote:ADDRESS`, `root:COMMIT`, `path:FOLDER`, or `id:ID` after a link
    known_as: tuple[str, ...] = ()
    checked: dict[str, int] = {}  # by git folder: its config's time when git was last asked
    clones: dict[str, Clone] = {}  # by git folder
    left: tuple[str, ...] = ()  # remotes and root commits that it once had, such as a starter's
    notes_in_repo: bool | None = None  # the user's choice; None if recorded before there was one
    parting: Parting | None = None
    has_memories: bool = False  # noted on purpose in a plain folder, so it holds its subfolders

    @classmethod
    def new(cls, name: str) -> "Identity":
        return cls(new_id("p"), name, notes_in_repo=False)

    @property
    def roots(self) -> list[Path]:
        return [Path(key.removeprefix("path:")) for key in self.keys("path")]

    @property
    def is_plain(self) -> bool:
        return not self.keys("git", "remote", "root")

    def keys(self, *kinds: str) -> list[str]:
        return [key for key in self.known_as if key.partition(":")[0] in kinds]

    def with_keys(self, keys: Iterable[str]) -> "Identity":
        known_as = tuple(dict.fromkeys([*self.known_as, *filter(None, keys)]))
        left = tuple(key for key in self.left if key not in known_as)
        return replace(self, known_as=known_as, left=left)

    def without_keys(self, keys: set[str]) -> "Identity":
        return replace(
            self,
            known_as=tuple(key for key in self.known_as if key not in keys),
            checked={git: at for git, at in self.checked.items() if f"git:{git}" not in keys},
            clones={git: each for git, each in self.clones.items() if f"git:{git}" not in keys},
        )


Projects = dict[str, Identity]  # by id


class _Registry(Struct, frozen=True):
    format: int = records.FORMAT
    projects: tuple[Identity, ...] = ()


def known_projects() -> tuple[Identity, ...]:
    return _indexed(_path(), stamp(_path()))[0]


def project_known_as(key: str) -> Identity | None:
    """The first project with that key. `id:ID` also finds a project by its own id."""
    return _indexed(_path(), stamp(_path()))[1].get(key)


@lru_cache(maxsize=1)
def _indexed(path: Path, _: Stamp) -> tuple[tuple[Identity, ...], dict[str, Identity]]:
    """Kept until the file changes, or opening every project would read it as many times."""
    projects = _read(path)
    by_key = {key: each for each in reversed(projects) for key in each.known_as}
    return projects, by_key | {f"id:{each.id}": each for each in projects}


def _read(path: Path) -> tuple[Identity, ...]:
    """A damaged list counts as empty: each notes folder has a label by which it is found again."""
    try:
        return (records.load(path, _Registry) or _Registry()).projects
    except records.Damaged:
        return ()


@contextmanager
def edit_projects() -> Iterator[Projects]:
    """The projects under a lock. What the block changes is saved."""
    with locked(_path()):
        before = {each.id: each for each in _read(_path())}
        yield (after := dict(before))
        if after != before:
            records.save(_path(), _Registry(projects=tuple(after.values())))
            _indexed.cache_clear()


def update_project(project_id: str, **changes: object) -> None:
    with edit_projects() as projects:
        if project_id in projects:
            projects[project_id] = replace(projects[project_id], **changes)


def assign(projects: Projects, keys: set[str], target: Identity) -> Identity:
    """Make these keys mean `target` alone. What is remembered of a git folder goes along."""
    for other in [each for each in projects.values() if each.id != target.id]:
        if not keys.isdisjoint(other.known_as):
            checked = {git: at for git, at in other.checked.items() if f"git:{git}" in keys}
            clones = {git: each for git, each in other.clones.items() if f"git:{git}" in keys}
            target = replace(
                target, checked=checked | target.checked, clones=clones | target.clones
            )
            projects[other.id] = other.without_keys(keys)
    projects[target.id] = target.with_keys(sorted(keys))
    return projects[target.id]


def join(projects: Projects, source: Identity, target: Identity) -> Identity:
    """Dissolve `source` into `target`. Its notes are merged when the project is next opened."""
    target = replace(target, notes_in_repo=target.notes_in_repo or source.notes_in_repo)
    joined = assign(projects, {*source.known_as, f"id:{source.id}"}, target)
    projects.pop(source.id, None)
    return joined


def _path() -> Path:
    return data_dir() / "projects.json"
