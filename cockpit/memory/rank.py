"""Ordering search candidates: by words and meaning, then by the conversation around them."""

from collections.abc import Mapping, Sequence

import msgspec

CANDIDATES = 300  # taken by words, and again by meaning

# These weights were chosen on the first five conversations of LoCoMo; see the benchmark.
MEANING = 0.8
NEIGHBOURS = {-2: 0.2, -1: 0.3, 1: 0.25, 2: 0.2}
ANSWERS_A_QUESTION = 0.2
SESSION = 0.5
LENGTH_POWER = 0.2
FULL_LENGTH = 300

# A note has no neighbours to lift it, and someone thought it worth keeping.
NOTE = 2.2
AS_TYPED = 10.0


class Candidate(msgspec.Struct, frozen=True):
    row: int
    source: int
    position: int | None  # in its conversation; None for a note
    length: int
    asks: bool
    as_typed: bool  # it holds the whole query


def rank(
    candidates: Sequence[Candidate],
    by_words: Mapping[int, float],
    by_meaning: Mapping[int, float],
) -> dict[int, float]:
    """A score for each candidate's row, best first; of two equals, the one given first."""
    own = _fuse(candidates, by_words, by_meaning)
    at = {(each.source, each.position): each for each in candidates}
    best_in_source: dict[int, float] = {}
    for each in candidates:
        best_in_source[each.source] = max(own[each.row], best_in_source.get(each.source, 0))

    def in_context(each: Candidate) -> float:
        if each.position is None:
            return NOTE * own[each.row]
        score = own[each.row] + SESSION * best_in_source[each.source]
        for offset, weight in NEIGHBOURS.items():
            if neighbour := at.get((each.source, each.position + offset)):
                answers = offset == -1 and neighbour.asks
                score += (weight + ANSWERS_A_QUESTION * answers) * own[neighbour.row]
        return float(score * min(each.length / FULL_LENGTH, 1) ** LENGTH_POWER)

    scores = {each.row: in_context(each) + AS_TYPED * each.as_typed for each in candidates}
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def _fuse(
    candidates: Sequence[Candidate], by_words: Mapping[int, float], by_meaning: Mapping[int, float]
) -> dict[int, float]:
    best_words = max(by_words.values(), default=0) or 1
    best_meaning = max(by_meaning.values(), default=0) or 1
    return {
        each.row: by_words.get(each.row, 0) / best_words
        + MEANING * by_meaning.get(each.row, 0) / best_meaning
        for each in candidates
    }
