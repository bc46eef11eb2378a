"""Choosing the observations that are on topic, within a hook's time and with no model.

A wrong memory is worse than none, so nothing is chosen for being recent or for being the best of
a poor lot.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from cockpit.base.errors import Refused
from cockpit.base.progress import Cancelled
from cockpit.base.system.path_names import name_within
from cockpit.memory import queries
from cockpit.memory.decisions import PLAN, is_overruled
from cockpit.memory.filters import Filters
from cockpit.memory.freshness import changes, describe
from cockpit.memory.fts_terms import indexed_words, query_phrases, query_terms
from cockpit.memory.index import Index, cancel_after, with_index
from cockpit.memory.index_notes import index_decisions, index_observations
from cockpit.memory.record import FAILED, Memory, Record
from cockpit.memory.semantic import affinities
from cockpit.prose.similar import key_words
from cockpit.repo.project import Project
from cockpit.said.store import read_said, struck_ids

_CHARACTERS_READ = 4000
_CATCHING_UP = 0.15  # seconds for notes that changed since the last capture
_CANDIDATES = 20
_MOST_FILES = 40
_CLOSE_IN_MEANING = 0.35  # above the similarity of unrelated texts
_OBSERVATIONS = Filters(only_observations=True)

# Chosen on public sessions; see docs/performance.md. A match holds rare terms of the
# request, or "commit this and open a pull request" would bring up some old fix. The more of them
# it holds, the smaller the share of the request's weight that it needs.
SHARE_BY_RARE_TERMS = {2: 0.45, 3: 0.2}
SHARE_AMONG_FEW = {1: 0.9, 2: 0.28, 3: 0.2}  # among few observations, little matches by chance
FEW_OBSERVATIONS = 20
NEAR_THE_BEST = 0.7
FEW_SESSIONS = 2
MOST_MATCHES = 3


def read_briefly(project: Project, read: Callable[[Index], list[Memory]]) -> list[Memory]:
    """Read the index as it is, if it cannot be made current in a moment."""

    def work(index: Index) -> list[Memory]:
        with suppress(Cancelled):
            index_observations(index)
        return read(index)

    try:
        return with_index(project, work, cancel_after(_CATCHING_UP))
    except (Cancelled, Refused, OSError):
        return []


def on_topic(index: Index, request: str) -> list[int]:
    """The rows of the observations that match a request or a goal, best first."""
    opening = request[:_CHARACTERS_READ]
    terms = query_terms(opening)
    scores = queries.by_words(index, terms, _OBSERVATIONS)
    best = sorted(scores, key=lambda row: -scores[row])[:_CANDIDATES]
    weights = queries.weights(index, terms) if best else {}
    held = queries.terms_held(index, best, terms, _OBSERVATIONS)

    is_few = queries.count_observations(index, FEW_OBSERVATIONS) < FEW_OBSERVATIONS
    needed = SHARE_AMONG_FEW if is_few else SHARE_BY_RARE_TERMS
    found, asked = index.at_rows(best), key_words(" ".join(terms))

    def is_match(row: int) -> bool:
        telling = (term for term in held[row] if not _is_little_word(term, opening))
        rare = min(sum(weights[term].is_rare for term in telling), max(needed))
        if rare not in needed or queries.share(held[row], weights) < needed[rare]:
            return False
        if row not in found:
            return False
        # It may have matched only by its context, such as a request that the user often makes.
        own = _own_words(found[row])
        if is_few:
            return not asked.isdisjoint(own | key_words(" ".join(found[row].files)))
        # Among many observations, scattered words meet by chance. A rare name or pair does not.
        phrases = [each for each in query_phrases(opening, terms) if key_words(each) <= own]
        shared = queries.terms_held(index, [row], phrases, _OBSERVATIONS)[row]
        return bool(asked) and (asked <= own or any(queries.is_rare(index, it) for it in shared))

    matches = list(filter(is_match, best))
    matches = [row for row in matches if scores[row] >= NEAR_THE_BEST * scores[matches[0]]]
    near = affinities(index, request)
    matches += sorted(
        (row for row in near if near[row] >= _CLOSE_IN_MEANING), key=lambda row: -near[row]
    )
    return matches[:MOST_MATCHES]


def _is_little_word(term: str, request: str) -> bool:
    """Such as `der`, `que` or `для`, which a young index takes for rare. `VAT` is none."""
    return len(term) <= 3 and term.isalpha() and term.upper() not in request


def about_files(index: Index, files: Sequence[str]) -> list[int]:
    """The observations most of whose files are among these, newest first.

    A file that many sessions have edited says nothing about the topic.
    """
    paths = [name_within(index.project.root, path) for path in files[:_MOST_FILES]]
    telling = [path for path in paths if queries.sessions_naming(index, path) <= FEW_SESSIONS]
    found = queries.naming_files(index, telling)
    return [row for row, each in found.items() if _is_mostly_in(each.files, paths)][:MOST_MATCHES]


def as_memories(index: Index, rows: Iterable[int]) -> Iterator[Memory]:
    """Those of these observations that still hold, in the same order."""
    wanted = list(dict.fromkeys(rows))
    found, sizes = index.at_rows(wanted), queries.sizes(index, wanted)
    if any(each.kind == "decision" for each in found.values()):
        with suppress(Cancelled, Refused, OSError):
            index_decisions(index)  # one may have been logged since the last turn
    for row in wanted:
        if row in sizes and (record := found.get(row)) and not _is_withdrawn(index, record):
            yield Memory(record, describe(changes(index.project, record)), *sizes[row])


def _own_words(record: Record) -> frozenset[str]:
    """Those of its statement, and of the failure that it explains."""
    failures = (line for line in record.text.split("\n") if line.startswith(FAILED))
    text = " ".join([record.statement.removeprefix(PLAN), *failures])
    return key_words(indexed_words(text, record.at))


def _is_mostly_in(files: Collection[str], paths: Collection[str]) -> bool:
    return 2 * sum(path in paths for path in files) > len(files)


def _is_withdrawn(index: Index, record: Record) -> bool:
    if record.kind != "decision":
        return False
    later = queries.later_words(index, record)
    return is_overruled(record.statement, later) or _was_struck(index.project, record)


def _was_struck(project: Project, decision: Record) -> bool:
    """Whether the user struck the message that it quotes. A note keeps its time in seconds."""
    if not (decision.session and decision.exchange and (struck := struck_ids(project))):
        return False
    said = read_said(project, [decision.session])
    return any(each.id in struck and int(each.at) == int(decision.at) for each in said)
