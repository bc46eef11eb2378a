"""Sentences worth keeping: a stated cause, and a plan's opening."""

import re
from collections.abc import Iterator

from cockpit.prose.markdown import BULLET_MARK, outside_fences
from cockpit.prose.sentences import split_sentences

PASSAGE = 420  # no sentence is added to a passage that is this long


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_AFTER_LABEL = re.compile(r"(?<=:) (?=[A-Z])")
_LINE_MARK = re.compile(rf"^(?:#{{1,6}}|{BULLET_MARK}) ")
_NEXT_TOPIC = _any(
    r"^(?:key )?(?:changes|files|options?|summary|verification|tests?)\b[\w ]{0,12}:"
)

_FAULT = r"(?:issue|problem|bug|cause|culprit)"
_CAUSE_HINTS = ("cause", "issue", "problem", "bug", "culprit", "out that", "s out", "found it")
_CAUSE = _any(
    r"^(?:the )?(?:root cause(?: \w{1,12})?|cause)(?::|$)",
    r"(?:^|\b(?:the|same|real|actual) )root cause(?: (?:of|for) [^.:]{1,60}?)?(?: is\b| was\b|:)",
    rf"\bthe (?:\w{{1,12}} )?{_FAULT}(?: here)? (?:is that|was)\b",
    r"\bthe cause is\b|\b(?:is|was|are|were) caused by\b|\bturn(?:s|ed) out\b",
    r"\b(?:fail(?:s|ed|ing)?|crash(?:es|ed)|broke|breaks|hangs|happen(?:s|ed)) because\b",
    rf"\b(?:found|identified) the (?:real |actual |root )?{_FAULT}(?:[.!:]| [-—])",
)
# These often lead nowhere, so what follows must name something in the code.
_PERHAPS_A_CAUSE = _any(
    rf"\bthe (?:\w{{1,12}} )?{_FAULT}(?: here)? is\b",
    rf"^the (?:real |actual )?{_FAULT}:",
    rf"\bsee the (?:real |actual )?{_FAULT}(?: now)?(?:[.!:]| [-—])",
    r"^found it\b",
)
_NAMES_CODE = re.compile(r"`|\w(?:[_/]\w|\(\)|\.[a-z])|[a-z][A-Z]")
_ANNOUNCEMENT = re.compile(
    r"(?:(?:ah|aha|ok|okay|so|wait|now|good|actually|yes|fixed|done)[,.!]? ){0,3}(?:"
    rf"(?:i(?:'ve| have)? )?(?:can )?(?:now |clearly )?(?:found|identified|see) "
    rf"(?:it|the (?:real |actual |root )?{_FAULT})(?: now)?(?:[.!:]+| [-—]|$)"
    rf"|(?:the )?(?:root )?{_FAULT} (?:is |was )?(?:now |becoming )?"
    r"(?:clear(?:er)?|real|confirmed|found|analysis|identified|exactly what)"
    r"(?: [\w ]{1,30})?(?:[.!:](?= |$)| [-—]|$)"
    rf"|(?:the )?(?:(?:real|actual|underlying|root|main|core|key) )?{_FAULT}"
    r"(?:(?: here)? (?:is|was)(?: that\b|:)|:|$)"
    r"|here(?:'s| is) (?:what|why|the)\b[^.!:]{0,50}(?:[.!:](?= |$)|$)"
    r") ?",
    re.IGNORECASE,
)
_NARRATION = _any(
    r"^(?:now,? |first,? |so |but |next,? )?(?:let me|let's|i'll|i will|i need to|i should)\b",
    r"^(?:looking at|the flow|want me to|would you like|should i|do you want)\b.{0,80}[:?]$",
)
_HEDGE = _any(
    r"\b(?:likely|probably|might|may be|maybe|perhaps|possibly|could be|seems?)\b",
    r"\bi (?:think|suspect|guess)\b",
    r"\b(?:if|whether|what|where|not) the (?:\w{1,12} )?(?:root cause|issue|problem|bug)\b",
    rf"\b{_FAULT} (?:is|was) (?:now |already |still )?(?:fixed|resolved|gone|unrelated|pre-)",
    r"\bwill (?:\w{1,8} )?(?:fail|break|crash)\b",
    r"\?$",
)
_TIDYING = _any(
    r"\b(?:no)?lint(?:er|ers|ing|s)?\b",
    r"\b(?:staticcheck|golangci|gofmt|eslint|prettier|clippy|flake8|ruff|typo)\b",
    r"\b(?:unused|missing) (?:import|variable)",
    r"\b(?:compil(?:e|ation)|syntax) error",
)

