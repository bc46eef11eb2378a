"""A session as exchanges: what the user said, and how the agent answered."""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import asdict

from cockpit.base.clock import iso
from cockpit.base.text import shorten
from cockpit.clients import events as ev
from cockpit.sessions.model import Session
from cockpit.sessions.story import events

_TEXT_LIMIT = 6000
_CUE_REACH = 240  # a correction says so at once; further down it is pasted text
_CORRECTS = re.compile(
    r"^(?:\W*+(?:hm+|ah+|oh|uh|um|but|wait|ok|okay|sorry)\b){0,3}\W*+"
    r"(?:no+(?:pe)?(?:[,.!]| -| no\b| (?:i|we|you|that|it|the|don'?t|not)\b)|stop\b|wrong\b"
    r"|(?:please )?(?:don'?t|do not|never) (?!worry|we\b|you\b|know|mind))"
    r"|\b(?:that|this)(?:'s| is| was) (?:wrong|incorrect|no good|not (?:right|true|correct|what))\b"
    r"|\bi (?:told you|asked you|didn'?t ask|never asked|meant)\b|\bnot what i\b"
    r"|\byou (?:forgot|missed|ignored|skipped|broke|misunderstood|didn'?t|did not|shouldn'?t"
    r"|were supposed|haven'?t|keep|(?:are|'re) wrong)\b"
    r"|\bwhy (?:did|are|would|didn'?t) you\b|\b(?:revert|undo) (?:that|this)\b"
)

# Most of what people say on refusing a tool call is a question or news. These words object.
_OBJECTS = re.compile(
    r"\b(?:don'?t|do not|let'?s not|never|instead|rather|prefer|too \w+|first\W*+$)(?![^.?\n]*\?)"
)


class Exchange(Struct):
    session: str
    number: int  # from 1
    at: float
    prompt: str
    earlier: str  # the reply that the prompt answers
    correction: bool
    reply: str = ""  # the last of its turn

    @property
    def id(self) -> str:
        return f"{self.session}:{self.number}"

    @property
    def summary(self) -> dict[str, object]:
        """As JSON output gives it."""
        return {"id": self.id} | asdict(self) | {"at": iso(self.at)}

    def holds(self, query: str) -> bool:
        text = f"{self.session}\n{self.prompt}\n{self.reply}".casefold()
        return all(word in text for word in query.casefold().split())


def read_exchanges(session: Session) -> list[Exchange]:
    return exchanges_in(session.id, events(session))


def exchanges_in(session_id: str, happened: Iterable[ev.Event]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for event in happened:
        match event:
            case ev.Prompt(text=text) | ev.Answer(text=text, refusal=True) if text.strip():
                earlier = exchanges[-1].reply if exchanges else ""
                refusal = isinstance(event, ev.Answer)
                corrects = bool(exchanges) and _corrects(text, earlier, refusal=refusal)
                number, prompt = len(exchanges) + 1, shorten(text, _TEXT_LIMIT)
                exchanges.append(Exchange(session_id, number, event.at, prompt, earlier, corrects))
            case ev.Reply(text=text) if exchanges:
                exchanges[-1].reply = shorten(text, _TEXT_LIMIT)
            case ev.Restart():
                exchanges = []
    return exchanges


def _corrects(prompt: str, earlier: str, *, refusal: bool) -> bool:
    opening = prompt[:_CUE_REACH].casefold().replace("’", "'")
    if refusal and _OBJECTS.search(opening):
        return True
    cue = _CORRECTS.search(opening)
    # After "Shall I go on?", a "no" is only an answer.
    return bool(cue and not (cue.start() == 0 and earlier.rstrip(" *\n").endswith("?")))
