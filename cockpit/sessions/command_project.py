"""The project that a command acts on, when an agent's shell has wandered into a nested one."""

from pathlib import Path

from cockpit.clients import registry
from cockpit.repo.checkout import find_checkout
from cockpit.repo.project import Project, find_project


def project_of_command(folder: Path) -> Project:
    """That of `folder`, unless an agent went there from a project around it, as into a submodule.

    The agent's digests come from where its session began, so what it writes must go there.
    """
    here = find_project(folder)
    is_nested = find_checkout(here.main_root.parent) if here.checkout else not here.notes.exists()
    if not (is_nested and here.settings.enabled and (began := _where_the_session_began())):
        return here
    outer = find_project(began)
    is_around = outer.root in here.root.parents and Path.home().resolve() != outer.root
    is_container = here.checkout and not outer.checkout
    return outer if is_around and not is_container and outer.id != here.id else here


def _where_the_session_began() -> Path | None:
    for client in registry.NAMES:
        if session_id := registry.home(client).own_session():
            from cockpit.sessions.find import session_at  # slow, and most commands read no session

            cwd = session_at(client, session_id, None).cwd
            return Path(cwd) if cwd else None
    return None
