"""How the user's answers reach a client: through a server of its own, or through our hooks.

The base class is a client with neither. There a reply reaches only a busy agent, after a tool call.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.clients.api.dialect import HookCall
from cockpit.clients.events import ToolKind

if TYPE_CHECKING:
    from cockpit.clients.api.dialect import Json

ANSWERED_ALREADY = "That request is no longer open, so nothing was sent."
_LONGEST_REQUEST = 100_000  # characters


class Permission(Struct, frozen=True):
    """A request as it is shown. Make one with `permission`."""

    title: str
    text: str
    tool: ToolKind
    id: str = ""
    hidden: str = ""  # why `text` is not all of it, so that it can be denied and not allowed


class Verdict(Struct, frozen=True):
    allow: bool
    words: str = ""  # the answer to a question


class Channel:
    """`CHANNEL` in `cockpit.clients.NAME.channel`."""

    CAN_HEAR_BELL: ClassVar[bool] = False
    WAKES_WITH_REPLIES: ClassVar[bool] = False  # else the wake only brings on a prompt's hook
    # Why a request that is on screen may have no answer here.
    NO_VERDICT: ClassVar[str] = "This client takes no answer to a request from outside."

    # Through the client's server

    def pushes(self, profile: Path, session_id: str, *, is_idle: bool) -> bool:
        """Whether `push` would reach the agent now."""
        return False

    def push(self, profile: Path, session_id: str, text: str) -> None:
        """Hand the client a message of the user's."""
        raise Refused("This client takes no message from outside.")

    def open_permission(self, profile: Path, session_id: str) -> Permission | None:
        return None

    def decide(
        self, profile: Path, session_id: str, permission: Permission, verdict: Verdict
    ) -> None:
        raise Refused(ANSWERED_ALREADY)

    # Through hooks

    def hears_bell(self, profile: Path) -> bool:
        """Whether, as installed, it runs our hook when the bell's file changes."""
        return False

    def permission_in(self, call: HookCall) -> Permission | None:
        """The request of a WAIT, if the client's own dialog works while this hook waits."""
        return None

    def dialog_watch(self, call: HookCall) -> Callable[[], bool]:
        """A test of whether the client still asks."""
        return lambda: False

    def verdict_answer(self, call: HookCall, verdict: Verdict) -> "Json":
        """What the waiting hook prints."""
        return {}


def permission(title: str, text: str, tool: ToolKind, request_id: str = "") -> Permission:
    """Nobody may allow what they have not seen, so each character shows or `hidden` says why."""
    title, text, hidden = _visible(title), _visible(text), ""
    if len(title) + len(text) > _LONGEST_REQUEST:
        title, text = scrub(title[:200]), "Too long to show here."
        hidden = "The request is too long to show here."
    elif (redacted := (scrub(title), scrub(text))) != (title, text):
        title, text = redacted
        hidden = "Part of the request is redacted here."
    return Permission(title, text, tool, request_id, hidden)


def spelled_out(arguments: Mapping[str, object]) -> str:
    """Every argument with its name. A command's lines are marked, so none can pass for another."""
    lines, others = [], {name: each for name, each in arguments.items() if each not in (None, "")}
    if isinstance(others.get("command"), str):
        lines.append(marked("$ ", others.pop("command")))
    for name, value in others.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        lines.append(f"{name}: {text}".replace("\n", "\n  "))
    return "\n".join(lines)


def marked(sign: str, text: object) -> str:
    """Each line behind a sign, as in a diff."""
    return "\n".join(sign + line for line in str(text).removesuffix("\n").split("\n"))


def _visible(text: str) -> str:
    """Control characters and invisible ones as escapes, such as `\\x1b`."""
    return "".join(
        each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1]
        for each in text[: _LONGEST_REQUEST + 1]
    )
