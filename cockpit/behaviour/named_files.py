"""Which of the project's files a name in the handoff stands for. It may be in any folder."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from cockpit.base.folders import is_inside
from cockpit.behaviour.habits_file import as_name
from cockpit.behaviour.mentions import KINDS, HabitMention, HabitPart
from cockpit.repo.files import glob_inside, list_files
from cockpit.repo.project import Project

_DOCUMENTS = (".md", ".markdown", ".txt", ".rst")
# Git is often told to ignore these, and a plain folder's walk leaves them out.
_HIDDEN_PLACES = (".*/examples/*", ".*/checklists/*", ".*/hooks/*", ".husky/*", ".githooks/*")


class NamedFiles:
    def __init__(self, project: Project, page_folder: Path) -> None:
        self._project, self._page_folder = project, page_folder

    def find(self, mention: HabitMention) -> Path | None:
        root, target = self._project.root, mention.target
        if mention.kind == "skill":
            target = target.removesuffix("/SKILL.md") + "/SKILL.md"
        paths = [root / target, self._page_folder / target]
        if not mention.is_path:
            paths = list(filter(os.path.isfile, paths)) or self._called(mention)
        elif "*" in target:
            paths = [path for path in self._files if path.match(target)]
        found = (Path(os.path.normpath(path)) for path in paths if os.path.exists(path))
        return next((p for p in found if p.is_relative_to(root) and is_inside(p, root)), None)

    def _called(self, mention: HabitMention) -> list[Path]:
        """First those in a folder that is named for the kind."""
        files = [file for file in self._by_name[mention.name] if _can_be(file, mention.kind)]
        return sorted(files, key=lambda file: mention.kind not in file.parent.name.lower())

    @cached_property
    def _files(self) -> list[Path]:
        root = self._project.root
        hidden = (path for place in _HIDDEN_PLACES for path in glob_inside(root, place))
        return [*(root / name for name in list_files(self._project)), *hidden]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for file in self._files:
            files[as_name(file.parent.name if file.name == "SKILL.md" else file.stem)].append(file)
        return files


def _can_be(file: Path, kind: HabitPart) -> bool:
    if kind == "skill" or file.name == "SKILL.md":
        return kind == "skill" and file.name == "SKILL.md"
    folder = file.parent.name.lower().replace(".husky", "hooks")
    if named_for := [each for each in KINDS if each in folder]:
        return kind in named_for and file.suffix != ".sample"  # git's own, which never run
    return file.suffix == ".sh" if kind == "hook" else file.suffix in _DOCUMENTS
