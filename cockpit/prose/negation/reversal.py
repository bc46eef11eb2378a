"""Finding a retelling that turns a text's meaning around. In doubt, it does not."""

from itertools import product

from cockpit.prose.negation.clauses import PROGRESS, Clause, read_clauses
from cockpit.prose.negation.vocabulary import OPPOSITES, Idea

_MOST_CLAUSES = 200  # of the retelling, each of which meets all of the original

Stance = tuple[Idea | str, bool]


def reverses(retelling: str, original: str, *, progress: bool = False) -> bool:
    """Whether a clause of `original` is met with its opposite, and nowhere with itself.

    Done against not done counts only with `progress`: as a task, "fix the failing test" is
    the same as "make the test pass".
    """
    originals = set(read_clauses(original))
    upheld: set[tuple[Clause, Stance]] = set()
    opposed: set[tuple[Clause, Stance]] = set()
    for told in read_clauses(retelling)[:_MOST_CLAUSES]:
        nearest = _nearest(told, originals)
        meetings = [
            (source, said, heard)
            for source in nearest
            for said, heard in product(_stances(source, progress), _stances(told, progress))
        ]
        upheld.update((source, said) for source, said, heard in meetings if said == heard)
        supported = {heard for _, said, heard in meetings if said == heard}
        opposed.update(
            (source, said)
            for source, said, heard in meetings
            if _are_opposed(said, heard)
            and heard not in supported
            # "Don't deploy until it passes" and "deploy once it passes" agree.
            and not (source.conditional and told.conditional)
        )
    return bool(opposed - upheld)


def only_denies(retelling: str, original: str) -> bool:
    """Whether the retelling says nothing but what not to do, and the original no such thing."""
    told = read_clauses(retelling)
    denies_throughout = bool(told) and all(clause.denies for clause in told)
    return denies_throughout and not any(clause.denies for clause in read_clauses(original))


def _nearest(told: Clause, originals: set[Clause]) -> list[Clause]:
    """The clauses that share the most with `told`, if that is most of what either is about."""
    shared = [(each, len(each.about & told.about)) for each in originals]
    most = max((count for _, count in shared), default=0)
    return [
        each
        for each, count in shared
        if each.about == told.about
        or (count == most and 2 * count > min(len(each.about), len(told.about)))
    ]


def _stances(clause: Clause, progress: bool) -> list[Stance]:
    stances = [(term, True) for term in clause.affirms] + [(term, False) for term in clause.denies]
    return [(term, holds) for term, holds in stances if progress or term not in PROGRESS]


def _are_opposed(first: Stance, second: Stance) -> bool:
    if first[0] == second[0]:
        return first[1] != second[1]
    return first[1] and second[1] and frozenset((first[0], second[0])) in OPPOSITES
