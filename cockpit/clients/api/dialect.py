"""What the hooks need from a client: its events as neutral calls, and our answers in its words.

The after-tool hook imports this module and the client's `dialect`, so neither may import more than
`os`, `json` and what those bring; even `typing` is too slow. Import the rest inside the functions
that the after-tool hook never calls.
"""

from __future__ import annotations

import os
from enum import StrEnum

from cockpit.clients.shared.jsonl import string

TYPE_CHECKING = False

# The installed line hides every failure, so `doctor` needs a call that is answered.
DOCTORS_CALL = {"hook_event_name": "CockpitDoctor"}
DOCTORS_ANSWER = {"cockpit": "ok"}

# Only a line with this flag has the timeout that lets a hook wait for the user's answer.
WAIT_FLAG = "--wait"
ANSWER_SECONDS = 86_400
WAKE_EXIT_CODE = 75


class Door(StrEnum):
    """How a context began."""

    START = "start"
    CLEAR = "clear"
    COMPACT = "compact"
    RESUME = "resume"
    FORK = "fork"
    PLAN = "plan"  # a plan was accepted into a fresh context


class HookEvent(StrEnum):
    """What a client's event means to the cockpit."""

    START = "start"
    PROMPT = "prompt"
    TOOL = "tool"  # a tool call has ended, well or badly
    REQUEST = "request"  # a request is about to go out, and compacts first if the context is full
    WAIT = "wait"  # the agent needs a permission or an answer
    ANSWER = "answer"  # and has got it
    BELL = "bell"  # the dashboard has a reply, perhaps for another session
    INTERRUPT = "interrupt"
    STOP = "stop"
    COMPACT = "compact"  # a compaction is about to begin
    END = "end"


class HookCall:
    """One event from a client."""

    def __init__(
        self,
        event: HookEvent,
        payload: Json,
        *,
        door: Door = Door.START,
        text: str = "",
        edits: tuple[str, ...] = (),
        todos: tuple[str, ...] | None = None,
        heard: bool = False,
        subagent: bool = False,
        again: bool = False,
        failed: bool = False,
        window: tuple[str, int | None] | None = None,
    ) -> None:
        self.event = event
        self.payload = payload
        self.session: str = payload["session_id"]
        self.cwd: str = payload.get("cwd") or os.getcwd()
        self.transcript: str | None = payload.get("transcript_path")
        self.door = door  # START: how the context began. END: CLEAR, if that is why it ended
        self.text = text  # the prompt, what the agent waits for, or its last reply
        self.edits = edits  # the files that the tool call changed, absolute or from `cwd`
        self.todos = todos  # the open ones, if the call set them and the transcript may not show it
        self.heard = heard  # whether text in the answer reaches the model
        self.subagent = subagent
        self.again = again  # STOP: a hook has already sent the agent back in this turn
        self.failed = failed  # STOP: the turn ended in an error, so there is nothing to check
        self.window = window  # the model and the size of its window, if the event states them


class Traits:
    """Where clients differ in ways that the hooks must allow for."""

    def __init__(
        self,
        *,
        limit: int,
        unit: Literal["utf-8", "utf-16"],
        announces_starts: bool = True,
        repeats_starts: bool = False,
        compacts_after_hooks: bool = False,
        lingers: bool = False,
        drops_failed_prompts: bool = False,
        steers_summary: bool = False,
    ) -> None:
        self.limit = limit  # the most hook text that arrives whole, in code units of `unit`
        self.unit = unit
        # Without start events, a session's first prompt from each process counts as one.
        self.announces_starts = announces_starts
        # One prompt may bring several starts, and then the first digest is enough.
        self.repeats_starts = repeats_starts
        # No event follows a compaction, but what a hook says just before one survives it.
        self.compacts_after_hooks = compacts_after_hooks
        # A session stays loaded after the user has left it, so an idle one may be a predecessor.
        self.lingers = lingers
        # A prompt that gets no reply leaves the history, and takes our text with it.
        self.drops_failed_prompts = drops_failed_prompts
        # What a hook says just before a compaction joins the request for the summary.
        self.steers_summary = steers_summary

    def size(self, text: str) -> int:
        """The length of `text` as this client counts it."""
        if self.unit == "utf-8":
            return len(text.encode("utf-8", "replace"))
        return len(text.encode("utf-16-le", "replace")) // 2


def is_switched_off() -> bool:
    return os.environ.get("COCKPIT_OFF", "0") not in ("", "0")


def command_call(payload: Json) -> HookCall | None:
    """The call for one of the events that Claude Code and Codex word alike."""
    subagent = bool(payload.get("agent_id"))
    match event := payload.get("hook_event_name"):
        case "SessionStart":
            door = door_named(payload.get("source"))
            return HookCall(HookEvent.START, payload, door=door, heard=True, subagent=subagent)
        case "UserPromptSubmit":
            prompt = string(payload.get("prompt"))
            return HookCall(HookEvent.PROMPT, payload, text=prompt, heard=True, subagent=subagent)
        case "Stop" | "StopFailure":
            return HookCall(
                HookEvent.STOP,
                payload,
                text=string(payload.get("last_assistant_message")),
                again=payload.get("stop_hook_active") is True,
                failed=event == "StopFailure",
                subagent=subagent,
            )
        case "PreCompact":
            return HookCall(HookEvent.COMPACT, payload, subagent=subagent)
        case "SessionEnd":
            door = Door.CLEAR if payload.get("reason") == "clear" else Door.START
            return HookCall(HookEvent.END, payload, door=door, subagent=subagent)
    return None


def door_named(source: object) -> Door:
    """The door in the words that the clients with command hooks share."""
    return Door(string(source)) if source in ("clear", "compact", "resume", "fork") else Door.START


def command_answer(call: HookCall, *, context: str, notice: str, send_back: str) -> Json:
    """An answer in the shape that the clients with command hooks share."""
    answer: Json = {}
    if context:
        event = call.payload["hook_event_name"]
        answer["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": context}
    if send_back:
        answer |= {"decision": "block", "reason": send_back}
    if notice:
        answer["systemMessage"] = notice
    return answer


if TYPE_CHECKING:
    from typing import Any, Literal, Protocol

    Json = dict[str, Any]

    class Dialect(Protocol):
        """The module `cockpit.clients.NAME.dialect`."""

        TRAITS: Traits

        def parse(self, payload: Json) -> HookCall | None:
            """The call that a payload stands for; None for an event that we have no use for."""

        def usage(self, call: HookCall) -> tuple[int | None, str | None]:
            """The tokens in context and the model, read from the end of the record alone."""

        def answer(
            self, call: HookCall, *, context: str, notice: str, send_back: str
        ) -> Json | str:
            """What to print; nothing is printed for `{}`. Any of the texts may be empty.

            `context` is for the model, and given only if `call.heard`, or to steer a summary.
            `notice` is for the user. `send_back` comes only at STOP, and is the reason why the
            agent must go on.
            """

        def terminal(self, call: HookCall) -> int | None:
            """The client process that serves this terminal alone, and so outlives `/clear`."""

        def scripted(self, call: HookCall) -> bool:
            """Whether no person is at this session, where a hook can tell and the record cannot."""

        def predecessor(self, call: HookCall) -> str | None:
            """The session that a new one came from, where the client's own files tell."""

        def accepted_plan(self, call: HookCall) -> str | None:
            """The plan's text, if this END or first PROMPT hands one over to a fresh context."""
