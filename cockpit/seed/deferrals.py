"""Sentences in which someone puts work off.

"Later" and "follow-up" alone are mostly about something else, so only whole phrases count.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from cockpit.base.text import one_line, shorten
from cockpit.prose.markdown import BULLET_MARK, outside_fences
from cockpit.prose.sentences import split_sentences
from cockpit.prose.similar import key_words
from cockpit.seed.traces import CONTEXT_LIMIT, TEXT_LIMIT

_PULL = r"(?:PRs?|MRs?|pull request)"
_ANOTHER = r"(?:separate|follow-?up|future|later)"
_SOME_DAY = r"(?:later|next|another|future|follow-?up|after|now|PR|phase|v\d|Q\d)"
_MILESTONE = r"[\w-]{1,30} (?:release|sprint|migration|milestone)"
# A program defers things too: to runtime, to its caller.
_IN_THE_PROGRAM = r"(?:run ?time|first|callers?|users?|you|end|callback|background|event|exit)\b"
_PHRASES = (
    # A variable also goes out of scope.
    r"(?<!goes )(?<!go )(?<!went )(?<!not )(?<!n't )(?<!falls )(?<!being )out[ -]of[ -]scope",
    r"(?:outside|beyond) (?:of )?the scope of (?:this|the current)",
    r"not in scope (?:for|here|now)",
    rf"{_ANOTHER} {_PULL}",
    rf"(?:in|for|as|to|into) a {_ANOTHER} (?:task|ticket|change)",
    rf"(?:in|for) (?:another|its own) {_PULL}",
    r"(?:for|as) a follow-?up(?! (?:to|question|prompt|message|call|request|turn))",
    r"(?:leave|leaving|left) [^.!?]{1,50}? (?:for|until) (?:later|another day)(?=[.,;:!]|$)",
    r"(?:deferred|postponed|(?:defer|postpone)(?:ring)? (?:it|this|that|these|those))"
    rf" (?:to|until|for) (?:a |the )?(?:{_SOME_DAY}|{_MILESTONE})",
    rf"(?<!I )(?<!we )deferred to(?= (?!(?:a |an |the |its )?{_IN_THE_PROGRAM})\w)",
    r"(?:I'll|I will|we'll|let's) (?:handle|address|tackle|fix) (?:it|this|that|these) separately",
    r"(?:(?:I'll|I will|we'll|let's) (?:defer|postpone)|(?:I|I've|we've) deferred)(?! to\b)",
)
_PHRASE = re.compile(rf"\b(?:{'|'.join(_PHRASES)})\b", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"(?i)(?:[\w']++,? ){0,3}(?:that|this|it)(?:'s| is| as| in| for)\b"
    r"|(?:that|these|those|out of scope for)\b"
)
_LIST_TITLE = re.compile(
    r"\W{0,6}(?:out of scope|not in scope|deferred|future work|follow-?up(?:s| work| items)"
    r"|left for later)(?: (?:items|work|(?:for|to) [\w -]{1,30}))?(?: \([^()]{0,60}\))?\W{0,4}",
    re.IGNORECASE,
)
_TICKET = re.compile(
    r"\b(?!UTF|SHA|ISO|RFC|AES|TLS|GPT|CVE|ADR)[A-Z]{2,8}-\d{1,6}\b|/issues/\d"
    r"|(?<!PR )(?<!Item )(?<!item )(?<![\w&*])#\d{2,6}\b"  # #1 to #9 mostly count a review's points
    r"|(?i:tracked|filed|opened|logged|see|deferred to|ticket)[ a-z]{0,16}#\d|(?i:ticket) \d"
)
_MANNER = re.compile(
    r"(?i)\b(?:out[ -]of|outside|beyond|scope|separate|follow-?up|future|later|another|PRs?|MRs?"
    r"|pull request|task|change|defer\w*|postpone\w*|leav\w+|left|until|now|here|not|own|but|noted"
    r"|pre-existing|issue|acknowledged|low|severity|actually|got|handle\w?|address\w*|belongs?)\b"
)
_BULLET = re.compile(rf"\s*+{BULLET_MARK}\s++(?:\[ \]\s)?")
_LONGEST_LINE = 4000


def find_deferrals(text: str, answering: str = "") -> Iterator[tuple[str, str]]:
    """Each thing put off that has no ticket, with the paragraph around it.

    `answering` is what was said just before, to which "do that in a separate PR" refers.
    """
    in_list = False
    lines = [answering, *_prose_lines(text)]
    for previous, line in pairwise(lines):
        bullet = _BULLET.match(line)
        content = _plain(line[bullet.end() if bullet else 0 :])
        is_listed = in_list and bullet is not None
        opens_list = content.endswith(":") and _PHRASE.search(content) and not bullet
        in_list = is_listed or bool(opens_list or _LIST_TITLE.fullmatch(content))
        if _TICKET.search(line) or (in_list and not is_listed):
            continue
        if is_listed:
            found = [] if line[0].isspace() else [content]
        else:
            found = list(_put_off_in(content, _plain(previous))) if _PHRASE.search(content) else []
        context = shorten(f"{previous}\n{line}".strip(), CONTEXT_LIMIT)
        yield from ((one_line(each, TEXT_LIMIT), context) for each in found if each)


def subject_of(deferral: str) -> str:
    """The words that say what was put off, without those that say that it was."""
    return _MANNER.sub(" ", deferral)


def _put_off_in(paragraph: str, previous: str) -> Iterator[str]:
    sentences = [*split_sentences(previous)[-1:], *split_sentences(paragraph)]
    for before, sentence in pairwise(sentences):
        # A question offers to put something off, and the answer is usually no.
        if _PHRASE.search(sentence) and not sentence.endswith("?"):
            says_what = not _POINTS_BACK.match(sentence) and key_words(subject_of(sentence))
            yield sentence if says_what else f"{_last_part(before)} {sentence}".lstrip(". ")


def _last_part(sentence: str) -> str:
    sentence += "" if sentence.endswith((".", "?", "!", ":")) else "."
    return sentence if len(sentence) <= 200 else "…" + sentence[-200:].partition(" ")[2]


def _prose_lines(text: str) -> Iterator[str]:
    for _, line in outside_fences(text):
        if line.strip() and len(line) <= _LONGEST_LINE:
            yield line.replace("’", "'")


def _plain(line: str) -> str:
    return line.replace("**", "").lstrip("#>-* ").strip()
