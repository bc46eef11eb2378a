"""A text as clauses, each with what it is about, what it affirms and what it denies."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct

from cockpit.prose.negation.vocabulary import Idea, Role, Token, tokens

PROGRESS = frozenset((Idea.FINISHED, Idea.UNFINISHED))
_LONGEST_READ = 100_000
# What is removed, or lacking, is named in the clause but not affirmed by it.
_TAKES_AWAY = (Idea.UNFINISHED, Idea.FAULT, Idea.REMOVE, Idea.DISABLE, Idea.REVERT)


class Clause(Struct, frozen=True):
    about: frozenset[str]
    affirms: frozenset[Idea | str]
    denies: frozenset[Idea | str]
    conditional: bool  # its sentence has an "until", an "if" or the like


@lru_cache(maxsize=8)
def read_clauses(text: str) -> list[Clause]:
    sentences = _split(list(tokens(text[:_LONGEST_READ])), Role.STOP)
    return [clause for sentence in sentences for clause in _clauses(sentence)]


def _clauses(sentence: list[Token]) -> Iterator[Clause]:
    is_conditional = Role.CONDITION in sentence
    earlier: frozenset[str] = frozenset()
    for statement in _split(sentence, Role.BUT):
        fragments = list(_split(statement, Role.PAUSE))
        # "No mocks, stubs or fakes" and "Mocks and stubs are forbidden" deny their whole list.
        in_denial = _denies_backwards(fragments[-1])
        for fragment in fragments:
            subject = _subject(fragment)
            # "…, but off by a cent" and "…, but its test fails" go on about the same thing.
            goes_on = not subject or fragment[0] is Role.IT
            about = (subject or _words(fragment)) | (earlier if goes_on else frozenset())
            earlier = subject or earlier
            denied = _denied(fragment)
            affirmed = _affirmed(fragment, ideas_only=in_denial)
            yield Clause(about, affirmed, denied, is_conditional)
            in_denial = in_denial or bool(denied)


def _split(stream: list[Token], mark: Role) -> Iterator[list[Token]]:
    piece: list[Token] = []
    for token in (*stream, mark):
        if token is Role.INSTEAD:
            piece += [Role.PAUSE, Role.NOT]
        elif token is not mark:
            piece.append(token)
        elif _terms(piece):
            yield piece
            piece = []


def _terms(fragment: list[Token]) -> list[Idea | str]:
    return [token for token in fragment if not isinstance(token, Role)]


def _words(fragment: Iterable[Token]) -> frozenset[str]:
    return frozenset(token for token in fragment if isinstance(token, str))


def _subject(fragment: list[Token]) -> frozenset[str]:
    """Of "rounding is wrong for refunds", only "rounding": retellings differ in the rest."""
    return _words(takewhile(lambda token: token not in (*PROGRESS, Role.CONDITION), fragment))


def _main(fragment: list[Token]) -> list[Token]:
    """The fragment up to where it goes on to a condition, or to something merely spoken of."""
    return list(takewhile(lambda token: token not in (Role.CONDITION, Role.DOUBT), fragment))


def _denies_backwards(fragment: list[Token]) -> bool:
    return Role.NOT in fragment and not _terms(fragment[fragment.index(Role.NOT) :])


def _denied(fragment: list[Token]) -> frozenset[Idea | str]:
    """The first term after a "not", and after each "or" that follows. "Never push to main" does
    not deny main."""
    if (main := _main(fragment)).count(Role.NOT) != 1:
        return frozenset()
    if _denies_backwards(main):
        return frozenset(_terms(main)[-1:])
    choices = _split(main[main.index(Role.NOT) :], Role.OR)
    return frozenset(_terms(choice)[0] for choice in choices)


def _affirmed(fragment: list[Token], *, ideas_only: bool) -> frozenset[Idea | str]:
    if Role.NOT in fragment or Role.RESTRICTION in fragment:
        return frozenset()
    terms = _terms(_main(fragment))
    if ideas_only or any(idea in terms for idea in _TAKES_AWAY):
        return frozenset(term for term in terms if isinstance(term, Idea))
    return frozenset(terms)
