"""Which of the user's sentences are meant to last: standing instructions, and choices."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from cockpit.base.text import one_line
from cockpit.prose.similar import key_words

InstructionKind = Literal["instruction", "choice"]

_TYPED_LENGTH = 1500  # A longer prompt is mostly pasted, apart from its two ends.
_END_LENGTH = 400
_LONGEST_SENTENCE = 320
_PASTED = re.compile(r"(?m)```(?s:.*?)(?:```|\Z)|^(?:[>|$#⏺⎿│]| {4}|\t).*")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_REASON = re.compile(r"(?i)\s(?:-|—|–|because|since|as it|so that)\s|;\s")
_CLAUSE = (
    r"(?:^|[,;:(—–]\s?|\s-\s|\b(?:but|and|so|also|please|just|then|ok|okay|yes|no|actually"
    r"|you to|sure to|sure you|that you|that we)\s)(?:please |also |just |bitte |por favor ){0,3}+"
)
_RULE = re.compile(
    rf"(?i){_CLAUSE}(?:(?:you|we) )?(?:always|never)\s(?!mind)"
    r"(?!\w+(?:[^eb]ed|[^su]s)\b)"  # "…but never called" describes
    r"|\b(?:should|must) (?:always|never)\b(?! have\b)"
    rf"|{_CLAUSE}in (?:the )?future\b|\b(?:from now on|going forward|as a rule|(?:each|every) time"
    r" you|whenever you|under no circumstances|without (?:asking|my)|unless i|until i"
    r"|off[- ]limits|(?:rule|constraint)s?(?=: \w))\b"
    rf"|{_CLAUSE}(?:nunca|siempre|sempre|jamais|toujours|niemals|nie|immer|никогда|всегда)\b"
    r"|\b(?:ab (?:jetzt|sofort)|a partir de a[hg]ora|de ahora en adelante|désormais|отныне)\b"
    r"|\bne \w+ jamais\b|永远|始终|务必|禁止|絶対|必ず|항상|절대"
)
_CONSTRAINT = re.compile(
    rf"(?i){_CLAUSE}(?:do not|don'?t|stop \w+ing|(?<!and )avoid|no (?:more|need|new)|must"
    r"|let'?s (?:not|avoid)|only (?:use|touch|edit|change|commit|run|work)"
    r"|remember(?: to| that|(?=:))"
    r"|(?:i|we) (?:don'?t|do not) (?:want|need|care)|(?:you|we) (?:should ?n[o']t|must|mustn't))\b"
    r"(?! (?:you|we|i|know|think|see|understand|remember|worry|have|get)\b)"
    r"(?! \w+ anything(?:[,.]|$))"  # only for this turn
    r"|\b(?:it|they|this) must\b|\b(?:must|has to|have to|needs? to) (?:not|stay|remain|keep)\b"
    r"|^(?:no|não|ne|не) (?:toqu?e|cambie|modifi|uses?\b|alter|touche|трога|меня[йт]|использу)"
    r"|\bbitte (?:nicht|kein)|不要|不得|しないで|하지 마"
)
_CHOICE = re.compile(
    r"(?i)\b(?:(?:let'?s|we'll|we will|we should|we're|we are) (?:just )?"
    r"(?:go with|going with|go for|stick|sticking|stay|staying|use|keep(?! in mind)|keeping)"
    r"|i(?:'d| would)? (?:prefer|rather)|(?:we|i)(?:'ve| have)? (?:decided|chose|agreed|settled))\b"
    rf"|{_CLAUSE}(?:go with|stick (?:with|to)|(?<!and )(?:use|keep|prefer|leave))\s"
    r"(?!going|in mind|them\b)|^i think (?-i:[A-D])\b|^decision:"
)
_ASKS = re.compile(r"(?i)(?:why|how|what|where|which|is|are|does|did|should|can|could)\b")
_NO_SUBJECT = key_words(
    "always never not no don dont t s let lets please just also now ok okay yes go want need must"
    " use keep leave one option any anything all yet both first second those more way like think"
    " make sure prefer rather instead d ll re ve me my recommended going forward remember"
)


class Instruction(Struct, frozen=True):
    kind: InstructionKind
    text: str
    gist: str  # the part that a summary has to repeat
    strength: int  # how surely it is meant to last, from 1 to 3


def sayings_in(prompt: str) -> Iterator[Instruction]:
    for sentence, is_surely_typed in _sentences(prompt):
        saying = _saying(sentence)
        if saying and (is_surely_typed or saying.kind == "instruction"):
            yield saying


def choice_in(question: str, answer: str) -> Instruction | None:
    """The user's answer to the agent's question, unless they only asked back."""
    statements = (sentence for sentence, _ in _sentences(answer) if not _is_question(sentence))
    if not (statement := next(statements, None)):
        return None
    text = f"{one_line(question, 200)} → {one_line(answer, 200)}"
    return Instruction("choice", text, _REASON.split(statement)[0], 2)


def subject_words(text: str) -> frozenset[str]:
    """What a sentence is about, without the words that make it an order."""
    return frozenset(word for word in key_words(text) - _NO_SUBJECT if not word.isdigit())


def _saying(sentence: str) -> Instruction | None:
    if _is_question(sentence) or sentence.endswith(":"):
        return None
    kinds: tuple[tuple[re.Pattern[str], InstructionKind, int], ...] = (
        (_RULE, "instruction", 3),
        (_CONSTRAINT, "instruction", 2),
        (_CHOICE, "choice", 1),
    )
    for wording, kind, strength in kinds:
        if found := wording.search(sentence):
            gist = _gist(sentence, found)
            # "Let's go with option 2" means nothing once the options are gone.
            return Instruction(kind, sentence, gist, strength) if subject_words(gist) else None
    return None


def _gist(sentence: str, wording: re.Match[str]) -> str:
    """The clause that has the wording, and what follows up to the user's reason."""
    before, after = sentence[: wording.end()], sentence[wording.end() :]
    lead_in = _REASON.split(before)[-1].rpartition(", ")[2]
    return lead_in + _REASON.split(after)[0]


def _is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？", "?)")) or bool(_ASKS.match(sentence))


def _sentences(prompt: str) -> Iterator[tuple[str, bool]]:
    """Each sentence outside quotations and code, and whether the user surely typed it."""
    paragraphs = _PASTED.sub("", prompt.replace("’", "'")).strip().split("\n\n")
    is_short = sum(map(len, paragraphs)) <= _TYPED_LENGTH
    for at, paragraph in enumerate(paragraphs):
        is_an_end = at in (0, len(paragraphs) - 1) and len(paragraph) <= _END_LENGTH
        for sentence in _SENTENCE_END.split(paragraph):
            if 0 < len(sentence := one_line(sentence).lstrip("-*• ")) <= _LONGEST_SENTENCE:
                yield sentence, is_short or is_an_end
