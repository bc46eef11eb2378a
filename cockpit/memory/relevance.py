"""Which observations suit a goal or a prompt, within a hook's time and with no model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from cockpit.base.errors import Refused
from cockpit.base.progress import Cancelled
from cockpit.memory import queries
from cockpit.memory.filters import Filters
from cockpit.memory.freshness import changes, describe
from cockpit.memory.fts_terms import query_terms
from cockpit.memory.index import Index, cancel_after, with_index
from cockpit.memory.index_notes import index_observations
from cockpit.memory.record import Memory, Record
from cockpit.memory.semantic import affinities
from cockpit.repo.project import Project

MOST_MEMORIES = 30
_MOST_OF_A_KIND = {"code": 4, "change": 6}
_WORTH = {"bugfix": 1.0, "decision": 1.0, "discovery": 0.9, "change": 0.6, "code": 0.5}
_RECENCY, _HALF_LIFE = 0.6, 10  # the half-life counts newer observations, so a holiday ages none
_SHARES_A_FILE = 0.5
_MOST_FILES = 12
_CHARACTERS_READ = 4000
_CATCHING_UP = 0.15  # seconds for notes that changed since the last capture
_FEWEST_SHARED_TERMS = 3
_FEWEST_RARE_TERMS = 2  # or "commit this and open a pull request" would match some old fix
_OBSERVATIONS = Filters(only_observations=True)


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


def best_for(index: Index, goal: str, files: Sequence[str]) -> list[Memory]:
    scores = _scores(index, goal[:_CHARACTERS_READ], files[-_MOST_FILES:])
    found = index.at_rows(scores)
    taken: Counter[str] = Counter()
    rows = []
    for row in sorted(found, key=lambda row: -scores[row] * _WORTH[found[row].kind]):
        kind = found[row].kind
        taken[kind] += 1
        if taken[kind] <= _MOST_OF_A_KIND.get(kind, MOST_MEMORIES):
            rows.append(row)
    return _as_memories(index, {row: found[row] for row in rows[:MOST_MEMORIES]})


def close_fix(index: Index, prompt: str) -> list[Memory]:
    """The fix that matches the prompt best, provided that it holds half of the prompt's words."""
    terms = query_terms(prompt[:_CHARACTERS_READ])
    fixes = queries.by_words(index, terms, Filters(kinds=("bugfix",), only_observations=True))
    if (best := max(fixes, key=fixes.__getitem__, default=None)) is None:
        return []
    shared = queries.shared_terms(index, best, terms)
    if len(shared) < max(_FEWEST_SHARED_TERMS, len(terms) / 2):
        return []
    rare = sum(queries.is_rare(index, term) for term in shared)
    return _as_memories(index, index.at_rows([best])) if rare >= _FEWEST_RARE_TERMS else []


def _scores(index: Index, goal: str, files: Iterable[str]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for newer, row in enumerate(queries.latest_observations(index)):
        scores[row] += _RECENCY * 0.5 ** (newer / _HALF_LIFE)
    paths = [path.removeprefix(f"{index.project.root}/") for path in files]
    for weight, relevance in (
        (1, queries.by_words(index, query_terms(goal), _OBSERVATIONS)),
        (1, affinities(index, goal)),
        (_SHARES_A_FILE, queries.by_words(index, paths, _OBSERVATIONS)),
    ):
        best = max(relevance.values(), default=0) or 1
        for row, score in relevance.items():
            scores[row] += weight * score / best
    return scores


def _as_memories(index: Index, chosen: dict[int, Record]) -> list[Memory]:
    sizes = queries.sizes(index, chosen)
    return [
        Memory(record, describe(changes(index.project.root, record)), *sizes[row])
        for row, record in chosen.items()
        if row in sizes
    ]
