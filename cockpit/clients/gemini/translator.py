"""Turning the changes in a Gemini CLI chat into what happened.

A removal undoes nothing here, since a compaction removes messages too. Only a rewind does.
"""

import re
from contextlib import suppress
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, fingerprint, read_text
from cockpit.clients import events as ev
from cockpit.clients.events import Events
from cockpit.clients.gemini.chat import context_tokens, is_open, is_staged, reopens, unpacked
from cockpit.clients.gemini.messages import (
    hook_texts,
    prompt_text,
    responses,
    tool_call,
    without_hook_text,
)
from cockpit.clients.shared.clean_text import headline, moment, safe
from cockpit.clients.shared.jsonl import JsonRecord, parsed, string, table, tables, text_of
from cockpit.clients.shared.speakers import answer, refusal, relayed, request
from cockpit.clients.shared.tool_calls import begin, edit, finish, questions, todos

_REMEMBERED = 200  # only the newest messages are written again
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,9})$", re.MULTILINE)
_SHELL_WRAPPING = re.compile(
    r"^(?:</?untrusted_context>|Process Group PGID: \d+)$\n?|^Output: ", re.MULTILINE
)
_IN_BACKGROUND = re.compile(r"Command (?:is running in|moved to) background")
_PLAN_APPROVED = re.compile(
    r"^The approved implementation plan is stored at: (.+\.md)$", re.MULTILINE
)
_PLAN_REJECTED = "Plan rejected. User feedback: "
_REFUSALS = ("denied by policy", "requires user confirmation")


class Translator:
    """Keeps what it must remember between records in `state`, which is part of a cursor.

    `phase` follows a compaction: the chat is `reopened`; a message is `held` until the next shows
    whether it was a summary or a resumed session's prompt; `copies` of the kept turns follow.
    """

    def __init__(self, state: JsonRecord, cwd: str | None, *, scripted: bool = False) -> None:
        self._state = state
        self._cwd = cwd
        self._scripted = scripted
        self._told: list[str] = state.setdefault("told", [])
        self._turns: dict[str, str] = state.setdefault("turns", {})  # prompts' ids, by message

    def events(self, record: JsonRecord) -> Events:
        if reopens(record) or "$patch" in record:
            yield from self._release()
            self._state["phase"] = "reopened" if reopens(record) else None
        if target := safe(record.get("$rewindTo")):
            yield from self._release()
            yield from self._rewind(target)
        known_until = self._state.get("at", 0)
        for message in unpacked(record):
            at = moment(message.get("timestamp"))
            if "type" in message and (message is record or at > known_until):
                self._state["at"] = at
                yield from self._in_phase(at, message)

    def _in_phase(self, at: float, message: JsonRecord) -> Events:
        phase = self._state.get("phase")
        if phase == "reopened" and message["type"] == "user" and "displayContent" not in message:
            self._state.update(phase="held", held=[at, safe(prompt_text(message))])
            self._state["held_id"] = safe(message.get("id"))
            yield from _hook_texts(at, message)
        elif phase == "held" and is_staged(message):
            self._state["phase"] = "copies"
            yield ev.Compaction(at, None, self._state.get("used"))
            yield ev.Summary(*self._state.pop("held"))
        elif phase != "copies" or context_tokens(message):
            yield from self._release()
            self._state["phase"] = None
            yield from self._message(at, message)
        elif prompt_text(message):
            yield ev.KeptTurn(at)

    def _release(self) -> Events:
        at, text = self._state.pop("held", (0, ""))
        if text:
            yield self._new_turn(at, self._state.get("held_id", ""), text)

    def _new_turn(self, at: float, message_id: str, text: str) -> ev.Prompt | ev.Relayed:
        asked = request(at, message_id, text, scripted=self._scripted)
        self._turns[message_id], self._state["answered"] = asked.id, False
        if len(self._turns) > _REMEMBERED:
            del self._turns[next(iter(self._turns))]
        return asked

    def _rewind(self, target: str) -> Events:
        """The client also takes back a failed or cancelled turn, which still happened."""
        known = list(self._turns)
        if target in known and (target != known[-1] or self._state.get("answered")):
            yield ev.Rewind(self._state.get("at", 0), self._turns[target])
            for each in known[known.index(target) :]:
                del self._turns[each]
            self._state["answered"] = True

    def _message(self, at: float, message: JsonRecord) -> Events:
        text = text_of(message.get("content"))
        match message["type"]:
            case "user" if self._is_new(message, "user"):
                yield from self._prompt(at, message)
                yield from _hook_texts(at, message)
            case "gemini" if not is_staged(message) or isinstance(message.get("content"), str):
                yield from self._reply(at, message, text)
            case "error":
                self._state["answered"] = False
                yield ev.TurnEnd(at, "error", headline(text) or "")
            case "info" if text.startswith("Request cancelled"):
                self._state["answered"] = False
                yield ev.TurnEnd(at, "interrupted")

    def _prompt(self, at: float, message: JsonRecord) -> Events:
        if not (typed := prompt_text(message)):
            return
        # When a hook sends the agent back, its reason is shown as the person's prompt once more.
        sent = without_hook_text(text_of(tables(message.get("content"))[:1]))
        marks = [fingerprint(typed), fingerprint(sent)]
        shown_before, sent_before = self._state.get("prompt", (None, None))
        if marks[0] != shown_before or marks[1] == sent_before:
            self._state["prompt"] = marks
            yield self._new_turn(at, safe(message.get("id")), typed)
        else:
            yield relayed(at, message.get("id"), sent, "client")

    def _reply(self, at: float, message: JsonRecord, text: str) -> Events:
        if (used := context_tokens(message)) and self._is_new(message, "usage"):
            self._state["used"] = used
            yield ev.Usage(at, used, headline(message.get("model")))
        if text.strip() and self._is_new(message, "text"):
            yield ev.Reply(at, safe(text))
        self._state["answered"] = not message.get("toolCalls")
        for record in tables(message.get("toolCalls")):
            call = tool_call(at, record, self._cwd)
            if agent := safe(record.get("agentId")):
                self._state.setdefault("agents", {})[agent] = call.id
            if self._is_new(record, "call"):
                yield from begin(call)
            if not is_open(record) and self._is_new(record, "result"):
                yield from self._result(moment(record.get("timestamp")) or at, call, record)

    def _result(self, at: float, call: ev.ToolCall, record: JsonRecord) -> Events:
        output = without_hook_text("\n".join(responses(record.get("result"))))
        if call.kind == "command":
            output = _SHELL_WRAPPING.sub("", output)
        code = (
            _exit_code(output) if call.kind == "command" and record["status"] == "success" else None
        )
        outcome = "failed" if code else _outcome(record["status"], output)
        yield from finish(at, call, outcome, output, code)
        if call.kind == "agent":
            yield ev.JobEnd(at, call.id, failed=outcome != "ok")
        if outcome != "ok":
            return
        arguments = table(record.get("args"))
        if call.kind == "edit" and call.target:
            absolute = table(record.get("resultDisplay")).get("filePath")
            yield edit(at, self._cwd, absolute or call.target)
        elif call.name == "write_todos":
            yield todos(at, tables(arguments.get("todos")), "description")
        elif call.name == "exit_plan_mode":
            yield from _plan(at, call, output)
        elif call.name == "ask_user":
            yield from _answers(at, call, arguments, output)

    def _is_new(self, record: JsonRecord, aspect: str) -> bool:
        """A reply is written again each time that it or one of its calls moves on."""
        key = fingerprint(f"{aspect} {record.get('id')}")
        if key in self._told:
            return False
        self._told[:] = [*self._told[-_REMEMBERED:], key]
        return True


