"""Putting the page and the decision log into the repository, with what the notes held."""

from pathlib import Path

from msgspec import Struct

from cockpit.base.files import locked, read_text, write_text
from cockpit.base.folders import confined
from cockpit.decisions.files import LOG_IN_REPO
from cockpit.handoff.page.store import PAGE_NAME, UNION_MERGE, page_lock, read_page
from cockpit.handoff.page_commands import write_page
from cockpit.repo.project import Project


class Adopted(Struct, frozen=True):
    path: Path
    log: Path
    written: list[Path]


def put_in_repository(project: Project) -> Adopted:
    """The notes keep their copy of the page, for worktrees and branches that have none."""
    root, written = project.root, []
    log, attributes = (confined(root / name, root) for name in (LOG_IN_REPO, ".gitattributes"))
    with page_lock(project):
        page = read_page(project)
        if page.path == project.notes / PAGE_NAME:
            written.append(confined(root / PAGE_NAME, root))
            write_text(written[-1], page.text, private=False)
    if _move_log(project.notes / log.name, log):
        written.append(log)
    rules = read_text(attributes) or ""
    if project.checkout and UNION_MERGE not in " ".join(rules.split()):
        write_text(attributes, f"{_ended(rules)}{UNION_MERGE}\n", private=False)
        written.append(attributes)
    if root / PAGE_NAME in written:
        page = write_page(project)
    return Adopted(page.path, log, written)


def _move_log(source: Path, target: Path) -> bool:
    with locked(source), locked(target):
        held, lines = read_text(target), (read_text(source) or "").split("\n")
        known = {"", *(held or "").split("\n")}
        moved = "".join(f"{line}\n" for line in lines if line not in known)
        if changed := held is None or bool(moved):
            write_text(target, _ended(held or "") + moved, private=False)
        source.unlink(missing_ok=True)
    return changed


def _ended(text: str) -> str:
    return text + "\n" if text and not text.endswith("\n") else text
