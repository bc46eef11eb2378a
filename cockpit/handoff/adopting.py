"""Putting the page and the decision log into the repository, with what the notes held."""

from pathlib import Path

from msgspec import Struct

from cockpit.base.files import locked, read_text, write_text
from cockpit.base.folders import confined
from cockpit.handoff.store import PAGE_NAME, page_lock, read_page
from cockpit.handoff.writing import write_page
from cockpit.notes.decisions.files import LOG_IN_REPO, log_path
from cockpit.repo.project import Project

UNION_MERGE = f"{LOG_IN_REPO} merge=union"


class Adopted(Struct, frozen=True):
    path: Path
    log: Path
    written: list[Path]


def put_in_repository(project: Project) -> Adopted:
    """The notes keep their copies, for worktrees and branches that lack these files."""
    root, written = project.root, []
    log, attributes = (confined(root / name, root) for name in (LOG_IN_REPO, ".gitattributes"))
    with page_lock(project):
        page = read_page(project)
        if page.path == project.notes / PAGE_NAME:
            written.append(confined(root / PAGE_NAME, root))
            write_text(written[-1], page.text, private=False)
            page = write_page(project)
    with locked(source := log_path(project)):
        if not log.exists():
            write_text(log, read_text(source) or "", private=False)
            written.append(log)
    rules = read_text(attributes) or ""
    if project.checkout and UNION_MERGE not in " ".join(rules.split()):
        gap = "\n" if rules and not rules.endswith("\n") else ""
        write_text(attributes, f"{rules}{gap}{UNION_MERGE}\n", private=False)
        written.append(attributes)
    return Adopted(page.path, log, written)
