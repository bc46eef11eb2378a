"""Text and queries as full-text terms, so that code, punctuation and CJK are found as typed."""

import re
import time
from itertools import filterfalse, pairwise
from unicodedata import normalize

from cockpit.prose.words import STOP_WORDS, UNSPACED

MOST_TERMS = 32

_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_CAMEL_CASE = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_CONTRACTION = re.compile(r"['’](?:s|t|d|m|ll|re|ve)\b", re.IGNORECASE)
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)


def indexed_words(text: str, at: float) -> str:
    """The text, the parts of its camelCase names, and its date for queries that name a month."""
    names = dict.fromkeys(filter(_CAMEL_CASE.search, filterfalse(str.islower, text.split())))
    day = time.localtime(at)
    dates = _dates(_MONTHS[day.tm_mon - 1], [str(day.tm_mday), str(day.tm_year)])
    return _spaced(" ".join([text, *(_HUMP.sub(" ", name) for name in names), *dates]))


def query_terms(query: str) -> list[str]:
    """Words and phrases, any of which makes a match. `PAY-358` is one phrase, `pay 358`."""
    pieces = _CONTRACTION.sub("", normalize("NFC", query)).split()
    terms = list(dict.fromkeys(term for piece in pieces for term in _terms(piece) if term))
    terms = ([term for term in terms if term not in STOP_WORDS] or terms)[:MOST_TERMS]
    numbers = [term for term in terms if term.isdecimal()]
    months = [month for month in _MONTHS if month.lower() in terms and month in query]
    return terms + [term for month in months for term in _dates(month, numbers)]


def query_phrases(query: str, terms: list[str]) -> list[str]:
    """The terms of several words, such as names and paths, and the pairs that stand together."""
    words = _WORD.findall(normalize("NFC", query).lower())
    pairs = (" ".join(pair) for pair in pairwise(words) if set(pair).issubset(terms))
    return list(dict.fromkeys([*(term for term in terms if " " in term), *pairs]))[: 2 * MOST_TERMS]


def any_of(terms: list[str]) -> str:
    """An FTS5 expression, as the next two give."""
    return " OR ".join(map(_quoted, terms))


def all_of(terms: list[str]) -> str:
    return " AND ".join(map(_quoted, terms))


def as_phrase(query: str) -> str:
    """The query's first words in order. The last may go on, unless it is short."""
    opening = " ".join(_spaced(query).split()[:MOST_TERMS])
    return _quoted(opening) + ("*" if re.search(r"[^\W_]{4}$", opening) else "")


def _quoted(term: str) -> str:
    """So that `NOT`, `*` and `a:b` are not read as FTS5's syntax."""
    return '"{}"'.format(term.replace('"', " "))


def _dates(month: str, numbers: list[str]) -> list[str]:
    """Words that no text holds, such as `inMay`, `inMay8` and `inMay2026`."""
    return [f"in{month}{number}" for number in ("", *numbers)]


def _terms(piece: str) -> list[str]:
    if piece.isascii():
        return _spellings(piece)
    terms = []
    for index, run in enumerate(re.split(f"([{UNSPACED}]+)", piece)):
        pairs = [" ".join(pair) for pair in pairwise(run)]
        terms += (pairs or [run]) if index % 2 else _spellings(run)
    return terms


def _spellings(piece: str) -> list[str]:
    """As typed, split at its humps, and for a path also the file's name alone."""
    name = piece.rpartition("/")[2]
    spellings = [piece, _HUMP.sub(" ", piece), name if "." in name.strip(".") else ""]
    return [" ".join(_WORD.findall(each)).lower() for each in spellings]


def _spaced(text: str) -> str:
    """Each unspaced letter is indexed as a word, and a query asks for pairs of them."""
    return text if text.isascii() else re.sub(f"([{UNSPACED}])", r" \1 ", text)
