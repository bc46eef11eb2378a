"""A session as exchanges: what the user said, and how the agent answered."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import asdict

from cockpit.base.clock import iso
from cockpit.base.text import shorten
from cockpit.clients import events as ev
from cockpit.sessions.folds import events
from cockpit.sessions.model import Session

_TEXT_LIMIT = 6000


class Exchange(Struct):
    session: str
    number: int  # from 1
    at: float
    prompt: str
    earlier: str  # the reply that the prompt answers
    correction: bool  # the user stopped the agent to say this
    typed: str = ""  # the prompt less what was pasted into it
    reply: str = ""  # the last of its turn

    @property
    def id(self) -> str:
        return f"{self.session}:{self.number}"

    @property
    def summary(self) -> dict[str, object]:
        """As JSON output gives it."""
        fields = {name: value for name, value in asdict(self).items() if name != "typed"}
        return {"id": self.id} | fields | {"at": iso(self.at)}

    def holds(self, query: str) -> bool:
        text = f"{self.session}\n{self.prompt}\n{self.reply}".casefold()
        return all(word in text for word in query.casefold().split())


def read_exchanges(session: Session) -> list[Exchange]:
    return exchanges_in(session.id, events(session))


def exchanges_in(session_id: str, happened: Iterable[ev.Event]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    interrupted = False
    for event in happened:
        match event:
            case ev.Prompt(text=text) | ev.Answer(text=text, refusal=True) if text.strip():
                earlier = exchanges[-1].reply if exchanges else ""
                stopped = bool(exchanges) and (interrupted or isinstance(event, ev.Answer))
                corrects, interrupted = stopped and not text.rstrip().endswith("?"), False
                number, prompt = len(exchanges) + 1, shorten(text, _TEXT_LIMIT)
                typed = (
                    shorten(event.typed, _TEXT_LIMIT) if isinstance(event, ev.Prompt) else prompt
                )
                exchanges.append(
                    Exchange(session_id, number, event.at, prompt, earlier, corrects, typed)
                )
            case ev.Reply(text=text) if exchanges:
                exchanges[-1].reply = shorten(text, _TEXT_LIMIT)
            case ev.TurnEnd(outcome="interrupted"):
                interrupted = True
            case ev.Restart():
                exchanges, interrupted = [], False
    return exchanges
