"""An estimate of what fills a session's context. Its parts add up to the client's own figure.

The client reports only the total at each request. What arrived between two requests is given
tokens by its length, and never more than the total grew by.
"""

import os
from functools import partial
from typing import Literal, NamedTuple

from msgspec import Struct

from cockpit.activity.entries import tokens_in
from cockpit.base.text import one_line
from cockpit.clients import events as ev
from cockpit.handoff.digest_markers import DIGEST_OPENING
from cockpit.sessions.folds import Fold, continued
from cockpit.sessions.model import Session

Source = Literal["start", "digest", "conversation", "tool"]

_MOST_TOOLS_KEPT = 300
_OTHER_TOOLS = "other tool results"


class Share(NamedTuple):
    source: Source
    name: str
    tokens: int


class _Tally(Fold, Struct):
    start: int | None = None
    total: int | None = None  # at the last request, unless a compaction followed
    digest: int = 0
    tools: dict[str, int] = {}
    arrived: list[Share] = []  # since the last request


class Breakdown:
    """The first look at a session reads its whole transcript, and later ones what is new."""

    def __init__(self) -> None:
        self._session_id, self._tally = "", _Tally()

    def of(self, session: Session, most_tools: int) -> list[Share]:
        """Empty while the size of the context is unknown."""
        if (used := session.context.used) is None:
            return []
        before = self._tally if session.id == self._session_id else _Tally()
        self._tally = continued(before, session, partial(_add, cwd=session.cwd))
        self._session_id = session.id
        return _shares(self._tally, used, most_tools)


def _shares(tally: _Tally, used: int, most_tools: int) -> list[Share]:
    start = min(tally.start or 0, used)
    named = sorted(
        (each for each in tally.tools.items() if each[0] != _OTHER_TOOLS and each[1] >= used / 200),
        key=lambda each: -each[1],
    )[:most_tools]
    others = sum(tally.tools.values()) - sum(tokens for _, tokens in named)
    tools = [Share("tool", *each) for each in (*named, (_OTHER_TOOLS, others))]
    # Clients drop old tool results without a record, so the parts can outgrow the total.
    digest, *tools = _within([Share("digest", "the digest", tally.digest), *tools], used - start)
    rest = used - start - sum(each.tokens for each in (digest, *tools))
    shares = (
        Share("start", "the fixed start: system prompt, tools, instruction files", start),
        digest,
        Share("conversation", "the conversation: requests, replies, thinking, edits", rest),
        *tools,
    )
    return [each for each in shares if each.tokens]


def _add(tally: _Tally, event: ev.Event, cwd: str | None) -> None:
    def arrive(source: Source, characters: int, name: str = "") -> None:
        tally.arrived.append(Share(source, name, tokens_in(characters)))

    match event:
        case ev.Usage():
            _settle(tally, event.tokens)
        case ev.Compaction():
            tally.total, tally.digest, tally.tools, tally.arrived = None, 0, {}, []
        case ev.ToolResult():
            arrive("tool", event.size, _name(event.call, cwd))
        case ev.HookText():
            arrive("digest" if DIGEST_OPENING in event.text else "conversation", len(event.text))
        case ev.Prompt(text=text) | ev.Relayed(text=text) | ev.Summary(text=str(text)):
            arrive("conversation", len(text))


def _settle(tally: _Tally, total: int) -> None:
    growth = total - (tally.total or 0)
    arrived = _within(tally.arrived, growth if growth > 0 else total)
    if tally.start is None:
        tally.start = total - sum(each.tokens for each in arrived)
    for each in arrived:
        if each.source == "digest":
            tally.digest += each.tokens
        elif each.source == "tool":
            tally.tools[each.name] = tally.tools.get(each.name, 0) + each.tokens
    while len(tally.tools) > _MOST_TOOLS_KEPT:
        tokens, name = min((size, key) for key, size in tally.tools.items() if key != _OTHER_TOOLS)
        del tally.tools[name]
        tally.tools[_OTHER_TOOLS] = tally.tools.get(_OTHER_TOOLS, 0) + tokens
    tally.total, tally.arrived = total, []


def _within(shares: list[Share], room: int) -> list[Share]:
    wanted = sum(each.tokens for each in shares)
    if wanted <= room:
        return shares
    return [each._replace(tokens=each.tokens * room // wanted) for each in shares]


def _name(call: ev.ToolCall, cwd: str | None) -> str:
    target = one_line(call.target.removeprefix(f"{cwd}{os.sep}"), 120)
    match call.kind:
        case "read":
            return f"reads of {target}"
        case "command":
            return f"output of {target}"
        case _:
            return f"{call.name} {target}".strip()
