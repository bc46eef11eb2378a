"""Whether the page accounts for the work done since it was written."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from cockpit.base.redact import scrub
from cockpit.base.text import listed, one_line, plural
from cockpit.coldstart.results import Check
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import in_repository, other_changes
from cockpit.lint.git_facts import GitFacts
from cockpit.prose.word_list import WordList
from cockpit.repo.state import Change, RepoState

_SHOWN = 3
_COMMITS_READ = 200
_ADMITS_CHANGES = WordList(
    "uncommitted, not committed, not yet committed, unstaged, untracked, wip"
)


def check_freshness(facts: Facts) -> Iterator[Check]:
    if facts.repo and not facts.repo.problem and (written := facts.account_written_at):
        yield _check_commits(facts, facts.repo, written)
        yield _check_uncommitted(facts, facts.repo, written)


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
    """Commits with code that is newer than the page, other than the one that wrote the page."""
    evidence = GitFacts(facts)
    window = (f"-{_COMMITS_READ}", f"--since=@{int(written)} +0000")
    # A merge counts for itself, as the commits that it brings in may be older than the page.
    files = ("--name-only", "--no-renames", "--diff-merges=first-parent")
    log = evidence.git.run("log", *window, *files, "--format=%x00%h %at %p%n%s", "HEAD", "--")
    for entry in log.split("\0")[1:]:
        header, title, *names = entry.split("\n")
        sha, at, *parents = header.split()
        if evidence.page_name in names and int(at) <= written:
            return
        if evidence.page_name in names and (len(parents) > 1 or _rewrote(evidence, facts, sha)):
            continue
        code = (facts.project.root / name for name in names if name and not evidence.is_doc(name))
        if int(at) >= int(written) and any(_is_newer(path, facts, written) for path in code):
            yield sha, title


def _rewrote(evidence: GitFacts, facts: Facts, sha: str) -> bool:
    """Whether the commit changed the page's account, which a new limit or block does not."""
    before, after = (
        Page(facts.page.path, evidence.git.ask("show", f"{at}:{evidence.page_name}") or "")
        for at in (f"{sha}^", sha)
    )
    return before.account_revision != after.account_revision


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
    if os.path.lexists(path):
        return path.lstat().st_mtime > written
    # A deletion shows in its folder's time. So does saving the page, a moment after it is written.
    folder = next(parent for parent in path.parents if parent.exists())
    slack = 1 if folder == facts.page.path.parent else 0
    return folder.stat().st_mtime > written + slack
