"""The project's files, and which of them a name in the handoff stands for."""

import os
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from cockpit.base.folders import is_inside
from cockpit.base.text import slug
from cockpit.behaviour.mentions import KINDS, Kind, Mention
from cockpit.behaviour.section import read_section
from cockpit.handoff.page import Page
from cockpit.repo.git import Git
from cockpit.repo.project import Project

FILE_LIMIT = 20_000
"""The uncommitted files, or those of a plain folder, that are looked at."""

_GENERATED = ("node_modules", "__pycache__")
_DOCUMENTS = (".md", ".markdown", ".txt", ".rst")
# Git is often told to ignore these, and a plain folder's walk leaves them out.
_HIDDEN_PLACES = (".*/examples/*", ".*/checklists/*", ".*/hooks/*", ".husky/*", ".githooks/*")


class NamedFiles:
    """The user may keep a skill, checklist, hook or example in any folder."""

    def __init__(self, project: Project, page: Page) -> None:
        self._project, self._page = project, page

    def of_kind(self, kind: Kind, known: set[str]) -> dict[str, Path]:
        """By name, the files of all that the handoff names, but for the `known` names."""
        mentions = (each for each in read_section(self._page).mentions if each.kind == kind)
        paths = {each.name: self.find(each) for each in mentions if each.name not in known}
        return {name: path for name, path in paths.items() if path and path.is_file()}

    def find(self, mention: Mention) -> Path | None:
        root, target = self._project.root, mention.target
        if mention.kind == "skill":
            target = target.removesuffix("/SKILL.md") + "/SKILL.md"
        paths = [root / target, self._page.path.parent / target]
        if not mention.is_path:
            paths = [*filter(os.path.isfile, paths), *self._called(mention)]
        elif "*" in target:
            paths = [root / each for each in self._files if each.match(target)]
        found = (Path(os.path.normpath(path)) for path in paths if os.path.exists(path))
        return next((p for p in found if p.is_relative_to(root) and is_inside(p, root)), None)

    def _called(self, mention: Mention) -> list[Path]:
        """First those in a folder that is named for the kind."""
        namesakes = self._by_name.get(mention.name, [])
        files = [file for file in namesakes if _can_be(file, mention.kind)]
        files.sort(key=lambda file: mention.kind not in str(file).lower())
        return [self._project.root / file for file in files]

    @cached_property
    def _files(self) -> list[PurePosixPath]:
        root = self._project.root
        hidden = [path.relative_to(root) for place in _HIDDEN_PLACES for path in root.glob(place)]
        return [*map(PurePosixPath, list_files(self._project)), *map(PurePosixPath, hidden)]

    @cached_property
    def _by_name(self) -> dict[str, list[PurePosixPath]]:
        files: dict[str, list[PurePosixPath]] = {}
        for file in self._files:
            name = file.parent.name if file.name == "SKILL.md" else file.stem
            files.setdefault(slug(name, 64), []).append(file)
        return files


def list_files(project: Project) -> list[str]:
    """Tracked or not, but for those that git ignores."""
    if not project.checkout:
        return walk(project.root)
    names = Git(project.root).ask("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return [name for name in (names or "").split("\0") if name]


def walk(root: Path) -> list[str]:
    paths: list[str] = []
    for folder, below, names in islice(os.walk(root), FILE_LIMIT):
        below[:] = sorted(name for name in below if name[0] != "." and name not in _GENERATED)
        paths += [Path(folder, name).relative_to(root).as_posix() for name in sorted(names)]
        if len(paths) >= FILE_LIMIT:
            break
    return [path for path in paths if path.isprintable()]


def _can_be(file: PurePosixPath, kind: Kind) -> bool:
    if kind == "skill" or file.name == "SKILL.md":
        return kind == "skill" and file.name == "SKILL.md"
    if kind in file.parent.name.lower():
        return file.suffix != ".sample"  # git's own, which never run
    if any(other in file.parent.name.lower() for other in KINDS):
        return False
    if kind == "hook":
        return file.suffix == ".sh" or file.parent.name == ".husky"
    return file.suffix in _DOCUMENTS
