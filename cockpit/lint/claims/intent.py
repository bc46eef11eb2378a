"""Whether a sentence claims that a name exists, or says that it is gone, absent or still to come.

A word counts only where it is said of the name itself. "`cart.py` is missing" is no claim, but
"`cart.py` is missing a test" and "the missing test is in `cart.py`" both are.
"""

import re
from functools import lru_cache
from unicodedata import normalize

from cockpit.lint.claims import intent_words as words
from cockpit.lint.claims.mentions import Mention
from cockpit.prose.word_list import WordList, without_names

_ASIDE = r"`[^`]*+`|\([^()]*+\)"
_CLAUSE_BREAK = r"[;|]|—|–| --? |\bbut\b"
_PHRASE_BREAK = r"(?:,| and) (?! *+(?:the|its|their|an?|all) )"
_END_OF_PREDICATE = (
    r"[,;:()|]|—|–| --? |\.$"
    r"| (?:in|into|to(?= \S+ \S| *$)|from|by|on|at|as|for|with|and|but|so|because|since|after"
    r"|if|when|until|here|today|yesterday|last|this|earlier|now|again|too|next|later|first|entirely"
    r"|completely|anymore|yet(?! \w)|en|em|dans|im|por|ayer|hoy|ontem|hier|worden)\b"
)
_SUBJECT_OF_A_PLAN = (
    r"\W*+(?:which |that )?(?:will|would|is going to)\b"
    r"(?! (?:not|need|have|fail|break|crash|throw|raise|conflict|tell|show|explain|still|also))"
)
_VERB = r"(?:^|[:,]|\b(?:to|and|then|will|should|must|can|we|also|please)\b) *+(?=(\w++)(?! :))"
_CLAUSE_WORDS, _PREDICATE_WORDS = 8, 6

_GONE = words.REMOVED | words.ABSORBED
_NOT_THERE = words.REMOVED | words.ABSENT | words.TO_COME
_ENDS_A_NOUN_PHRASE = words.LOCATIVE | words.USES


def is_called_gone(mention: Mention) -> bool:
    """Whether the sentence reports or orders its removal."""
    return (
        is_called(_GONE, mention)
        or _is_said_after(words.ABSENT, mention)
        or words.FORMERLY_AT.ends(_clause(mention.before))
    )


def is_called_absent(mention: Mention) -> bool:
    """Whether the sentence says that it is gone, was never there, or is still to be added."""
    clause = _clause(mention.before)
    return (
        is_called(_NOT_THERE, mention)
        or words.DENIES.ends(clause)
        or words.FORMERLY_AT.ends(clause)
        or words.OLD.is_in(_noun_phrase(clause))
        or words.ADDS.is_in(*map(_noun_phrase, _introductions(mention)))
    )


def is_to_be_made(mention: Mention) -> bool:
    """Whether the sentence would bring such a file about, by hand or as a program's output."""
    own, *leads = map(words.USES.after, _introductions(mention))
    orders = [own, *(each for each in leads if each.endswith(": "))]  # unlike "Document map"
    return (
        any(map(_makes, orders))
        or words.MAKES.is_in(*leads)
        or _is_said_after(words.UNMADE, mention)
        or bool(re.match(_SUBJECT_OF_A_PLAN, mention.after))
    )


def is_called(wording: WordList, mention: Mention) -> bool:
    """Whether one of these words is said of it, in front of it or behind."""
    in_front = wording.is_in(*map(_noun_phrase, _introductions(mention)))
    return in_front or _is_said_after(wording, mention)


def _is_said_after(wording: WordList, mention: Mention) -> bool:
    # Outside English, word order tells too little: the verb often comes last, or takes an ending.
    phrases = _predicates(mention)
    return any(wording.ends(each) if each.isascii() else wording.is_in(each) for each in phrases)


def is_pointed_to(mention: Mention) -> bool:
    """Whether the reader is told to use it or look there, as in "Start in cart.py"."""
    clauses = _introductions(mention)
    return any(words.USES.is_in(each) and not _makes(words.USES.after(each)) for each in clauses)


def _makes(clause: str) -> bool:
    """As in "build the report in", but not "the build is set up in"."""
    return words.MAKES.is_in(clause) or words.MAKES_IF_A_VERB.is_in(*re.findall(_VERB, clause))


@lru_cache(maxsize=1)
def _introductions(mention: Mention) -> list[str]:
    """Its own clause and, if that is at most a label such as `Files:`, what leads to its list."""
    clause = _clause(mention.before)
    is_an_operand = bool(clause) and mention.in_code and not mention.is_quoted
    if is_an_operand or len(clause.split()) > 2 or words.USES.is_in(clause):
        return [clause]
    leads = (lead.replace("|", " ") for lead in mention.passage.leads[-3:])
    return [clause, *map(_clause, leads)]


@lru_cache(maxsize=16)
def _clause(before: str) -> str:
    """The last clause that has words, less the other names of a list: "Removed `a`, `b` and"."""
    text = without_names(re.sub(_ASIDE, " ", before))
    for clause in reversed(re.split(_CLAUSE_BREAK, text)):
        own = re.findall(r"[^\W\d_]++(?:['’.-][^\W\d_]++)*+[,:]?", clause)
        while own and words.JOINS.ends(own[-1]):
            own.pop()
        if own:
            return " ".join(own).rstrip(",")
    return ""


@lru_cache(maxsize=16)
def _noun_phrase(clause: str) -> str:
    """The words that govern what comes next. In "delete the flag in", there are none."""
    # A label speaks of its value from the start: "Deleted, as unused:", "Files removed in May".
    if clause.endswith(":") or clause.lower().startswith("files "):
        return " ".join(clause.split()[:2] + clause.split()[-3:])
    phrase = re.split(_PHRASE_BREAK, clause)[-1]
    return " ".join(_ENDS_A_NOUN_PHRASE.after(phrase).split()[-_CLAUSE_WORDS:])


@lru_cache(maxsize=1)
def _predicates(mention: Mention) -> list[str]:
    """The short phrases that follow it, and those in the other cells of its row."""
    after = normalize("NFKC", without_names(mention.after)).replace("`", " ").replace("*", " ")
    phrases = [each for each in re.split(_END_OF_PREDICATE, after) if re.search(r"[^\W\d]", each)]
    cells = [each for each in mention.sentence.split("|")[1:] if len(each.split()) <= 3]
    short = (each for each in [*phrases[:2], *cells] if len(each.split()) <= _PREDICATE_WORDS)
    return [" ".join(re.findall(r"[\w'’-]+", each[:60])) for each in short]
