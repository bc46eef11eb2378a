"""Memories for a session that did not ask for them. Hooks call this: it loads no model."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

import msgspec

from cockpit.base import records
from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint, write_bytes
from cockpit.base.progress import Cancelled, Progress
from cockpit.memory import queries
from cockpit.memory.filters import Filters
from cockpit.memory.freshness import changes, describe
from cockpit.memory.index import Index, listed, with_index
from cockpit.memory.meaning import affinities
from cockpit.memory.notes import index_observations
from cockpit.memory.observations import Observations
from cockpit.memory.record import Record
from cockpit.memory.words import query_terms
from cockpit.repo.project import Project

Item = TypeVar("Item")

MOST_MEMORIES = 30
_MOST_OF_A_KIND = {"code": 4, "change": 6}
_WORTH = {"bugfix": 1.0, "decision": 1.0, "discovery": 0.9, "change": 0.6, "code": 0.5}
_RECENCY, _HALF_LIFE = 0.6, 10  # the half-life counts newer observations, so a holiday ages none
_SHARES_A_FILE = 0.5
_MOST_FILES = 12
_CATCHING_UP = 0.15  # seconds for notes that changed since the last capture
_LOOKING_BACK = 0.2  # seconds for transcripts, once in a project's life
_FEWEST_SHARED_TERMS = 3
_FEWEST_RARE_TERMS = 2  # or "commit this and open a pull request" would match some old fix
_PROMPT_READ = 4000


class Memory(msgspec.Struct, frozen=True):
    line: str
    tokens: int  # of the line, before any remark that a file has changed
    estimated: bool
    work: int


def memories(project: Project, goal: str = "", files: Sequence[str] = ()) -> list[Memory]:
    """The observations most worth reading for this goal and these files, best first."""

    def choose(index: Index) -> list[Memory]:
        scores = _scores(index, goal[:_PROMPT_READ], files[-_MOST_FILES:], project)
        found = index.at_rows(scores)
        taken: Counter[str] = Counter()
        rows = []
        for row in sorted(found, key=lambda row: -scores[row] * _WORTH[found[row].kind]):
            kind = found[row].kind
            taken[kind] += 1
            if taken[kind] <= _MOST_OF_A_KIND.get(kind, MOST_MEMORIES):
                rows.append(row)
        del rows[MOST_MEMORIES:]
        query = f"SELECT row, tokens, estimated FROM records WHERE row IN ({listed(rows)})"
        sizes = {row: (tokens, bool(guess)) for row, tokens, guess in index.db.execute(query)}
        return [
            Memory(_line(project, found[row]), *sizes[row], found[row].work)
            for row in rows
            if row in sizes
        ]

    _look_back_once(project)
    return _briefly(project, choose)


def header(shown: Sequence[Memory]) -> str:
    """Such as `26 obs (1,900t read) | 190,341t work | 99% savings`."""
    read, work = sum(each.tokens for each in shown), sum(each.work for each in shown)
    about = "~" if any(each.estimated for each in shown) else ""
    savings = 100 * (work - read) // work if work > read else 0
    return f"{len(shown)} obs ({about}{read:,}t read) | {work:,}t work | {savings}% savings"


def recall_for_prompt(project: Project, prompt: str, session_id: str) -> str | None:
    """An earlier session's fix that holds at least half of the prompt's words, once a session."""
    terms = query_terms(prompt[:_PROMPT_READ])
    if not project.settings.recall_on_prompt or len(terms) < _FEWEST_SHARED_TERMS:
        return None
    needed = max(_FEWEST_SHARED_TERMS, len(terms) / 2)
    log = project.state / "recalled" / f"{fingerprint(session_id)}.jsonl"

    def closest(index: Index) -> list[Record]:
        for row in list(queries.by_words(index, terms, Filters(kinds=("bugfix",))))[:1]:
            shared = queries.shared_terms(index, row, terms)
            rare = (term for term in shared if queries.is_rare(index, term))
            if len(shared) >= needed and len(list(rare)) >= _FEWEST_RARE_TERMS:
                return list(index.at_rows([row]).values())
        return []

    for fix in _briefly(project, closest):
        if fix.session != session_id and fix.id not in records.read_log(log, str):
            records.append(log, fix.id)
            more = f"`cockpit recall {fix.id}` gives the detail."
            return f"An earlier fix looks related. {more}\n{_line(project, fix)}"
    return None


def _look_back_once(project: Project) -> None:
    """So that a project's very first digest knows the latest sessions from before the hooks."""
    marker = project.cache / "looked-back"
    with suppress(Cancelled, Refused, OSError):
        if not marker.exists():
            from cockpit.memory.indexing import start_on_history

            write_bytes(marker, b"", durable=False)
            work = partial(start_on_history, project=project)
            with_index(project, work, _cancel_after(_LOOKING_BACK))


def _briefly(project: Project, read: Callable[[Index], list[Item]]) -> list[Item]:
    """Read the index as it is, if it cannot be made current in a moment."""

    def work(index: Index) -> list[Item]:
        with suppress(Cancelled):
            index_observations(index, project)
        return read(index)

    with suppress(Cancelled, Refused, OSError):
        if Observations(project).folder.is_dir():
            return with_index(project, work, _cancel_after(_CATCHING_UP))
    return []


def _cancel_after(seconds: float) -> Progress:
    """The time runs from the first report."""
    deadline: float | None = None

    def report(doing: str, done: int, total: int) -> None:
        nonlocal deadline
        deadline = deadline or time.monotonic() + seconds
        if time.monotonic() > deadline:
            raise Cancelled

    return report


def _scores(index: Index, goal: str, files: Sequence[str], project: Project) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    query = """SELECT row FROM records WHERE tokens IS NOT NULL AND kind != 'code'
        ORDER BY at DESC LIMIT 100"""
    for newer, (row,) in enumerate(index.db.execute(query)):
        scores[row] += _RECENCY * 0.5 ** (newer / _HALF_LIFE)
    by_words = queries.by_words(index, query_terms(goal), Filters(only_observations=True))
    for relevance in (by_words, affinities(index, goal)):
        best = max(relevance.values(), default=0) or 1
        for row, score in relevance.items():
            scores[row] += score / best
    paths = [f"/{path.removeprefix(f'{project.root}/')}/" for path in files]
    shares = " OR ".join(["FALSE", *["instr(files, ?)"] * len(paths)])
    query = f"SELECT row FROM records WHERE tokens IS NOT NULL AND ({shares}) ORDER BY at DESC"
    for (row,) in index.db.execute(query, paths).fetchmany(100):
        scores[row] += _SHARES_A_FILE
    return scores


def _line(project: Project, record: Record) -> str:
    remark = describe(changes(project.root, record))
    return f"{record.line} [{remark}]" if remark else record.line
