"""`cockpit search`: the best records for a query, in one project or in all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint, write_bytes
from cockpit.base.progress import Progress, unwatched
from cockpit.base.text import clean, one_line
from cockpit.memory import queries, semantic
from cockpit.memory.embedding_model import NoModel
from cockpit.memory.filters import Filters
from cockpit.memory.fts_terms import query_terms
from cockpit.memory.hits import EXCERPT, Hit, as_hit
from cockpit.memory.index import Index, with_index
from cockpit.memory.rank import rank
from cockpit.memory.record import Record
from cockpit.memory.update_index import update
from cockpit.repo.project import Project, all_projects, find_project
from cockpit.sessions.find import list_sessions
from cockpit.sessions.model import Session
from cockpit.sessions.projects import owner_among

NO_GOOD_MATCH = "No good match: the results hold only some of these words."
QUERY_LIMIT = 20_000
EMBEDDED_PER_SEARCH = 1000
_LEAD_IN = 60
_MOST_RESULTS = 100_000
_JUDGED = 10
_GOOD_SHARE = 0.45  # of the query's weight
_CLOSE_IN_MEANING = 0.25

_Scored = list[tuple[float, Record]]


class Found(msgspec.Struct, frozen=True):
    results: list[Hit]
    notices: list[str]
    good_match: bool  # false if the results share only a lesser part of the query


class Query(msgspec.Struct, frozen=True):
    text: str = ""  # with none, the newest observations
    filters: Filters = Filters()
    limit: int = 10
    by_meaning: bool = True


def search(
    projects: Sequence[Project], query: Query, progress: Progress = unwatched, *, fresh: bool = True
) -> Found:
    """With `fresh`, each index is brought up to date first."""
    if len(query.text) > QUERY_LIMIT:
        raise Refused(f"The query is over {QUERY_LIMIT:,} characters. Give its telling part.")
    typed = one_line(clean(query.text))
    is_quoted = len(typed) > 2 and typed[0] == typed[-1] == '"'
    text, limit = typed[1:-1] if is_quoted else typed, min(query.limit, _MOST_RESULTS)
    query = msgspec.structs.replace(query, text=text, limit=limit)
    notices: list[str] = []
    matched: list[bool] = []
    # Listing each project's sessions by itself would read every client's folders again and again.
    sessions = _sessions_by_project(projects) if fresh and len(projects) > 1 else None

    def search_one(index: Index) -> list[tuple[float, Hit]]:
        if fresh:
            own = None if sessions is None else sessions.get(index.project.id, [])
            notices.extend(_catch_up(index, query, own))
        ranked, is_good = _ranked(index, query, notices) if query.text else _newest(index, query)
        matched.append(is_good)
        return [
            (score, as_hit(index.project, record, _excerpt(record, query.text)))
            for score, record in islice(_distinct(ranked), query.limit)
        ]

    found = [hit for project in projects for hit in with_index(project, search_one, progress)]
    best = sorted(found, key=lambda each: -each[0])[: query.limit]
    if best and not any(matched):
        notices.append(NO_GOOD_MATCH)
    return Found([hit for _, hit in best], list(dict.fromkeys(notices)), any(matched))


def every_project(first: Project) -> list[Project]:
    """Also those that only a client's transcripts tell of."""
    projects = {each.id: each for each in all_projects()}
    owner = owner_among(list(projects.values()))
    sessions = list_sessions(everything=True)
    for folder in {each.cwd for each in sessions if each.cwd and owner(each) is None}:
        with suppress(Refused):
            project = find_project(Path(folder))
            projects.setdefault(project.id, project)
    return [first, *(each for each in projects.values() if each.id != first.id)]


def _sessions_by_project(projects: Sequence[Project]) -> dict[str | None, list[Session]]:
    owner, grouped = owner_among(projects), defaultdict(list)
    for session in list_sessions(everything=True):
        grouped[owner(session)].append(session)
    return grouped


