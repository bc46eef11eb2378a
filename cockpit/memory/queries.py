"""Asking the index. A user's text reaches SQL only as a bound value, and FTS5 only in quotes."""

import re
from collections.abc import Iterable

from cockpit.memory.filters import Filters
from cockpit.memory.fts_terms import all_of, any_of, as_phrase
from cockpit.memory.index import Index, listed
from cockpit.memory.rank import CANDIDATES, Candidate
from cockpit.memory.record import Record

MOST_READ = 25_000  # the rows that one query scores or scans, which keeps a long history quick
_AROUND = 3
_HANDFUL = 20
_LATEST = 100
_LONGEST_PATTERN = 200


def by_words(index: Index, terms: list[str], filters: Filters) -> dict[int, float]:
    """The BM25 scores of the rows that best match any of the terms."""
    if not terms:
        return {}
    scores: dict[int, float] = {}
    table = "observed_words" if filters.only_observations else "words"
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


def latest_observations(index: Index) -> list[int]:
    query = f"""SELECT row FROM records WHERE tokens IS NOT NULL AND kind != 'code'
        ORDER BY at DESC LIMIT {_LATEST}"""
    return [row for (row,) in index.db.execute(query)]


def sizes(index: Index, rows: Iterable[int]) -> dict[int, tuple[int, bool]]:
    """The tokens of each observation's line, and whether they are an estimate."""
    query = f"SELECT row, tokens, estimated FROM records WHERE row IN ({listed(rows)})"
    return {row: (tokens, bool(estimated)) for row, tokens, estimated in index.db.execute(query)}


def find(index: Index, record_id: str) -> tuple[int, Record] | None:
    return next(iter(index.select("id = ? LIMIT 1", [record_id]).items()), None)


def around(index: Index, row: int) -> list[Record]:
    """An exchange among those before and after it."""
    condition = f"""row IN (SELECT near.row FROM records AS near JOIN records AS it USING (source)
        WHERE it.row = ? AND near.position BETWEEN it.position - {_AROUND}
        AND it.position + {_AROUND}) ORDER BY position"""
    return list(index.select(condition, [row]).values())


def pieces_of(index: Index, exchange: Record) -> dict[int, Record]:
    """The whole message of which an exchange is a piece."""
    condition = "source IN (SELECT source FROM records WHERE id = ?) AND at = ?"
    at_that_time = index.select(condition, [exchange.id, exchange.at])
    return {row: each for row, each in at_that_time.items() if each.message == exchange.message}


def shared_terms(index: Index, row: int, terms: list[str]) -> list[str]:
    """Those that the row holds, in any form of each word."""
    query = "SELECT 1 FROM words WHERE words MATCH ? AND rowid = ?"
    return [term for term in terms if index.db.execute(query, [any_of([term]), row]).fetchone()]


def is_rare(index: Index, term: str) -> bool:
    """Whether at most one record in a hundred holds it, or in a young index a handful."""
    [records] = index.db.execute("SELECT ifnull(max(row), 0) FROM records").fetchone()
    return not _has_more(index, "words", any_of([term]), max(_HANDFUL, records // 100))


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
