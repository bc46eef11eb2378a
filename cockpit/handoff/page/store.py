"""Finding, reading and changing a project's page, so that no version and no limit is lost."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import locked
from cockpit.base.folders import is_inside, tilde
from cockpit.base.text import one_line
from cockpit.decisions.files import LOG_IN_REPO
from cockpit.handoff.page import file, places
from cockpit.handoff.page.file import read_page_at
from cockpit.handoff.page.history import Author, History
from cockpit.handoff.page.limits import Ledger, Limit, limits_of
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.outside_edits import follow_edit
from cockpit.handoff.page.written_times import record_write
from cockpit.repo.edits import committed_lines, first_committed_at
from cockpit.repo.git import Git
from cockpit.repo.links import repository_file
from cockpit.repo.project import Project
from cockpit.repo.state import Change, RepoState
from cockpit.sessions.caller import NeedsUser, inside_agent

PAGE_NAME = "HANDOFF.md"
UNION_MERGE = f"{LOG_IN_REPO} merge=union"
_ATTEMPTS = 3


def find_page(project: Project) -> Path:
    """The page that the settings name, the worktree's own, or else the one in the notes."""
    in_notes = project.notes / PAGE_NAME
    if project.settings.page == "notes":
        return in_notes
    if project.settings.page:
        return repository_file(places.chosen_page(project), project.root)
    path = next(places.pages_in_worktree(project), None)
    if not path or (in_notes.exists() and not places.outranks_the_notes(project, path)):
        return in_notes
    return repository_file(path, project.root)


def read_page(project: Project) -> Page:
    """The project's page, which the history then holds. If there is none, `exists` is false."""
    page = read_page_at(find_page(project))
    if page.text.strip() and project.settings.enabled and not History(project).is_latest(page):
        # A reader neither waits nor fails for this. Whoever holds the lock keeps the version.
        with suppress(Refused, OSError), locked(project.notes / PAGE_NAME, timeout=0):
            if not file.is_being_saved(page.path) and read_page_at(page.path).text == page.text:
                keep_seen(project, page)
    return page


def in_repository(project: Project, page: Page) -> bool:
    return project.checkout is not None and is_inside(page.path, project.root)


def own_files(project: Project, page: Page) -> list[Path]:
    """The files in the repository that hold nothing but the handoff and the decisions."""
    attributes = project.root / ".gitattributes"
    paths = (page.path, project.root / LOG_IN_REPO, attributes)
    inside = [path for path in paths if is_inside(path, project.root) and path.is_file()]
    return [path.resolve() for path in inside if path != attributes or _holds_only_our_rule(path)]


def _holds_only_our_rule(attributes: Path) -> bool:
    is_small = attributes.stat().st_size <= len(f"{UNION_MERGE}\r\n")
    return is_small and attributes.read_bytes().startswith(UNION_MERGE.encode())


def other_changes(project: Project, page: Page, repo: RepoState) -> list[Change]:
    """What is uncommitted apart from the page's own files."""
    own = set(own_files(project, page))

    def is_own(path: Path) -> bool:
        holds_own = any(each.parent == path for each in own)
        return path in own or (holds_own and own.issuperset(path.iterdir()))

    return [change for change in repo.uncommitted if not is_own(project.root / change.path)]


def page_lock(project: Project) -> AbstractContextManager[None]:
    """One lock wherever the page is, since `init` moves it."""
    return locked(project.notes / PAGE_NAME)


def caller() -> Author:
    return "agent" if inside_agent() else "person"


def change_page(
    project: Project,
    change: Callable[[Page], Page],
    *,
    by: Author | None = None,
    affirms: Collection[str] = (),
) -> Page:
    """Apply `change` to the page as it is now. The threads in `affirms` count as fresh.

    If another program saves the page meanwhile, `change` is applied again, to that text.
    """
    by = by or caller()
    with page_lock(project):
        for _ in range(_ATTEMPTS):
            path = find_page(project)
            if not file.wait_until_saved(path):
                break
            with suppress(file.PageChanged):
                return _change_once(project, read_page_at(path), change, by, affirms)
        raise _being_saved(project, path, change, by)


