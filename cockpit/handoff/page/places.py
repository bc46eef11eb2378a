"""The files in a worktree that may be its handoff page, best first."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.folders import is_inside
from cockpit.base.settings import PROJECT_FILE
from cockpit.base.system.path_names import name_from
from cockpit.handoff.page.documentation import is_documentation
from cockpit.handoff.page.file import read_page_at
from cockpit.repo.links import is_tracked, repository_file
from cockpit.repo.project import Project

_USUAL_NAME = "HANDOFF.md"
_FIRST_CHOICES = ("handoff.md", "session_handoff.md", "docs/handoff.md")
_FOLDERS = """
    .claude .ai .agents .agent .codex .gemini .opencode .cursor .planning .github
    docs doc notes context memory thoughts thoughts/shared docs/ai docs/dev .claude/docs
""".split()  # noqa: SIM905
_WORD = r"hand-?(?:off|over)"
_WHOSE = r"(?:next[-_]session|session|ai|agent|claude|codex|gemini|project|context|current|latest)"
_NAME = rf"\.?(?:{_WHOSE}[-_ ])?{_WORD}(?:[-_ ](?:notes|current|latest))?\.md"
_DATE = r"(?<!\d)(20\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)(?:[t_ -]?([0-2]\d)[-_.:h]?([0-5]\d))?"
_SERIES = rf"\.?(?:session[-_])?{_WORD}s?"
_LATEST_IN_A_SERIES = ("latest.md", "current.md", "handoff.md")
_PACKAGE_FOLDERS = ("packages", "apps", "services", "libs", "crates", "modules")
_PACKAGES_SEARCHED = 200


def chosen_page(project: Project) -> Path:
    """The file that the `page` setting names. Of a folder, that is its latest handoff."""
    setting = project.settings.page
    path = Path(os.path.normpath(project.root / setting))
    if repository_file(path, project.root).is_dir():
        path = next(iter(_latest_first(path, is_series=True)), path / _USUAL_NAME)
    if path.suffix.lower() not in (".md", ".markdown"):
        raise Refused(f"The `page` setting names {setting}. Name a Markdown file or a folder.")
    # A setting that came with a clone must not have one of the user's private files read out.
    is_strange = not re.search(_WORD, name_from(project.root, path).lower()) and path.exists()
    if is_strange and is_tracked(project.root / PROJECT_FILE) and not is_tracked(path):
        raise Refused(f"The `page` setting names {setting}, which git does not track. Add it.")
    return path


def pages_in_worktree(project: Project) -> Iterator[Path]:
    """The pages of the packages that hold the current folder, innermost first, then the root's."""
    for top in (*_packages_around(project), project.root):
        yield from (path for path in _candidates(top) if _is_a_handoff(path, project.root))


def look_alikes(project: Project) -> list[Path]:
    """Files with a page's name that read as the product's documentation."""
    return [path for path in _candidates(project.root) if not _is_a_handoff(path, project.root)]


def package_pages(project: Project) -> list[Path]:
    """The pages that a monorepo's packages keep for themselves."""
    if not project.checkout:
        return []  # A plain folder's subfolders are projects of their own.
    root = project.root
    parents = [root, *(root / name for name in _PACKAGE_FOLDERS)]
    folders = (path for parent in parents for path in _children(parent).values())
    packages = islice((each for each in folders if _is_package(each, root)), _PACKAGES_SEARCHED)
    return [each / _USUAL_NAME for each in packages if (each / _USUAL_NAME).is_file()]


def outranks_the_notes(project: Project, path: Path) -> bool:
    """A page in a less usual place may be a leftover, so it does not displace one in the notes."""
    tops = [top for top in (*_packages_around(project), project.root) if path.is_relative_to(top)]
    return path.relative_to(tops[0]).as_posix().lower() in _FIRST_CHOICES


def earlier_in_series(path: Path) -> Path | None:
    """The dated handoff before this one."""
    series = _latest_first(path.parent) if re.search(_DATE, path.name.lower()) else []
    return next(iter(series[series.index(path) + 1 :]), None) if path in series else None


def _candidates(top: Path) -> list[Path]:
    own = _children(top)
    folders = [top]
    for name in _FOLDERS:
        first, _, rest = name.partition("/")
        if first in own and is_inside(own[first] / rest, top):
            folders.append(own[first] / rest)
    named: list[Path] = []
    dated: list[Path] = []
    for folder in folders:
        children = own if folder == top else _children(folder)
        hits = {name: path for name, path in children.items() if "hand" in name}
        for name, path in hits.items():
            if re.fullmatch(_NAME, name) and (path.is_file() or path.is_symlink()):
                named.append(path)
            elif re.fullmatch(_SERIES, name) and is_inside(path, top):
                dated += _latest_first(path)[:1]
        dated += _latest_first(folder)[:1] if hits else []

    def rank(path: Path) -> int:
        name = path.relative_to(top).as_posix().lower()
        return _FIRST_CHOICES.index(name) if name in _FIRST_CHOICES else len(_FIRST_CHOICES)

    return list(dict.fromkeys([*sorted(named, key=rank), *dated]))


def _latest_first(folder: Path, *, is_series: bool = False) -> list[Path]:
    """The handoffs in a folder by the dates in their names, and within a day by their times."""
    is_series = is_series or bool(re.fullmatch(_SERIES, folder.name.lower()))
    children, ranked = _children(folder), []
    for name, path in children.items():
        day = name.endswith(".md") and re.search(_DATE, name)
        if day and (is_series or re.search(_WORD, name)) and path.is_file():
            ranked.append((day.groups(""), path.stat().st_mtime, path))
    latest = [children[name] for name in _LATEST_IN_A_SERIES if is_series and name in children]
    return latest + [path for *_, path in sorted(ranked, reverse=True)]


def _is_a_handoff(path: Path, root: Path) -> bool:
    """Outside the agents' folders, a file with a page's name may be about a product's feature."""
    place = path.relative_to(root)
    is_for_agents = any(part[0] == "." for part in place.parts) or re.search(_DATE, path.name)
    if is_for_agents or (path.parent == root and path.stem.isupper()):
        return True
    with suppress(Refused, OSError):  # It counts as the page, whose reader then gives the reason.
        page = read_page_at(repository_file(path, root))
        is_a_note = re.search("session|notes|latest|current", path.stem.lower()) is not None
        stands_out = is_a_note or path.stem.isupper() or path.parent == root
        return not is_documentation(page, root, name_stands_out=stands_out)
    return True


def _packages_around(project: Project) -> list[Path]:
    folders = (project.folder, *project.folder.parents) if project.folder else ()
    return [each for each in folders if _is_package(each, project.root)]


def _is_package(folder: Path, root: Path) -> bool:
    parts = folder.relative_to(root).parts if folder.is_relative_to(root) else ()
    if not parts or parts[0].lower() in _FOLDERS or any(part[0] == "." for part in parts):
        return False
    return not os.path.islink(folder) and not os.path.lexists(folder / ".git")


def _children(folder: Path) -> dict[str, Path]:
    """By their names in lower case. Of two that differ only in case, the one in capitals."""
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return {}
    first = {name.lower(): name for name in reversed(names)}
    return {key: folder / first[key] for key in sorted(first)}
