"""The entries of a session: each thing that was said, and each tool call with its result."""

import math
from typing import Literal

from msgspec import Struct, structs

from cockpit.base.figures import thousands
from cockpit.base.text import one_line, shorten
from cockpit.clients import events as ev
from cockpit.clients.shared.clean_text import safe
from cockpit.handoff.digest_markers import DIGEST_OPENING

Kind = Literal["person", "relayed", "reply", "call", "notice", "request"]
Outcome = ev.Outcome | Literal["unknown"]  # of a command whose exit code was not recorded
Key = tuple[Kind, float, str]

_LONGEST_SUMMARY = 200
_CHARACTERS_PER_TOKEN = 3.5  # tool output is mostly code


class Entry(Struct, frozen=True):
    """A `request` is the question or the permission that a session waits for now."""

    kind: Kind
    at: float
    title: str  # who spoke, the tool's name, or what a notice is about
    text: str  # of a call: its target. Its input and output are too large to keep
    call_id: str = ""
    tool: ev.ToolKind | None = None
    outcome: Outcome | None = None  # None while a call has no result
    summary: str = ""  # the result in a line
    duration: float | None = None

    @property
    def key(self) -> Key:
        """The same in every reading of the transcript."""
        return self.kind, self.at, self.call_id or self.title + self.text[:_LONGEST_SUMMARY]


def entry_of(event: ev.Event) -> Entry | None:
    """None for an event that a reader need not see."""
    match event:
        case ev.Prompt():
            return Entry("person", event.at, "you", event.text)
        case ev.Answer():
            return Entry("person", event.at, "you", event.text)
        case ev.Relayed():
            return Entry("relayed", event.at, event.name or event.author, event.text)
        case ev.Reply():
            return Entry("reply", event.at, "agent", event.text)
        case ev.ToolCall():
            return Entry("call", event.at, event.name, event.target, event.id, event.kind)
        case ev.ToolResult(call=call):
            begun = Entry("call", call.at, call.name, call.target, call.id, call.kind)
            return structs.replace(
                begun, outcome=_outcome(event), summary=_summary(event), duration=event.duration
            )
        case _:
            return _notice(event)


def _notice(event: ev.Event) -> Entry | None:
    match event:
        case ev.Compaction(tokens_before=tokens):
            title, text = f"compacted at {thousands(tokens)}" if tokens else "compacted", ""
        case ev.Summary(text=str(text)):
            title = "the client's summary"
        case ev.Recap(text=text):
            title = "the client's recap"
        case ev.Plan(text=text, fresh_context=False):
            title = "plan accepted"
        case ev.HookText() if DIGEST_OPENING in event.text:
            title, text = "digest, cut" if event.cut else "digest", safe(event.text)
        case ev.TurnEnd(outcome="interrupted"):
            title, text = "interrupted", ""
        case ev.TurnEnd(outcome="error"):
            title, text = f"stopped: {event.error}", ""
        case _:
            return None
    return Entry("notice", event.at, title, text)


def is_summed_up(call: ev.ToolCall, text: str) -> bool:
    """Whether an entry needs this input or output. Of a file that was read, the size will do."""
    return call.kind in ("command", "edit") or (
        call.kind != "read" and len(text) <= _LONGEST_SUMMARY
    )


def _outcome(result: ev.ToolResult) -> Outcome:
    """A client also says "ok" of a command that it only started, or that a script ran."""
    is_unproven = result.call.kind == "command" and result.exit_code is None
    return "unknown" if is_unproven and result.outcome == "ok" else result.outcome


def _summary(result: ev.ToolResult) -> str:
    output, kind = result.output.strip(), result.call.kind
    if result.outcome == "refused":
        return "refused"
    last_line = one_line(output.rpartition("\n")[2][: 2 * _LONGEST_SUMMARY])
    is_readable = len(last_line) <= _LONGEST_SUMMARY and any(map(str.isalnum, last_line))
    if result.outcome == "failed" or (kind == "command" and is_readable):  # a verdict comes last
        return shorten(last_line, _LONGEST_SUMMARY)
    if kind in ("edit", "question"):
        return ""
    if output and is_readable and "\n" not in output:
        return last_line
    return f"~{thousands(tokens_in(result.size))} tokens" if result.size else ""


def tokens_in(characters: int) -> int:
    return math.ceil(characters / _CHARACTERS_PER_TOKEN)


def change_counts(diff: str) -> str:
    """`+12 −3`."""
    lines = [line for line in diff.split("\n") if not line.startswith(("+++ ", "--- "))]
    added, removed = (sum(line.startswith(sign) for line in lines) for sign in "+-")
    return f"+{added} −{removed}" if added or removed else ""