def keep_seen(project: Project, page: Page) -> None:
    """Put a page that was edited outside the cockpit into the history. It needs the lock."""
    history = History(project)
    if not page.text.strip() or history.is_latest(page):
        return
    if not page.conflict_markers:
        follow_edit(project, history, page)
    if not history.latest_of(page.path) and page.block("header") and in_repository(project, page):
        _retire_original(project, page, history)
    history.keep(page, "edit")


def _retire_original(project: Project, page: Page, history: History) -> None:
    """Move into the history the page that release 0.1's `init` copied, and left in the notes.

    Its limits may have been withdrawn since. It is that original if the repository's page has held
    half its lines, and it is older than both that page's first commit and the history.
    """
    original = read_page_at(project.notes / PAGE_NAME)
    if not original.exists or original.path == page.path:
        return
    if any(not each.in_worktree and each.read()[0].by != "edit" for each in history.versions):
        return
    written = {
        line.text for line in original.outline.prose if line.text.strip()[:1] not in ("", "#")
    }
    shared = written & {*page.lines, *committed_lines(page.path)}
    is_related = 2 * len(shared) >= len(written)
    if is_related and original.path.stat().st_mtime < (first_committed_at(page.path) or 0) + 1:
        history.keep(original, "edit")
        history.make_lasting(original.path)
        original.path.unlink()


def conflict_line(page: Page) -> int | None:
    """The line of the first marker that a merge left. One in a code fence may be an example."""
    for line in page.conflict_markers:
        if line not in page.outline.fenced:
            return line
    name = f":(literal){page.path.name}"
    if page.conflict_markers and Git(page.path.parent).ask("ls-files", "-u", "--", name):
        return page.conflict_markers[0]
    return None


def refuse_conflict(page: Page) -> None:
    if line := conflict_line(page):
        raise Refused(
            f"{tilde(page.path)}, line {line}, holds a merge conflict. Resolve it in the file."
        )


def check_removal(ledger: Ledger, limits: dict[str, Limit], by: Author) -> None:
    for key, limit in limits.items():
        if by == "agent" and not ledger.is_agents(key):
            raise NeedsUser(f'Removing or changing the hard limit "{one_line(limit.text, 80)}"')


def _change_once(
    project: Project,
    before: Page,
    change: Callable[[Page], Page],
    by: Author,
    affirms: Collection[str],
) -> Page:
    keep_seen(project, before)
    refuse_conflict(before)
    after = change(before)
    if after.text == before.text and not affirms:
        return before
    project.prepare_notes()
    ledger, old, new = Ledger(project), limits_of(before), limits_of(after)
    lost = {key: old[key] for key in old if key not in new and not ledger.is_withdrawn(key)}
    check_removal(ledger, lost, by)
    history = History(project)
    if len(after.threads) < len(before.threads):
        history.make_lasting(before.path)
    record_write(project, before, after, affirms)  # If the write fails, it is true of the old page.
    file.replace_page(before, after, private=after.path.parent == project.notes)
    ledger.record_removal(lost.values(), by)
    if by == "person":
        ledger.record((new[k] for k in new if k not in old and ledger.is_withdrawn(k)), "set", by)
    if not history.is_latest(after):
        history.keep(after, by)
    return after


def _being_saved(
    project: Project, path: Path, change: Callable[[Page], Page], by: Author
) -> Refused:
    """The refusal to touch a half-saved page. The change goes into the history instead."""
    history, kept = History(project), ""
    last = latest.read()[1].text if (latest := history.latest_of(path)) else ""
    with suppress(Refused):
        if version := history.keep(change(Page(path, last)), by, saved=False):
            kept = f" Your change is in the history as {version.id}."
    return Refused(
        f"Another program is saving {tilde(path)}, so it was left alone. Try again.{kept}"
    )
