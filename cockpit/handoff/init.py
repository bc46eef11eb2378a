"""Putting the page and the decision log into the repository, with what the notes held."""

from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.files import locked, read_text, write_text
from cockpit.base.redact import scrub
from cockpit.decisions.files import LOG_IN_REPO
from cockpit.decisions.spare import keep_spares
from cockpit.handoff.page.history import History
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import (
    PAGE_NAME,
    UNION_MERGE,
    caller,
    keep_seen,
    page_lock,
    read_page,
    refuse_conflict,
)
from cockpit.handoff.page_commands import started, write_page
from cockpit.repo.links import repository_file
from cockpit.repo.project import Project


class Adopted(Struct, frozen=True):
    path: Path
    log: Path
    written: list[Path]


def put_in_repository(project: Project) -> Adopted:
    """Both are moved, since a copy that stayed in the notes would keep rules that get withdrawn."""
    root, written = project.root, []
    project.prepare_notes()
    log, attributes = (
        repository_file(root / name, root) for name in (LOG_IN_REPO, ".gitattributes")
    )
    with page_lock(project):
        page = read_page(project)
        if page.path == project.notes / PAGE_NAME:
            written.append(_move_page(project, page))
    if _move_log(project, project.notes / log.name, log):
        written.append(log)
    rules = read_text(attributes) or ""
    if project.checkout and UNION_MERGE not in " ".join(rules.split()):
        write_text(attributes, f"{_ended(rules)}{UNION_MERGE}\n", private=False)
        written.append(attributes)
    if root / PAGE_NAME in written:
        page = write_page(project)
    return Adopted(page.path, log, written)


def _move_page(project: Project, page: Page) -> Path:
    target = repository_file(project.root / PAGE_NAME, project.root)
    if project.settings.page or target.exists():
        raise Refused("The `page` setting keeps the page in the notes. Remove the setting first.")
    refuse_conflict(page)
    keep_seen(project, page)
    moved = started(project, Page(target, scrub(page.text)))
    write_text(target, moved.text, private=False)
    History(project).keep(moved, caller())
    page.path.unlink(missing_ok=True)
    return target


def _move_log(project: Project, source: Path, target: Path) -> bool:
    with locked(source), locked(target):
        held, lines = read_text(target), (read_text(source) or "").split("\n")
        known = {"", *(held or "").split("\n")}
        moved = "".join(f"{scrub(line)}\n" for line in lines if line not in known)
        if changed := held is None or bool(moved):
            write_text(target, _ended(held or "") + moved, private=False)
            keep_spares(project, target, moved.splitlines())
        source.unlink(missing_ok=True)
    return changed


def _ended(text: str) -> str:
    return text + "\n" if text and not text.endswith("\n") else text
