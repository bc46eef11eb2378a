"""Which page is to be linted, and against which repository."""

from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.folders import confined, is_inside
from cockpit.handoff.facts import Facts
from cockpit.handoff.store import read_page_at
from cockpit.repo.checkout import find_checkout
from cockpit.repo.project import Project, find_project


def open_page(project: Project, file: Path | None) -> Facts:
    """The project's page, or `file`, which is about the repository that holds it, if one does."""
    if file is None:
        return Facts(project)
    path = file.absolute().parent.resolve() / file.name
    if not is_inside(path, project.notes) and find_checkout(path.parent):
        project = find_project(path.parent)
        confined(path, project.root)
    if not (page := read_page_at(path)).exists:
        raise Refused(f"There is no file {file}. Check the path.")
    return Facts(project, page=page)
