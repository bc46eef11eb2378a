"""The index's queries. A user's text reaches SQL only as a bound value, and FTS5 only in quotes."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cockpit.memory.decisions import LONGEST_MESSAGE
from cockpit.memory.filters import Filters
from cockpit.memory.fts_terms import all_of, any_of, as_phrase
from cockpit.memory.index import Index, listed
from cockpit.memory.rank import CANDIDATES, Candidate
from cockpit.memory.record import ANSWERING, Record

MOST_READ = 25_000  # the rows that one query scores or scans, which keeps a long history quick
_AROUND = 3
_HANDFUL = 20
_YOUNG = 1000  # fewer records say too little of how common a word is
_LATEST = 30
_DAY = 86_400
_MENTIONS = 100
_OBJECTIONS_READ = 1000
_LONGEST_PATTERN = 200


def by_words(index: Index, terms: list[str], filters: Filters) -> dict[int, float]:
    """The BM25 scores of the rows that best match any of the terms."""
    if not terms:
        return {}
    scores: dict[int, float] = {}
    table = _table(filters)
    if len(terms) > 1 and _has_more(index, table, any_of(terms), MOST_READ):
        # Only the latest matches are scored below, so look further back for the telling ones.
        if rare := [term for term in terms if is_rare(index, term)]:
            scores |= _best(index, table, any_of(rare), filters)
        scores |= _best(index, table, all_of(terms), filters)
    return scores | _best(index, table, any_of(terms), filters)


def holding(index: Index, text: str, filters: Filters) -> list[int]:
    """The rows that hold `text` as typed from the start of a word, but for letter case."""
    condition, values = filters.as_sql()
    query = f"""SELECT row FROM words CROSS JOIN records ON row = words.rowid
        WHERE words MATCH ? AND {condition} AND instr(lower(records.text), lower(?))
        ORDER BY words.rowid DESC LIMIT {CANDIDATES}"""
    return [row for (row,) in index.db.execute(query, [as_phrase(text), *values, text])]


def scan_for(index: Index, text: str, filters: Filters, *, everywhere: bool) -> list[int]:
    """The same for punctuation or the middle of a word, which no index finds."""
    condition, values = filters.as_sql()
    if not everywhere:
        condition += f" AND row > (SELECT max(row) FROM records) - {MOST_READ}"
    pattern = re.sub(r"([%_!])", r"!\1", text[:_LONGEST_PATTERN])
    query = f"""SELECT row FROM records WHERE {condition} AND text LIKE ? ESCAPE '!'
        ORDER BY row DESC LIMIT {CANDIDATES}"""
    return [row for (row,) in index.db.execute(query, [*values, f"%{pattern}%"])]


def candidates(index: Index, rows: Iterable[int], typed: str) -> list[Candidate]:
    """Newest first."""
    query = f"""SELECT row, source, position, length(text), instr(text, '?') > 0,
        instr(lower(text), lower(?)) > 0 FROM records WHERE row IN ({listed(rows)})
        ORDER BY at DESC"""
    return [Candidate(*each) for each in index.db.execute(query, [typed])]


def newest(index: Index, filters: Filters, limit: int) -> dict[int, Record]:
    condition, values = filters.as_sql()
    return index.select(f"{condition} ORDER BY at DESC, row DESC LIMIT ?", [*values, limit])


def count_observations(index: Index, at_most: int) -> int:
    query = "SELECT count(*) FROM (SELECT 1 FROM observed_words LIMIT ?)"
    return int(index.db.execute(query, [at_most]).fetchone()[0])


def standing(index: Index) -> list[int]:
    """The rows of the user's rules and of what was noted on purpose, newest first."""
    query = f"SELECT row FROM records WHERE delivery = 'always' ORDER BY at DESC LIMIT {_LATEST}"
    return [row for (row,) in index.db.execute(query)]


def naming_files(index: Index, paths: list[str]) -> dict[int, Record]:
    """The latest fixes, decisions and discoveries that name one of these files, newest first."""
    if not paths:
        return {}
    named = "SELECT rowid FROM observed_words WHERE observed_words MATCH ?"
    condition = f"""row IN ({named}) AND files != '' AND kind NOT IN ('code', 'change')
        ORDER BY at DESC LIMIT {_LATEST}"""
    return index.select(condition, [any_of(paths)])


def sessions_naming(index: Index, path: str) -> int:
    """How many sessions the latest mentions of a file come from."""
    latest = f"SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT {_MENTIONS}"
    query = f"""SELECT count(DISTINCT source) FROM records
        WHERE row IN ({latest}) AND position IS NOT NULL AND instr(files, ?)"""
    return int(index.db.execute(query, [any_of([path]), f"/{path}/"]).fetchone()[0])


def of_sessions(index: Index, sessions: Sequence[str]) -> list[int]:
    """The rows of these sessions' latest fixes, decisions and discoveries, newest first."""
    query = f"""SELECT row FROM records WHERE delivery IS NOT NULL AND kind != 'change'
        AND session IN (SELECT value FROM json_each(?)) ORDER BY at DESC LIMIT {_LATEST}"""
    return [row for (row,) in index.db.execute(query, [json.dumps(list(sessions))])]


