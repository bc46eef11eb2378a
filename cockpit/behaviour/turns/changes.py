"""What a turn changed, by whatever tool: the project at its end against that at its start."""

import json
import os
import re
import time
import tomllib
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch, fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath

from msgspec import Struct

from cockpit.base.files import Stamp, read_bytes, stamp
from cockpit.base.folders import is_inside
from cockpit.base.system.path_names import name_from
from cockpit.base.system.placeholders import is_placeholder
from cockpit.behaviour.client_folders import agent_folders
from cockpit.decisions.adr import read_adrs
from cockpit.decisions.log import read_decisions
from cockpit.handoff.page.store import read_page
from cockpit.repo.files import list_files
from cockpit.repo.git import Git
from cockpit.repo.project import Project

IN_WORDS = {
    "code": "code",
    "dependencies": "the dependencies",
    "handoff": "the handoff (cockpit handoff set --state TEXT --next TEXT)",
    "decisions": "the decision log (cockpit decide TEXT --why TEXT)",
}
_MOST_FILES = 20_000
_DOCUMENTS = ("*.md", "*.rst", "*.txt", "*.log", "docs/")
_REQUIREMENT = r"(?m)^[ \t]{0,8}([A-Za-z0-9][\w.-]*)"
_NAMES_IN_TEXT = {
    "requirements*.txt": _REQUIREMENT,
    "requirements*.in": _REQUIREMENT,
    "go.mod": r"(?m)^(?:require |\t| {2,8})(\S++) v\S++(?! // indirect)",
    "Gemfile": r"""(?m)^[ \t]{0,8}gem ["']([\w-]+)""",
    "pom.xml": r"<artifactId>([\w.-]+)",
    "build.gradle*": r"""["']([\w.-]++:[\w.-]++)[:"']""",
    "*.csproj": r'<PackageReference Include="([\w.-]+)',
}
_TABLES = ("pyproject.toml", "Cargo.toml", "package.json", "composer.json")
_HOLDS_DEPENDENCIES = re.compile(r"(?i)dependenc|^require(?:-dev)?$")
_GROUPS = ("optional-dependencies", "dependency-groups")


class Baseline(Struct, frozen=True):
    head: str | None = None
    stamps: dict[str, Stamp] = {}  # of each uncommitted file
    dependencies: dict[str, list[str]] = {}  # of each uncommitted manifest
    notes: dict[str, str] = {}  # a revision of the handoff, and one of the decisions
    at: float = 0


def take_baseline(project: Project) -> Baseline:
    root = project.root
    head = Git(root).ask("rev-parse", "--verify", "-q", "HEAD") if project.checkout else None
    paths = (_uncommitted(root) if project.checkout else list_files(project))[:_MOST_FILES]
    decisions = len(read_decisions(project)) + len(read_adrs(project))
    return Baseline(
        head,
        {path: stamp(root / path) for path in paths},
        {path: sorted(_dependencies(root, path)) for path in paths if is_manifest(path)},
        {"handoff": read_page(project).revision, "decisions": str(decisions)},
        time.time(),
    )


