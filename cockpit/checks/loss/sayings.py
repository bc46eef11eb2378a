"""Which of the user's sentences are meant to last: standing instructions, and choices."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from cockpit.base.text import one_line
from cockpit.notes.similar import key_words

Kind = Literal["instruction", "choice"]

# Past this a prompt is a pasted log or a skill's text, and only its two ends are the user's.
_TYPED_LENGTH, _END_LENGTH = 1500, 400
_LONGEST_SENTENCE = 320
_PASTED = re.compile(r"(?m)```(?s:.*?)(?:```|\Z)|^(?:[>|$#⏺⎿│]| {4}|\t).*")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_CLAUSE = (
    r"(?:^|[,;:(—–]\s?|\s-\s|\b(?:but|and|so|also|please|just|then|ok|okay|yes|no|actually)\s)"
    r"(?:please |also |just )*+"
)
_RULE = re.compile(
    rf"(?i){_CLAUSE}(?:(?:you|we) (?:should |must )?)?(?:always|never)\s(?!mind)"
    rf"|{_CLAUSE}in (?:the )?future\b|\b(?:from now on|going forward|as a rule|(?:each|every) time"
    r" you|whenever you|under no circumstances|without (?:asking|my)|unless i|until i)\b"
    r"|^(?:nunca|siempre|sempre|jamais|toujours|niemals|immer|никогда|всегда)\b"
    r"|永远|始终|务必|禁止|絶対|必ず|항상|절대"
)
_CONSTRAINT = re.compile(
    rf"(?i){_CLAUSE}(?:do not|don'?t|stop \w+ing|(?<!and )avoid|no (?:more|need)|must"
    r"|let'?s (?:not|avoid)|only (?:use|touch|edit|change|commit|run)|remember (?:to|that)"
    r"|(?:i|we) (?:don'?t|do not) (?:want|need|care)|(?:you|we) (?:should ?n[o']t|must|mustn't))\b"
    r"(?! (?:you|we|i|know|think|see|understand|remember|worry|have|get)\b)"
    r"|\b(?:it|they|this) must\b|不要|しないで|하지 마"
)
_CHOICE = re.compile(
    r"(?i)\b(?:(?:let'?s|we'll|we will|we should) (?:just )?(?:go with|go for|stick|stay|use|keep)"
    r"|i(?:'d| would)? (?:prefer|rather)|(?:we|i)(?:'ve| have)? (?:decided|chose|agreed|settled))\b"
    rf"|{_CLAUSE}(?:go with|stick (?:with|to)|(?<!and )(?:use|keep|prefer|leave))\s(?!going)"
    r"|^i think (?-i:[A-D])\b"
)
_ASKS = re.compile(r"(?i)^(?:why|how|what|when|where|which|is|are|does|did|should|can|could)\b")
_NO_SUBJECT = key_words(
    "always never not no don dont t s let lets please just also now ok okay yes go want need must"
    " use keep leave one option any anything all yet both first second those more way like think"
    " make sure prefer rather instead d ll me my"
)


class Saying(Struct, frozen=True):
    kind: Kind
    text: str
    strength: int  # how surely it is meant to last


def sayings_in(prompt: str) -> Iterator[Saying]:
    for sentence in _typed_sentences(prompt):
        if sentence.endswith(("?", "？", ":")) or _ASKS.match(sentence):
            continue
        if _RULE.search(sentence):
            saying = Saying("instruction", sentence, 3)
        elif _CONSTRAINT.search(sentence):
            saying = Saying("instruction", sentence, 2)
        elif _CHOICE.search(sentence):
            saying = Saying("choice", sentence, 1)
        else:
            continue
        # "Let's go with option 2" means nothing once the options are gone.
        if len(subject_words(sentence)) >= (1 if saying.strength > 1 else 2):
            yield saying


def subject_words(text: str) -> frozenset[str]:
    """What a sentence is about, without the words that make it an order."""
    return frozenset(word for word in key_words(text) - _NO_SUBJECT if not word.isdigit())


def _typed_sentences(prompt: str) -> Iterator[str]:
    paragraphs = _PASTED.sub("", prompt.replace("’", "'")).strip().split("\n\n")
    if sum(map(len, paragraphs)) > _TYPED_LENGTH:
        ends = dict.fromkeys((paragraphs[0], paragraphs[-1]))
        paragraphs = [each for each in ends if len(each) <= _END_LENGTH]
    for sentence in _SENTENCE_END.split("\n".join(paragraphs)):
        if 0 < len(sentence := one_line(sentence).lstrip("-*• ")) <= _LONGEST_SENTENCE:
            yield sentence
