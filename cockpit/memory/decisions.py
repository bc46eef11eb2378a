"""Which of the user's words are decisions, and when a later word overrules one.

These rules read English. Where they find nothing, the message is still searchable and still in
the digest of its own thread, so they err on the side of finding less.
"""

import re
from collections.abc import Iterator

from cockpit.base.text import one_line
from cockpit.memory.record import RULE
from cockpit.prose.markdown import outside_fences, without_bullet
from cockpit.prose.sentences import split_sentences
from cockpit.prose.similar import key_words
from cockpit.prose.words import STOP_WORDS

ANSWER = " The user: "  # between a question and the user's answer
PLAN, SUPERSEDED = "Accepted plan: ", "Superseded: "
LONGEST_MESSAGE = 600  # a longer one is a task or a log

_LASTING = (
    r"(?i)(?:^|[,;] |\b(?:please|and|but|also|should|must|we) )(?:always|never) (?!mind)"
    r"(?!\w+(?:[^e]ed|[^su]s)\b)"  # "…but never called" describes
    r"|\b(?:from now on|going forward|in this (?:repo|project|codebase),? we)\b"
)
_OPEN_QUESTION = r"(?i)\b(?:which|what|where|when|how|should)\b"
_OF_THE_CONVERSATION = r"\b(?:I|[Mm]e|[Yy]ou|proceed|next)\b"
_LEAVE = r"(?i)\W*(?:yes|no|ok|okay|you)\b"
_CONTRAST = (
    r"(?i)\b(?:no|not|never|instead|rather|anymore|actually|stop|switch|drop|revert)\b|n['’]t\b"
)
_DENIAL = r"(?i)\b(?:no \w|(?:not|never|stop|drop|instead of|rather than)\b)|n['’]t\b"
_CLAUSE_END = r"(?i)[,;:.!?](?:\s|$)|\n| (?=but |instead of |rather than |not )(?<!do )"
_NO_SUBJECT = "always never use not no now going forward please repo project codebase user said"
_MORE_WORDS = 3  # that a clause may have, and still be about the same thing


def rule_in(message: str) -> str:
    """The sentences that say of themselves that they last, such as `Never push to main`."""
    if len(message) > LONGEST_MESSAGE:
        return ""
    sentences = _own_sentences(message)
    return " ".join(each for each in sentences if re.search(_LASTING, each) and _subject(each))


def _own_sentences(message: str) -> Iterator[str]:
    """Up to what is being shown or asked about: text after a colon, or after a question."""
    follows_a_colon = False
    for line in (each.strip() for _, each in outside_fences(message)):
        if not line or line.startswith((">", '"', "“")):
            continue
        if follows_a_colon and without_bullet(line) == line:
            return
        for sentence in split_sentences(without_bullet(line)):
            if "?" in sentence:
                return
            yield sentence
        follows_a_colon = line.endswith(":")


def settles_something(question: str, answer: str) -> bool:
    """A choice about the work. Leave to go on, or a question about you and me, is for a moment."""
    is_choice = re.search(_OPEN_QUESTION, question) and not re.match(_LEAVE, answer)
    is_passing = re.search(_OF_THE_CONVERSATION, question) or "?" in answer
    return bool(is_choice and answer.strip() and not is_passing)


def still_counts(statement: str) -> bool:
    """Whether a captured decision passes today's rules. Earlier releases kept far more."""
    if statement.startswith(RULE):
        return bool(rule_in(statement.removeprefix(RULE)))
    question, is_answer, answer = statement.partition(ANSWER)
    return not is_answer or settles_something(question, answer)


def may_overrule(message: str) -> bool:
    return len(message) <= LONGEST_MESSAGE and re.search(_CONTRAST, message) is not None


def is_overruled(statement: str, later: list[str]) -> bool:
    """Whether one of the later decisions and objections takes this decision's place."""
    if statement.startswith(RULE):
        clauses = re.split(_CLAUSE_END, statement.removeprefix(RULE))
        return any(_is_contradicted(clause, later) for clause in clauses if _subject(clause))
    # A choice cannot be compared with its alternative, so any later word on its subject counts.
    opening = one_line(statement).removeprefix(PLAN).partition(". ")[0]
    subject = _subject(opening) - STOP_WORDS
    needed = max(min(len(subject), 2), (len(subject) + 1) // 2, 1)
    return any(len(subject & key_words(it)) >= needed for it in _near(subject, needed, later))


def _is_contradicted(clause: str, later: list[str]) -> bool:
    """Saying a rule again, however crossly, does not end it. Saying its opposite does."""
    subject, denies = _subject(clause), bool(re.search(_DENIAL, clause))
    return any(
        subject <= (words := _subject(other))
        and len(words - subject) <= _MORE_WORDS
        and bool(re.search(_DENIAL, other)) != denies
        for text in _near(subject, len(subject), later)
        for other in re.split(_CLAUSE_END, text)
    )


def _near(subject: frozenset[str], needed: int, texts: list[str]) -> Iterator[str]:
    """A first sieve: looking for stems as they stand is far quicker than splitting each text."""
    return (text for text in texts if sum(map(text.casefold().__contains__, subject)) >= needed)


def _subject(text: str) -> frozenset[str]:
    return key_words(text) - key_words(_NO_SUBJECT)