class Changes:
    """With no baseline, whatever is uncommitted counts as changed."""

    def __init__(self, project: Project, session_id: str, before: Baseline | None) -> None:
        self._project, self._root, self._session_id = project, project.root, session_id
        self.now = take_baseline(project)
        self._before = before or Baseline(self.now.head, notes=self.now.notes)

    @cached_property
    def files(self) -> list[str]:
        before, now = self._before, self.now
        paths = {*before.stamps, *now.stamps}
        if now.head and now.head != before.head:
            paths.update(_committed(self._root, before.head, now.head))
        paths -= {path for path, then in before.stamps.items() if then == stamp(self._root / path)}
        if paths:
            paths -= _edited_by_others(self._project, self._session_id, before.at)
        return sorted(paths)

    def matching(self, patterns: Sequence[str]) -> list[str]:
        """What changed of `patterns`: each is a glob, a folder, or a key of `IN_WORDS`."""
        return list(dict.fromkeys(found for each in patterns for found in self._matching(each)))

    def _matching(self, pattern: str) -> list[str]:
        if pattern in self.now.notes:
            return [pattern] if self.now.notes[pattern] != self._before.notes.get(pattern) else []
        if pattern == "dependencies":
            manifests = filter(is_manifest, self.files)
            return [f"{path} (+{name})" for path in manifests for name in self._added_to(path)]
        if pattern == "code":
            not_code = [*_DOCUMENTS, *(f"{folder}/" for folder in agent_folders())]
            return [path for path in self.files if not any(_fits(path, p) for p in not_code)]
        return [path for path in self.files if _fits(path, pattern)]

    def _added_to(self, manifest: str) -> list[str]:
        before = self._before
        known = set(before.dependencies.get(manifest, ()))
        if manifest not in before.dependencies and before.head:
            committed = Git(self._root).ask("cat-file", "blob", f"{before.head}:{manifest}")
            known = dependencies_in(manifest, (committed or "").removeprefix("\ufeff"))
        return sorted(_dependencies(self._root, manifest) - known)


def _fits(path: str, pattern: str) -> bool:
    """As in .gitignore, a pattern with no slash inside it fits at any depth."""
    pattern = pattern.removeprefix("./").replace("**/", "*").rstrip("/")
    anchored = pattern.lstrip("/") if "/" in pattern else f"*/{pattern}"
    target = path if "/" in pattern else f"/{path}"
    return fnmatchcase(target, anchored) or fnmatchcase(target, f"{anchored}/*")


def _committed(root: Path, old: str | None, new: str) -> list[str]:
    if old:
        names = Git(root).ask("diff", "--name-only", "-z", "--no-renames", old, new)
    else:
        names = Git(root).ask("ls-tree", "--name-only", "-z", "-r", new)
    return [name for name in (names or "").split("\0") if name]


def _uncommitted(root: Path) -> list[str]:
    status = Git(root).run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    entries = (entry for entry in status.split("\0") if entry)
    return [
        each[3:] for each in entries if not (each[0] == "?" and is_placeholder(root / each[3:]))
    ]


def _edited_by_others(project: Project, session_id: str, since: float) -> set[str]:
    """The files that other live sessions edited meanwhile, and this one did not."""
    from cockpit.sessions.find import in_project, live_session_ids, live_sessions
    from cockpit.sessions.story import read_story

    if not live_session_ids() - {session_id}:
        return set()
    own: set[str] = set()
    others: set[str] = set()
    for session in in_project(project, live_sessions()):
        edits = read_story(session).edited_at
        paths = (os.path.realpath(path) for path, at in edits.items() if at >= since)
        (own if session.id == session_id else others).update(paths)
    return {name_from(project.root, path) for path in others - own}


def _dependencies(root: Path, manifest: str) -> set[str]:
    path = root / manifest
    content = read_bytes(path) if path.is_file() and is_inside(path, root) else None
    return dependencies_in(manifest, (content or b"").decode("utf-8-sig", errors="replace"))


def is_manifest(path: str) -> bool:
    name = PurePosixPath(path).name
    return any(fnmatch(name, pattern) for pattern in (*_TABLES, *_NAMES_IN_TEXT))


def dependencies_in(path: str, text: str) -> set[str]:
    """Nothing, if the manifest does not parse."""
    name = PurePosixPath(path).name
    for pattern, names in _NAMES_IN_TEXT.items():
        if fnmatch(name, pattern):
            return set(re.findall(names, text))
    try:
        return set(_search(json.loads(text) if name.endswith(".json") else tomllib.loads(text)))
    except (ValueError, RecursionError):
        return set()


def _search(table: object) -> Iterator[str]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if key in _GROUPS and isinstance(value, dict):
            yield from (name for group in value.values() for name in _listed(group))
        elif _HOLDS_DEPENDENCIES.search(key):
            yield from _listed(value)
        else:
            yield from _search(value)


def _listed(value: object) -> list[str]:
    if isinstance(value, list):
        return re.findall(_REQUIREMENT, "\n".join(map(str, value)))
    return list(value) if isinstance(value, dict) else []
