"""Items that an earlier handoff listed as open and that the present one no longer mentions."""

import re
from collections.abc import Iterator
from pathlib import Path

from cockpit.base.progress import Progress
from cockpit.base.redact import scrub
from cockpit.base.system.path_names import name_from
from cockpit.base.text import one_line
from cockpit.carry.line import LIST_ITEM
from cockpit.handoff.page.file import PAGE_LIMIT
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import PAGE_NAME, read_page
from cockpit.handoff.page.topics import Topic
from cockpit.prose.similar import SimilarTexts
from cockpit.repo.checkout import find_checkout
from cockpit.repo.git import Git
from cockpit.repo.project import Project
from cockpit.seed.traces import TEXT_LIMIT, Trace, Traces

_REVISIONS = 500
_COMMITS = 5000
_PAGES = [f":(icase){name}" for name in ("handoff.md", "session_handoff.md", "docs/handoff.md")]
_OPEN_TITLE = re.compile(
    r"(?i)\b(?:open|to.?dos?|pending|carry\w*|backlog|follow.?ups?|remaining|outstanding|deferred"
    r"|known (?:issues|bugs)|loose ends|unfinished|not (?:yet )?done|still)\b"
)
_DONE_TITLE = re.compile(r"(?i)\b(?:done|completed?|finished|shipped|resolved|closed|fixed)\b")
_DONE_MARK = re.compile(r"~~|[✅✓✔]|\b(?:DONE|FIXED)\b|\((?:done|fixed)\)|^Done:")


def history_traces(project: Project, progress: Progress) -> Traces:
    traces = Traces()
    versions = [
        (git, *version) for git, paths in _places(project) for version in _versions(git, paths)
    ]
    for number, (git, commit, at, name) in enumerate(versions):
        progress("Reading the handoff's history", number, len(versions))
        text = (git.ask("cat-file", "blob", f"{commit}:{name}") or "")[:PAGE_LIMIT]
        page = Page(Path(name), text.removeprefix("\ufeff").replace("\r\n", "\n"))
        _take(traces, page, at, f"{name} at {commit}")
    if versions:
        current = read_page(project)
        _take(traces, current, float("inf"), "")
        mentions = [*(text for text, _ in _list_items(current)), *(scrub(x) for x in current.lines)]
        mentioned = SimilarTexts(mentions)
        traces.left = {
            text: each for text, each in traces.left.items() if not mentioned.matches(text, 0.7)
        }
    for at, subject in _commits(project):
        traces.finished.setdefault(subject, at)
    return traces


def _take(traces: Traces, page: Page, at: float, origin: str) -> None:
    for text, is_open in _list_items(page):
        if is_open:
            traces.left[text] = Trace("handoff", text, at, origin)
        elif is_open is not None:
            traces.finish(text, at)


def _list_items(page: Page) -> Iterator[tuple[str, bool | None]]:
    """Each list entry, and whether it is open. None if it is no task at all."""
    starts = {part.line: part for part in page.sections}
    heading: bool | None = None
    level = 0
    entries: list[tuple[list[str], bool | None]] = []
    wrapping = False
    for line in page.outline.prose:
        start = LIST_ITEM.match(line.text)
        if part := starts.get(line.number):
            named = _says_open(part.title, part.topic)
            if named is not None or part.level <= level or level == 1:
                heading, level = named, part.level
            wrapping = False
        elif start and start["bullet"] and line.number not in page.outline.fenced:
            box, words = start["box"], line.text[start.end() :]
            by_place = None if start["indent"] else heading
            is_open = by_place if box is None else box.strip().lower() not in ("x", "-")
            entries.append(([words], False if _DONE_MARK.search(words) else is_open))
            wrapping = True
        elif wrapping := wrapping and line.text.startswith((" ", "\t")):
            entries[-1][0].append(line.text)
    for lines, is_open in entries:
        text = one_line(scrub(" ".join(lines)).replace("**", "").replace("~~", ""), TEXT_LIMIT)
        if text.lower().strip("_*(). ") not in ("", "none", "n/a", "nothing"):
            yield text, is_open


def _says_open(title: str, topic: Topic | None) -> bool | None:
    if topic in (Topic.NEXT, Topic.BLOCKERS) or _OPEN_TITLE.search(title):
        return True
    return False if _DONE_TITLE.search(title) else None


def _places(project: Project) -> Iterator[tuple[Git, list[str]]]:
    if project.checkout:
        yield Git(project.root), _PAGES
    notes = project.notes.resolve()
    if holder := find_checkout(notes):
        yield Git(holder.root), [f":(literal){name_from(holder.root, notes / PAGE_NAME)}"]


def _versions(git: Git, paths: list[str]) -> list[tuple[str, float, str]]:
    """Each version's commit, time and file name, oldest first."""
    options = ("--format=%x00%h %at", "--name-only", "--diff-filter=d", "--reverse")
    log = git.ask("log", f"-{_REVISIONS}", *options, "--", *paths) or ""
    commits = (record.strip().split("\n") for record in log.split("\0")[1:])
    return [
        (head.split()[0], float(head.split()[1]), name)
        for head, *names in commits
        for name in filter(None, names)
    ]


def _commits(project: Project) -> Iterator[tuple[float, str]]:
    """Times and titles, newest first."""
    options = (f"-{_COMMITS}", "--branches", "--format=%at %s")
    log = Git(project.root).ask("log", *options) if project.checkout else None
    for line in filter(None, (log or "").split("\n")):
        at, _, subject = line.partition(" ")
        yield float(at), subject