def _catch_up(index: Index, query: Query, sessions: list[Session] | None) -> Iterator[str]:
    yield from update(index, sessions)
    with suppress(NoModel):
        if query.by_meaning and query.text and semantic.embed_records(index, EMBEDDED_PER_SEARCH):
            yield "Older records are found by words only, until `cockpit reindex` has run."


def _ranked(index: Index, query: Query, notices: list[str]) -> tuple[_Scored, bool]:
    """The results, and whether one of the first is a good match."""
    terms = query_terms(query.text)
    by_words = queries.by_words(index, terms, query.filters)
    rows = {*by_words, *queries.holding(index, query.text, query.filters)}
    rows = rows or set(queries.scan_for(index, query.text, query.filters, everywhere=not terms))
    by_meaning = _by_meaning(index, query, notices) if terms and query.by_meaning else {}
    candidates = queries.candidates(index, rows | set(by_meaning), query.text)
    scores = rank(candidates, by_words, by_meaning)
    records = index.at_rows(scores)
    is_good = (
        any(each.as_typed for each in candidates)
        or max(by_meaning.values(), default=0) >= _CLOSE_IN_MEANING
        or _holds_most(index, list(islice(scores, _JUDGED)), terms)
    )
    return [(score, records[row]) for row, score in scores.items() if row in records], is_good


def _holds_most(index: Index, rows: list[int], terms: list[str]) -> bool:
    if not (rows and terms):
        return False
    weights = queries.weights(index, terms)
    held = queries.terms_held(index, rows, terms, Filters()).values()
    return any(queries.share(each, weights) >= _GOOD_SHARE for each in held)


def _by_meaning(index: Index, query: Query, notices: list[str]) -> dict[int, float]:
    try:
        return semantic.by_meaning(index, query.text, query.filters)
    except NoModel as problem:
        notices.extend(_once(str(problem)))
        return {}


def _once(notice: str) -> list[str]:
    marker = stores.NOTICES_GIVEN.path(fingerprint(notice))
    with suppress(OSError):
        if marker.exists():
            return []
        write_bytes(marker, notice.encode(), durable=False)
    return [notice]


def _newest(index: Index, query: Query) -> tuple[_Scored, bool]:
    filters = query.filters
    if filters == Filters():
        filters = Filters(kinds=("decision", "bugfix", "discovery", "change"))
    newest = queries.newest(index, filters, 2 * query.limit).values()
    return [(each.at, each) for each in newest], bool(newest)


def _distinct(ranked: _Scored) -> Iterator[tuple[float, Record]]:
    """What one session says twice is given once; what was said elsewhere too comes last."""
    sessions_by_text: dict[str | None, set[str | None]] = {}
    seen, quoted, repeats = set(), set(), []
    for score, record in ranked:
        # A session's snapshots repeat each other, and a fork repeats its parent's exchanges.
        text = record.session if record.kind == "snapshot" else record.text
        sessions = sessions_by_text.setdefault(text, set())
        if record.id in seen or (record.session in sessions and not record.is_observation):
            continue
        if sessions or record.id in quoted:
            repeats.append((0.0, record))
        else:
            yield score, record
        seen.add(record.id)
        if record.is_observation:
            quoted.add(record.exchange)
        sessions.add(record.session)
    yield from repeats


def _excerpt(record: Record, typed: str) -> str:
    """The record's opening, or else the part where the query first shows."""
    text = one_line(record.text)
    lowered = text.lower()
    wanted = [typed.lower(), *(term.split()[0] for term in query_terms(typed))]
    place = next((at for at in map(lowered.find, wanted) if at >= 0), 0)
    if len(text) <= EXCERPT or place + len(typed[:_LEAD_IN]) < EXCERPT - _LEAD_IN:
        return one_line(text, EXCERPT)
    start = max(text.rfind(" ", 0, place - _LEAD_IN) + 1, place - 2 * _LEAD_IN)
    return one_line(f"…{text[start:]}", EXCERPT)
