"""What a transcript or an old handoff says was left to do, and what it says was done."""

import re
from typing import Literal

from msgspec import Struct

TraceKind = Literal["todo", "deferral", "handoff", "model", "answer"]
TEXT_LIMIT = 300
CONTEXT_LIMIT = 900
_NUMBERING = re.compile(r"^(?:Task|Phase|Step|Commit) \d+: ")


class Trace(Struct, frozen=True):
    kind: TraceKind
    text: str
    at: float
    origin: str  # a session's id, or a commit and the page's name
    context: str = ""


class Traces(Struct):
    left: dict[str, Trace] = {}  # by text
    finished: dict[str, float] = {}  # when each text was last said to be done

    def finish(self, text: str, at: float) -> None:
        self.left.pop(text, None)
        self.finished[text] = max(at, self.finished.get(text, at))

    def without(self, *kinds: TraceKind) -> "Traces":
        left = {text: trace for text, trace in self.left.items() if trace.kind not in kinds}
        return Traces(left, self.finished)


def unnumbered(text: str) -> str:
    return _NUMBERING.sub("", text)
