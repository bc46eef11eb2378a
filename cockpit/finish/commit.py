"""Committing the page and the decision log, and nothing else."""

from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.redact import find_secrets
from cockpit.handoff.page.file import read_page_at
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import in_repository, own_files, refuse_conflict
from cockpit.repo.git import Git
from cockpit.repo.project import Project

COMMIT_TITLE = "Update the handoff"


def files_to_commit(project: Project, page: Page) -> list[Path]:
    if not in_repository(project, page):
        return []
    git = Git(project.root)
    return [
        path.relative_to(project.root)
        for path in own_files(project, page)
        if git.ask("status", "--porcelain", "--untracked-files=all", "--", f":(literal){path}")
    ]


def commit_files(project: Project, files: list[Path]) -> str:
    """Commit these files alone, whatever else is staged. Returns the commit's short hash."""
    for path in files:
        _check_fit_to_commit(project, path)
    git, paths = Git(project.root), [f":(literal){path}" for path in files]
    git.change("add", "--", *paths)
    git.change("commit", "--only", "-m", COMMIT_TITLE, "--", *paths)
    return git.run("rev-parse", "--short", "HEAD")


def _check_fit_to_commit(project: Project, path: Path) -> None:
    """Refuses a merge conflict, and a secret on a line that the last commit lacks."""
    page = read_page_at(project.root / path)
    refuse_conflict(page)
    committed = set((Git(project.root).ask("show", f"HEAD:{path}") or "").splitlines())
    for secret in find_secrets(page.text):
        first, last = (page.text.count("\n", 0, at) for at in (secret.start, secret.end))
        if not committed.issuperset(page.lines[first : last + 1]):
            raise Refused(
                f"Saved, but not committed: {path}, line {first + 1}, looks like a secret "
                f"({secret.kind}). Take it out, or commit the file yourself."
            )
