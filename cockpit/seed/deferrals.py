"""Sentences that put work off and say what that work is.

Only the few English phrases that seldom mean anything else are known. A model finds the rest
(`ask_client.py`), so this list should not grow.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from cockpit.base.text import one_line, shorten
from cockpit.prose.markdown import outside_fences, without_bullet
from cockpit.prose.sentences import split_sentences
from cockpit.prose.similar import key_words
from cockpit.seed.traces import CONTEXT_LIMIT, TEXT_LIMIT

_PHRASE = re.compile(
    r"(?i)(?:\b(?:is|are|and)|'s|[,.—–-]|^) ?out of scope\b"
    r"|(?:\b(?:in|for|as|to|into|is)|'s) a (?:separate|follow-?up) (?:PR|pull request)\b"
    r"|\b(?:for|as) a follow-?up(?=[.,;:)]| [—–-]|$)"
    r"|\b(?:deferred|postponed) (?:to|until) (?:a |the )?(?:later|next|phase|v\d)"
)
_TITLE = re.compile(r"(?i)\W*(?:out of scope|deferred|follow-?ups?)\W*")
_QUOTED = re.compile(r"`[^`]*+`|\"[^\"]*+\"|“[^“”]*+”")
_POINTER = re.compile(r"(?i)\b(?:that|this(?! (?:PR|change|branch|task))|it|these|those|them)\b")
_TICKET = re.compile(r"\b(?!UTF|SHA|ISO|RFC|AES)[A-Z]{2,8}-\d{1,6}\b|/issues/\d|(?<!PR )#\d{2,6}\b")
_MANNER = key_words("leave left belongs PR change here now but not pre existing issue actually let")
_AFTER_A_REMARK = re.compile(r"\W (?!a )|and ")
_FEWEST_WORDS_BEFORE, _FEWEST_WORDS_OF_A_REMARK = 2, 3
_LONGEST_LINE = 4000


def find_deferrals(text: str, answering: str = "") -> Iterator[tuple[str, str]]:
    """Each thing put off that has no ticket, with the paragraph around it.

    `answering` is the agent's question, to which the user's "do that in a separate PR" refers.
    """
    is_listed = False
    for line in _prose_lines(text):
        content, is_item = _plain(line), without_bullet(line) != line.lstrip()
        is_listed = (is_listed and is_item) or bool(_TITLE.fullmatch(content))
        if is_listed:
            found = [content] if is_item and not line[0].isspace() else []
        else:
            found = list(_put_off_in(content, answering)) if _PHRASE.search(content) else []
        answering = ""
        if found and not _TICKET.search(line):
            whole = (one_line(each) for each in found if len(each) <= TEXT_LIMIT)
            yield from ((each, shorten(line.strip(), CONTEXT_LIMIT)) for each in whole if each)


def subject_of(deferral: str) -> str:
    """The words that say what was put off, without those that say that it was."""
    rest = _PHRASE.sub(" ", deferral).split()
    return " ".join(word for word in rest if key_words(word) - _MANNER)


def _put_off_in(paragraph: str, answering: str) -> Iterator[str]:
    for before, sentence in pairwise([answering, *split_sentences(paragraph)]):
        phrase = _PHRASE.search(said := _QUOTED.sub("code", sentence))
        # A question only offers to put something off, and the answer is usually no.
        if not phrase or sentence.endswith(("?", ":")):
            continue
        lead = said[: phrase.start()]
        # What "is" put off has its subject. After a comma or a dash, the lead may be any remark.
        fewest = _FEWEST_WORDS_OF_A_REMARK if _AFTER_A_REMARK.match(phrase[0]) else 1
        if len(subject_of(lead).split()) >= fewest and not _POINTER.search(lead):
            yield sentence
        elif _points_back(lead) and _stands_alone(before):
            yield f"{before} {sentence}"


def _points_back(lead: str) -> bool:
    """Such as "But that" or "let's do it". A pronoun further in may mean anything."""
    return not subject_of(lead) or bool(_POINTER.search(" ".join(lead.split()[:3])))


def _stands_alone(sentence: str) -> bool:
    return len(key_words(sentence)) >= _FEWEST_WORDS_BEFORE and not _POINTER.match(sentence)


def _prose_lines(text: str) -> Iterator[str]:
    """Code, tables and quotations are not the speaker's own sentences."""
    for _, line in outside_fences(text):
        if line.strip() and len(line) <= _LONGEST_LINE and line.lstrip()[0] not in "|>":
            yield line.replace("’", "'")


def _plain(line: str) -> str:
    return without_bullet(line).removeprefix("[ ] ").replace("**", "").lstrip("# ").strip()