def _hook_texts(at: float, message: JsonRecord) -> Events:
    for text in (text_of(message.get("content")), *responses(message.get("content"))):
        yield from (ev.HookText(at, each) for each in hook_texts(text))


def _exit_code(output: str) -> int | None:
    """The client names only a code that is not 0."""
    if _IN_BACKGROUND.match(output) or output.startswith("Command was "):
        return None
    return int(codes[-1]) if (codes := _EXIT_CODE.findall(output)) else 0


def _outcome(status: str, output: str) -> ev.Outcome:
    if status == "success":
        return "ok"
    refused = status == "cancelled" or any(words in output for words in _REFUSALS)
    return "refused" if refused else "failed"


def _plan(at: float, call: ev.ToolCall, output: str) -> Events:
    """The chat only names an approved plan's file, which is read unless it is a link."""
    if output.startswith(_PLAN_REJECTED):
        feedback = output.removeprefix(_PLAN_REJECTED).rpartition("\n\nThe plan is stored at:")[0]
        yield refusal(at, call, feedback)
    elif approved := _PLAN_APPROVED.search(output):
        path = Path(safe(approved[1]))
        with suppress(Refused, OSError):
            if not path.is_symlink() and (text := safe(read_text(path, limit=MIB))):
                yield ev.Plan(at, text, str(path))


def _answers(at: float, call: ev.ToolCall, arguments: JsonRecord, output: str) -> Events:
    given = table(parsed(output).get("answers"))
    for index, question in enumerate(questions(arguments)):
        if text := string(given.get(str(index))):
            yield answer(at, call, question, text)
