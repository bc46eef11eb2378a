"""The moments at which a checklist applies, and the English wording that tells each."""

import re
from enum import StrEnum


class Moment(StrEnum):
    PLANNING = "planning"
    DONE = "done"
    CLAIM = "claim"
    ALWAYS = "always"

    @property
    def phrase(self) -> str:
        return _WORDING[self][0]

    @property
    def usual_headings(self) -> tuple[str, ...]:
        return _WORDING[self][1:]


_WORDING = {
    Moment.PLANNING: ("Before planning", "Goal", "Options", "Risks", "Plan"),
    Moment.DONE: ("Before claiming done", "Changed", "Verified", "Not verified"),
    Moment.CLAIM: ("Before answering a claim", "Evidence", "Against", "Verdict"),
    Moment.ALWAYS: ("In every reply", "Checked", "Answer"),
}
_NAMED_BY = {
    Moment.DONE: r"\b(?:done|finish\w*|complet\w+|commit\w*|ship\w*|merg\w+|push\w*)\b",
    Moment.PLANNING: r"\b(?:plan\w*|design\w*|start\w*)\b",
    Moment.CLAIM: r"\b(?:claims?|agree\w*|assert\w*|challeng\w+|opinions?)\b",
}
_ASKS_FOR_A_PLAN = (
    r"(?:^|[.?!] |\b(?:a|your|please|let'?s|you|and|first) )plan\b|\bpropose\b"
    r"|\bhow (?:should|would|shall) (?:we|you|i)\b|\bwhat(?:'s| is) the (?:plan|best way)\b"
)
_GIVES_A_PLAN = r"^\W{0,6}(?:\w+ )?plan\W{0,4}$|\bhere(?:'s| is) (?:my|the|a) plan\b"
_MAKES_A_CLAIM = (
    r"\bi (?:think|believe|bet|reckon|suspect|assume|claim)\b"
    r"|\bi(?:'m| am) (?:\w+ )?(?:sure|certain)\b"
    r"|\b(?:right|correct|agreed?|isn't it|no)\?|\b(?:do|don't|would) you agree\b"
    r"|\b(?:obviously|clearly|surely|definitely|is caused by|must be the|the (?:problem|bug) is)\b"
)
# A prompt that opens with a statement, such as "Redis is the bottleneck."
_STATES = (
    r"\A(?!(?:ok|okay|yes|yeah|no|please|let'?s|can|could|here|there|this|that|it|what|why|how|where"
    r"|if|when|check|make|tell|show|add|fix|find|see|i|we|you)\b)"
    r"(?:[\w()'`./-]{1,40} ){1,4}(?:is|are|isn't|aren't|causes|doesn't|can't|never|always) "
    r"[^?\n]{1,120}?(?:[.!](?:\s|\Z)|\Z)"
)
_AGREES = (
    r"\byou(?:'re| are) (?:\w+ )?(?:right|correct)\b|\b(?:good|great) (?:catch|point)\b"
    r"|\bi agree\b|^\W{0,4}(?:agreed|exactly)\b"
)
_FINISHED = r"(?:done|finished|completed?|fixed|implemented|resolved|ready)"
_CLAIMS_DONE = (
    rf"(?:^\W{{0,6}}|[.!] |\b(?:all|is|are|now|been|i|i've|have|it's|that's) ){_FINISHED}\b"
    r"|\b(?:tests|checks) (?:now |all )?pass\b|\b(?:now works|works now|should now work)\b"
)
_ASKS_IF_DONE = rf"\b{_FINISHED}\b[^.?\n]{{0,40}}\?"


def moment_in(text: str) -> Moment:
    """The moment that some words, such as `before I say it is done`, speak of."""
    named = (moment for moment, words in _NAMED_BY.items() if _says(text, words))
    return next(named, Moment.ALWAYS)


def has_come(moment: Moment, prompt: str, reply: str, *, changed_files: bool) -> bool:
    match moment:
        case Moment.PLANNING:
            return _says(prompt, _ASKS_FOR_A_PLAN) or _says(reply, _GIVES_A_PLAN)
        case Moment.CLAIM:
            return _says(prompt, f"{_MAKES_A_CLAIM}|{_STATES}") or _says(reply, _AGREES)
        case Moment.DONE:
            return _says(prompt, _ASKS_IF_DONE) or (changed_files and _says(reply, _CLAIMS_DONE))
        case Moment.ALWAYS:
            return True


def _says(text: str, pattern: str) -> bool:
    return re.search(pattern, text.casefold().replace("’", "'"), re.MULTILINE) is not None
