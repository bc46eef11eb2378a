"""Memories for a session that did not ask for them. Hooks call this, so it imports late."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.base import records, stores
from cockpit.base.files import fingerprint
from cockpit.base.text import one_line
from cockpit.memory.record import FOLDER, Memory
from cockpit.repo.git import Git
from cockpit.repo.project import Project
from cockpit.said.store import struck_messages

if TYPE_CHECKING:
    from cockpit.memory.index import Index

_FRAME = 160  # characters for the header, and the line that says where more are
_TRUNKS = ("main", "master", "trunk", "develop")
_FIRST_PROMPT = "first prompt"  # in a session's log, among the ids of what it was given
_FEWEST_TERMS = 2  # a greeting is not yet the first request
_MATCHES = "Memories that match this request, perhaps out of date. `cockpit recall ID` has more."


def memories(
    project: Project,
    goal: str = "",
    files: Sequence[str] = (),
    *,
    thread_sessions: Sequence[str] = (),
    session_id: str | None = None,
) -> list[Memory]:
    """For a digest: what matches the goal, rules and notes, then the thread's and the files'."""
    if not _has_memories(project):
        return []
    from cockpit.memory import queries, relevance

    def choose(index: "Index") -> list[Memory]:
        rows = [
            *relevance.on_topic(index, goal),
            *queries.standing(index),
            *queries.of_sessions(index, thread_sessions),
            # A shared file is a weak sign, for when nothing is known of the task.
            *([] if goal else relevance.about_files(index, [*files, *_branch_files(project)])),
        ]
        return _fitting(project, relevance.as_memories(index, rows))

    chosen = relevance.read_briefly(project, choose)
    if session_id:
        _note_given(project, session_id, [each.record.id for each in chosen])
    return chosen


def header(shown: Sequence[Memory]) -> str:
    """Such as `6 obs (310t read) | 190,341t work | 99% savings`."""
    read = sum(each.tokens for each in shown)
    work = sum(each.record.work for each in shown)
    about = "~" if any(each.estimated for each in shown) else ""
    savings = 100 * (work - read) // work if work > read else 0
    return f"{len(shown)} obs ({about}{read:,}t read) | {work:,}t work | {savings}% savings"


def recall_for_prompt(project: Project, prompt: str, session_id: str) -> str:
    """Other sessions' memories that match a session's first request. None is given twice."""
    given = records.read_log(_given_log(project, session_id), str)
    if _FIRST_PROMPT in given and not project.settings.recall_on_prompt:
        return ""
    if len(prompt.split()) < _FEWEST_TERMS and prompt.isascii():
        return ""
    chosen = _matches(project, prompt, session_id, given) if _has_memories(project) else []
    news = [_FIRST_PROMPT, *(each.record.id for each in chosen)]
    _note_given(project, session_id, [each for each in news if each not in given])
    return "\n".join([_MATCHES, *(each.line for each in chosen)]) if chosen else ""


def _matches(project: Project, prompt: str, session_id: str, given: list[str]) -> list[Memory]:
    from cockpit.memory import relevance

    def choose(index: "Index") -> list[Memory]:
        found = relevance.as_memories(index, relevance.on_topic(index, prompt))
        new = (it for it in found if it.record.session != session_id and it.record.id not in given)
        return _fitting(project, new)

    return relevance.read_briefly(project, choose)


def _fitting(project: Project, found: Iterable[Memory]) -> list[Memory]:
    """As many as the setting has room for. One that does not fit is left out, never cut."""
    room, chosen = project.settings.memory_characters - _FRAME, []
    struck = [one_line(each.text) for each in struck_messages(project) if each.text]
    for memory in found:
        if len(memory.line) < room and not _quotes_any(memory, struck):
            chosen.append(memory)
            room -= len(memory.line) + 1
    return chosen


def _quotes_any(memory: Memory, messages: list[str]) -> bool:
    """Whether it was drawn from one of these. Its own label, up to a colon, is not counted."""
    quoted = one_line(memory.record.statement).partition(": ")[2]
    return bool(quoted) and any(
        quoted in each or quoted.startswith(f"{each} (") for each in messages
    )


def _branch_files(project: Project) -> list[str]:
    """The files of the latest commits that only this branch has."""
    if not project.checkout or project.checkout.branch in _TRUNKS:
        return []
    commits = ("-20", "--ignore-missing", "HEAD", "--not", "origin/HEAD", *_TRUNKS, "--")
    names = Git(project.root).ask("log", "-z", "--format=", "--name-only", *commits) or ""
    return list(dict.fromkeys(filter(None, names.split("\0"))))


def _has_memories(project: Project) -> bool:
    return project.settings.memory_characters > 0 and (project.notes / FOLDER).is_dir()


def _note_given(project: Project, session_id: str, ids: list[str]) -> None:
    try:
        records.append(_given_log(project, session_id), *ids)
    except OSError:
        return  # at worst a memory comes twice


def _given_log(project: Project, session_id: str) -> Path:
    return stores.RECALLED.path(project.id, fingerprint(session_id))
