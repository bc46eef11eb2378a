"""Memories for a session that did not ask for them. Hooks call this, so it starts light."""

from collections.abc import Sequence

from cockpit.base import records, stores
from cockpit.base.files import fingerprint
from cockpit.memory.record import FOLDER, Memory
from cockpit.repo.project import Project


def memories(project: Project, goal: str = "", files: Sequence[str] = ()) -> list[Memory]:
    """The observations most worth reading for this goal and these files, best first."""
    if not (project.notes / FOLDER).is_dir():
        return []
    from cockpit.memory import relevance

    return relevance.read_briefly(project, lambda index: relevance.best_for(index, goal, files))


def header(shown: Sequence[Memory]) -> str:
    """Such as `26 obs (1,900t read) | 190,341t work | 99% savings`."""
    read = sum(each.tokens for each in shown)
    work = sum(each.record.work for each in shown)
    about = "~" if any(each.estimated for each in shown) else ""
    savings = 100 * (work - read) // work if work > read else 0
    return f"{len(shown)} obs ({about}{read:,}t read) | {work:,}t work | {savings}% savings"


def recall_for_prompt(project: Project, prompt: str, session_id: str) -> str | None:
    """An earlier session's fix that closely matches the prompt, once a session."""
    if not project.settings.recall_on_prompt:
        return None
    from cockpit.memory import relevance

    log = stores.RECALLED.path(project.id, fingerprint(session_id))
    for fix in relevance.read_briefly(project, lambda index: relevance.close_fix(index, prompt)):
        if fix.record.session != session_id and fix.record.id not in records.read_log(log, str):
            records.append(log, fix.record.id)
            more = f"`cockpit recall {fix.record.id}` gives the detail."
            return f"An earlier fix looks related. {more}\n{fix.line}"
    return None
