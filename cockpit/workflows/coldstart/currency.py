"""Whether the page accounts for the work done since it was written."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from cockpit.base.redact import scrub
from cockpit.base.text import one_line, plural
from cockpit.checks.lint.evidence import Evidence
from cockpit.checks.lint.wording import Wording
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import listed
from cockpit.handoff.store import in_repository, other_changes
from cockpit.repo.state import Change, RepoState
from cockpit.workflows.coldstart.results import Check

_SHOWN = 3
_COMMITS_READ = 200
_ADMITS_CHANGES = Wording("uncommitted, not committed, not yet committed, unstaged, untracked, wip")


def check_currency(facts: Facts) -> Iterator[Check]:
    if facts.repo and not facts.repo.problem and facts.written_at:
        yield _check_commits(facts, facts.repo, facts.written_at)
        yield _check_uncommitted(facts, facts.repo, facts.written_at)


def _check_commits(facts: Facts, repo: RepoState, written: float) -> Check:
    prose = facts.page.prose
    since = list(_commits_since(facts, written)) if repo.head else []
    unnamed = [
        f"{sha} {one_line(scrub(title), 50)}"
        for sha, title in since
        if sha[:7] not in prose and not (" " in title and title in prose)
    ]
    if not unnamed:
        return Check("commits", True, "No code was committed that the page does not know of.")
    detail = f"The page is older than {plural(len(unnamed), 'commit')}: {listed(unnamed, _SHOWN)}."
    fix = "Say where the work stands now: `cockpit handoff set --state TEXT --next TEXT`."
    return Check("commits", False, detail, fix)


def _commits_since(facts: Facts, written: float) -> Iterator[tuple[str, str]]:
    """Those with new work. One that only records what was on disk when it was written has none."""
    evidence = Evidence(facts)
    asked = (f"-{_COMMITS_READ}", f"--since=@{int(written)} +0000", "--name-only", "--no-renames")
    log = evidence.git.run("log", *asked, "--format=%x00%h %at %s", "--no-merges", "HEAD", "--")
    for entry in log.split("\0")[1:]:
        header, *files = filter(None, entry.split("\n"))
        sha, at, title = header.split(" ", 2)
        if evidence.page_name in files and int(at) <= written:
            return
        code = (facts.project.root / file for file in files if not evidence.is_doc(file))
        if int(at) >= int(written) and any(_is_newer(path, facts, written) for path in code):
            yield sha, title


def _check_uncommitted(facts: Facts, repo: RepoState, written: float) -> Check:
    prose = facts.page.prose
    changes = other_changes(facts.project, facts.page, repo)
    # Our own page lists them for its reader; any other has to say so itself.
    lists_them = (
        facts.page.block("repo")
        or not in_repository(facts.project, facts.page)
        or _ADMITS_CHANGES.is_in(prose)
    )
    names = {name.rstrip("./") for name in re.findall(r"(?a)[\w./@+-]++", prose)}
    unknown = [
        change.path
        for change in changes
        if not _is_named(change, names, prose)
        and (not lists_them or _is_newer(facts.project.root / change.path, facts, written))
    ]
    if unknown:
        count = plural(len(unknown), "uncommitted file")
        fix = "Commit them, or say what they hold: `cockpit handoff set --state TEXT`."
        detail = f"The page does not know of {count}: {listed(unknown, _SHOWN)}."
        return Check("uncommitted", False, scrub(detail), fix)
    known = f"The page accounts for {plural(len(changes), 'uncommitted file')}."
    return Check("uncommitted", True, known if changes else "Nothing is uncommitted.")


def _is_named(change: Change, names: set[str], prose: str) -> bool:
    path = change.path.rstrip("/")
    folder, name = posixpath.split(path)
    is_distinct = "/" in change.path or not path.isalpha()
    return name in names or (is_distinct and path in prose) or ("/" in folder and folder in names)


def _is_newer(path: Path, facts: Facts, written: float) -> bool:
    # A commit's time, which may be all that is known of the page's, is cut to the second.
    saved = facts.page.path.stat().st_mtime if facts.page.path.exists() else written
    threshold = max(written, min(saved, written + 1))
    if os.path.lexists(path):
        return path.lstat().st_mtime > threshold
    # A deletion shows in its folder's time. So does saving the page, a moment after `saved`.
    folder = next(parent for parent in path.parents if parent.exists())
    return folder.stat().st_mtime > threshold + (folder == facts.page.path.parent)