_LONGEST_LINE = 5000
_FEWEST_WORDS = 5

_SMALL_COMMIT = _any(
    r"^(?:wip|merge|fixup!|squash!|style|typo|bump|fmt|format|cleanup|clean up)\b",
    r"\b(?:(?:no)?lint\w{0,3}|gofmt|formatting|typos?|whitespace)\b",
    r"\b(?:review|pr|copilot|bugbot) (?:comments?|feedback|findings|review)\b",
    r"^\S*$",
)


def stated_cause(reply: str) -> str | None:
    """The passage in which an agent says, without guessing, why something went wrong."""
    lowered = reply.lower()
    if not any(hint in lowered for hint in _CAUSE_HINTS):
        return None
    sentences = list(_sentences(reply))
    for start, sentence in enumerate(sentences):
        is_plain = _CAUSE.search(sentence)
        if not (is_plain or _PERHAPS_A_CAUSE.search(sentence)) or _NARRATION.match(sentence):
            continue
        passage = _passage(sentences[start : start + 12])
        is_guess = _HEDGE.search(sentence) or _HEDGE.search(next(_sentences(passage), ""))
        is_specific = is_plain or _NAMES_CODE.search(passage)
        if is_specific and not is_guess and len(passage.split()) >= _FEWEST_WORDS:
            return None if _TIDYING.search(passage) else passage
    return None


def plan_in_brief(plan: str) -> str:
    """Its title, and its opening sentences, which usually say why."""
    title, _, body = plan.strip().partition("\n")
    title = re.sub(r"(?i)^#* ?(?:(?:implementation )?plan ?[:—-] ?)?", "", title)
    prose = "\n".join(line for line in body.split("\n") if not line.startswith("#"))
    return f"{title.rstrip('.')}. {_passage(list(_sentences(prose[:4000])))}".strip()


def is_narration(reply: str) -> bool:
    """A lone sentence such as `Now let me run the tests:`, which says nothing of its own."""
    return len(reply) < 160 and all(map(_NARRATION.match, _sentences(reply)))


def is_small_commit(subject: str) -> bool:
    return bool(_SMALL_COMMIT.search(subject))


def _passage(sentences: list[str]) -> str:
    """The sentences that explain, less those that only announce it or say what comes next."""
    kept: list[str] = []
    for sentence in sentences:
        moves_on = _NARRATION.match(sentence) or _NEXT_TOPIC.match(sentence)
        if sum(map(len, kept)) >= PASSAGE or (kept and moves_on):
            break
        while not kept and (announcement := _ANNOUNCEMENT.match(sentence)):
            sentence = sentence[announcement.end() :]
        if sentence and not moves_on:
            kept.append(sentence)
    while kept[1:] and kept[-1].endswith(":"):  # it led to a code block
        kept.pop()
    return " ".join(kept).rstrip(":")


def _sentences(markdown: str) -> Iterator[str]:
    """Of the prose only: code blocks, tables and quotations are someone else's words."""
    for line in (each.strip() for _, each in outside_fences(markdown)):
        if line and not line.startswith(("|", ">", "---")):
            text = _LINE_MARK.sub("", line[:_LONGEST_LINE]).replace("**", "")
            # A heading or a list item must not run into the next line.
            is_heading = line.startswith("#") or (line.startswith("**") and line.endswith("**"))
            is_open = (is_heading or bool(_LINE_MARK.match(line))) and not text.endswith(
                (".", ":", "!", "?")
            )
            for sentence in split_sentences(text + is_open * (":" if is_heading else ".")):
                yield from filter(None, _AFTER_LABEL.split(sentence))