def later_words(index: Index, decision: Record) -> list[str]:
    """The decisions and the user's objections that came after this one, less its own message."""
    # A logged decision has only its day, so one of the same day counts as later.
    query = f"""SELECT substr(text, 1, {LONGEST_MESSAGE}) FROM records
        WHERE overrules AND at > ?1 - {_DAY} AND (at > ?1 OR id LIKE 'd-%') AND id NOT IN (?2, ?3)
        ORDER BY at DESC LIMIT {_OBJECTIONS_READ}"""
    found = index.db.execute(query, [decision.at, decision.id, decision.message])
    return [text.partition(f"\n\n{ANSWERING}")[0] for (text,) in found]


def sizes(index: Index, rows: Iterable[int]) -> dict[int, tuple[int, bool]]:
    """The tokens of each row that may be delivered, and whether they are an estimate."""
    query = f"""SELECT row, tokens, estimated FROM records
        WHERE row IN ({listed(rows)}) AND delivery IS NOT NULL"""
    return {row: (tokens, bool(estimated)) for row, tokens, estimated in index.db.execute(query)}


def find(index: Index, record_id: str) -> tuple[int, Record] | None:
    return next(iter(index.select("id = ? LIMIT 1", [record_id]).items()), None)


def around(index: Index, row: int) -> list[Record]:
    """An exchange among those before and after it."""
    condition = f"""row IN (SELECT near.row FROM records AS near JOIN records AS it USING (source)
        WHERE it.row = ? AND near.position BETWEEN it.position - {_AROUND}
        AND it.position + {_AROUND}) ORDER BY position"""
    return list(index.select(condition, [row]).values())


def said_at(index: Index, message: Record) -> dict[int, Record]:
    """An exchange by its id, or the exchange that is the same message as one from `said/`."""
    if found := find(index, message.id):
        return dict([found])
    condition = "kind = 'exchange' AND at = ? AND session = ?"
    at_that_time = index.select(condition, [message.at, message.session])
    opening = message.text[:_LONGEST_PATTERN].partition("\n")[0]
    return {
        row: it for row, it in at_that_time.items() if it.speaker == "user" and opening in it.text
    }


def turn_start(index: Index, row: int) -> float:
    """The time of the request that came last before this exchange."""
    condition = """row IN (SELECT earlier.row FROM records AS earlier JOIN records AS it
        USING (source) WHERE it.row = ? AND earlier.position < it.position)"""
    earlier = index.select(condition, [row]).values()
    return max((each.at for each in earlier if each.speaker in ("user", "script")), default=0)


def pieces_of(index: Index, exchange: Record) -> dict[int, Record]:
    """The whole message of which an exchange is a piece."""
    condition = "source IN (SELECT source FROM records WHERE id = ?) AND at = ?"
    at_that_time = index.select(condition, [exchange.id, exchange.at])
    return {row: each for row, each in at_that_time.items() if each.message == exchange.message}


class Weight(NamedTuple):
    """How much a term tells, from how few records hold it."""

    value: float
    is_rare: bool


def weights(index: Index, terms: list[str]) -> dict[str, Weight]:
    records = _count_records(index)
    rare = max(_HANDFUL, records // 100)
    # Counting stops early, since all common terms weigh about the same.
    query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    counts = {it: index.db.execute(query, [any_of([it]), 4 * rare]).fetchone()[0] for it in terms}
    return {
        term: Weight(math.log(1 + max(records, _YOUNG) / max(count, 1)), count <= rare)
        for term, count in counts.items()
    }


def share(held: list[str], weights: dict[str, Weight]) -> float:
    """The part of a query's weight that is in the terms `held`."""
    return sum(weights[term].value for term in held) / sum(it.value for it in weights.values())


def terms_held(
    index: Index, rows: list[int], terms: list[str], filters: Filters
) -> dict[int, list[str]]:
    """The terms that each row holds, in any form of each word."""
    held: dict[int, list[str]] = {row: [] for row in rows}
    table = _table(filters)
    query = f"SELECT rowid FROM {table} WHERE {table} MATCH ? AND rowid IN ({listed(rows)})"
    for term in terms if rows else ():
        for (row,) in index.db.execute(query, [any_of([term])]):
            held[row].append(term)
    return held


def is_rare(index: Index, term: str) -> bool:
    """Whether at most one record in a hundred holds it, or in a young index a handful."""
    most = max(_HANDFUL, _count_records(index) // 100)
    return not _has_more(index, "words", any_of([term]), most)


def _table(filters: Filters) -> str:
    return "observed_words" if filters.only_observations else "words"


def _count_records(index: Index) -> int:
    return int(index.db.execute("SELECT ifnull(max(row), 0) FROM records").fetchone()[0])


def _has_more(index: Index, table: str, expression: str, rows: int) -> bool:
    query = f"SELECT 1 FROM {table} WHERE {table} MATCH ? LIMIT 1 OFFSET ?"
    return index.db.execute(query, [expression, rows]).fetchone() is not None


def _best(index: Index, table: str, expression: str, filters: Filters) -> dict[int, float]:
    condition, values = filters.as_sql()
    joined = "" if filters == Filters() else f"CROSS JOIN records ON row = {table}.rowid"
    latest = f"""SELECT {table}.rowid, -bm25({table}) FROM {table} {joined}
        WHERE {table} MATCH ? AND {condition} ORDER BY {table}.rowid DESC LIMIT {MOST_READ}"""
    query = f"SELECT * FROM ({latest}) ORDER BY 2 DESC, 1 DESC LIMIT {CANDIDATES}"
    return dict(index.db.execute(query, [expression, *values]))
