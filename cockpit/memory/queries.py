"""Asking the index. A user's text reaches SQL only as a bound value, and FTS5 only in quotes."""

from collections.abc import Iterable

from cockpit.memory.filters import Filters
from cockpit.memory.index import Index, listed
from cockpit.memory.ranking import CANDIDATES, Candidate
from cockpit.memory.record import Record
from cockpit.memory.words import any_of, as_phrase

_AROUND = 3
_HANDFUL = 20
_LATEST = 100


def by_words(index: Index, terms: list[str], filters: Filters) -> dict[int, float]:
    """The BM25 scores of the rows that best match any of the terms, best first."""
    if not terms:
        return {}
    table = "observed_words" if filters.only_observations else "words"
    condition, values = filters.as_sql()
    joined = "" if filters == Filters() else f"CROSS JOIN records ON row = {table}.rowid"
    query = f"""SELECT {table}.rowid, -bm25({table}) FROM {table} {joined}
        WHERE {table} MATCH ? AND {condition} ORDER BY 2 DESC, 1 DESC LIMIT {CANDIDATES}"""
    return dict(index.db.execute(query, [any_of(terms), *values]))


def holding(index: Index, text: str, filters: Filters) -> list[int]:
    """The rows that hold `text` as typed and in whole words, but for letter case."""
    condition, values = filters.as_sql()
    query = f"""SELECT row FROM words CROSS JOIN records ON row = words.rowid
        WHERE words MATCH ? AND {condition} AND instr(lower(records.text), lower(?))
        ORDER BY words.rowid DESC LIMIT {CANDIDATES}"""
    return [row for (row,) in index.db.execute(query, [as_phrase(text), *values, text])]


def holding_anywhere(index: Index, text: str, filters: Filters) -> list[int]:
    """The same for punctuation or a part of a word, which takes reading the records."""
    condition, values = filters.as_sql()
    query = f"""SELECT row FROM records WHERE {condition} AND instr(lower(text), lower(?))
        ORDER BY row DESC LIMIT {CANDIDATES}"""
    return [row for (row,) in index.db.execute(query, [*values, text])]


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


def pieces_of(index: Index, exchange: Record) -> list[Record]:
    """The whole message of which an exchange is a piece."""
    condition = "source IN (SELECT source FROM records WHERE id = ?) AND at = ?"
    at_that_time = index.select(condition, [exchange.id, exchange.at]).values()
    return [each for each in at_that_time if each.message == exchange.message]


def shared_terms(index: Index, row: int, terms: list[str]) -> list[str]:
    """Those that the row holds, in any form of each word."""
    query = "SELECT 1 FROM words WHERE words MATCH ? AND rowid = ?"
    return [term for term in terms if index.db.execute(query, [any_of([term]), row]).fetchone()]


def is_rare(index: Index, term: str) -> bool:
    """Whether at most one record in a hundred holds it, or in a young index a handful."""
    query = """SELECT count(*) <= max(?, (SELECT count(*) FROM records) / 100)
        FROM words WHERE words MATCH ?"""
    return bool(index.db.execute(query, [_HANDFUL, any_of([term])]).fetchone()[0])
