"""Turning the records of a Claude Code transcript into events."""

import re
from typing import Any

from cockpit.clients import events as ev
from cockpit.clients.claude.jobs import Jobs, background_task
from cockpit.clients.claude.prompts import compact_instructions, message_in, raw_text, remark_in
from cockpit.clients.claude.records import (
    INTERRUPTED,
    PLAN_OPENING,
    blocks,
    branch_of,
    content,
    tool_call,
)
from cockpit.clients.claude.rewinds import Chain
from cockpit.clients.claude.usage import context_tokens, is_boundary, is_reply
from cockpit.clients.events import Events
from cockpit.clients.shared.clean_text import headline, moment, safe
from cockpit.clients.shared.jsonl import JsonRecord, count, string, table, tables, text_of
from cockpit.clients.shared.speakers import answer, refusal
from cockpit.clients.shared.tail import for_parent
from cockpit.clients.shared.tool_calls import OpenCalls, begin, edit, finish, todos

_PLAN_CLOSING = "If you need specific details from before exiting plan mode"
_REFUSALS = (
    "The user doesn't want",
    "Permission to use",
    "Permission for this",
    "<tool_use_error>Sibling tool call",
    "<tool_use_error>Cancelled",
    INTERRUPTED,
)
_USER_SAID = "the user said:\n"
_NOTE_AFTER_FEEDBACK = "\n\nNote: The user's next message"
_NEVER_RAN = re.compile(
    r"<tool_use_error>|(?:Hook )?PreToolUse|Tool permission|Command timed out|Claude requested"
    r"|This (?:Bash )?command |Blocked|.* (?:was blocked|requires approval)"
)
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,3})\b")
_RECAP_HINT = "(disable recaps in /config)"
_CANNED_FEEDBACK = "The user wants to clarify"
# Of all other events, the client records a hook's plain output without sending it to the model.
_EVENTS_THAT_SEND_STDOUT = ("SessionStart", "UserPromptSubmit")


class Translator:
    """Keeps what it must remember between records in `state`, which is part of a cursor."""

    def __init__(self, state: JsonRecord) -> None:
        self._state = state
        self._calls = OpenCalls(state)
        self._chain, self._jobs = Chain(state), Jobs(state)
        self._todos: dict[str, JsonRecord] = state.setdefault("todos", {})

    def events(self, record: JsonRecord) -> Events:
        if record.get("type") == "progress":  # older clients copy a subagent's records here
            inner = table(table(record.get("data")).get("message"))
            copy = inner | {key: record.get(key) for key in ("cwd", "timestamp")}
            yield from for_parent(self.subagent_events(copy), safe(record.get("parentToolUseID")))
        elif record.get("isSidechain"):
            yield from for_parent(self.subagent_events(record), "")
        else:
            at = moment(record.get("timestamp"))
            message = message_in(at, record)
            yield from self._chain.follow(at, record, message)
            yield from self._branch(at, record)
            if message:
                yield from self._message(message, record)
            else:
                yield from self._own(at, record)

    def subagent_events(self, record: JsonRecord) -> Events:
        at, message = moment(record.get("timestamp")), table(record.get("message"))
        if tokens := context_tokens(table(message.get("usage"))):
            yield ev.Usage(at, tokens, safe(message.get("model")) or None)
        for block in blocks(record, "tool_use"):
            self._calls.add(block.get("id"), tool_call(at, block, record.get("cwd")))
        for block in blocks(record, "tool_result"):
            yield from self._result(at, record, block)

    def shared_tasks(self, tasks: list[JsonRecord]) -> Events:
        """The todos as the task list's files have them, which other agents change too."""
        changed = False
        for task in tasks:
            known, status = self._todos.get(safe(task.get("id"))), safe(task.get("status"))
            if known and status in ("completed", "deleted") and known["status"] != "completed":
                known["status"], changed = "completed", True
        if changed:
            yield todos(self._state.get("todos_at", 0), self._todos.values(), "text")

    def _message(self, message: ev.Prompt | ev.Relayed, record: JsonRecord) -> Events:
        yield message
        if isinstance(message, ev.Relayed) and message.author == "client":
            yield from self._jobs.after_message(message.at, raw_text(record))
        elif message.text.startswith(PLAN_OPENING):
            plan = message.text.removeprefix(PLAN_OPENING).partition(_PLAN_CLOSING)[0]
            yield ev.Plan(message.at, plan.strip(), fresh_context=True)

    def _own(self, at: float, record: JsonRecord) -> Events:
        match record.get("type"):
            case "assistant":
                yield from self._assistant(at, record)
            case "user":
                yield from self._user(at, record)
            case "attachment":
                attachment = table(record.get("attachment"))
                yield from self._jobs.after_hook(at, attachment.get("hookName"))
                yield from _hook_text(at, attachment)
            case "system" if is_boundary(record):
                facts = table(record.get("compactMetadata"))
                trigger, size = facts.get("trigger"), count(facts.get("preTokens")) or None
                yield ev.Compaction(at, trigger if trigger in ("auto", "manual") else None, size)
            case "system" if record.get("subtype") == "turn_duration":
                yield ev.TurnEnd(at)
            case "system" if record.get("subtype") == "away_summary":
                if recap := safe(record.get("content")).removesuffix(_RECAP_HINT).strip():
                    yield ev.Recap(at, recap)
            case "custom-title" if title := headline(record.get("customTitle")):
                yield ev.Title(at, title)
            case "pr-link" if url := safe(record.get("prUrl")):
                yield ev.PullRequest(at, url)

    def _branch(self, at: float, record: JsonRecord) -> Events:
        name = branch_of(record)
        if name and name != self._state.get("branch"):
            self._state["branch"] = name
            yield ev.Branch(at, name)

    def _assistant(self, at: float, record: JsonRecord) -> Events:
        text = text_of(content(record))
        if record.get("isApiErrorMessage"):
            yield ev.TurnEnd(at, "error", headline(text) or "")
        if not is_reply(record):
            return
        yield from self._usage(at, record["message"])
        if text := safe(text):
            yield ev.Reply(at, text)
        for block in blocks(record, "tool_use"):
            call = tool_call(at, block, record.get("cwd"))
            self._calls.add(block.get("id"), call, _todo_changes(call, table(block.get("input"))))
            yield from begin(call)

    def _usage(self, at: float, message: JsonRecord) -> Events:
        """Each of a reply's records repeats its usage."""
        tokens = context_tokens(table(message.get("usage")))
        request = [ascii(message.get("id")), tokens]
        if tokens and request != self._state.get("request"):
            self._state["request"] = request
            yield ev.Usage(at, tokens, headline(message.get("model")))

    def _user(self, at: float, record: JsonRecord) -> Events:
        if record.get("isCompactSummary"):
            yield ev.Summary(at, safe(text_of(content(record))))
        elif results := blocks(record, "tool_result"):
            for block in results:
                yield from self._result(at, record, block)
        elif text_of(content(record)).startswith(INTERRUPTED):
            yield ev.TurnEnd(at, "interrupted")
        elif instructions := compact_instructions(at, record):
            yield instructions

    def _result(self, at: float, record: JsonRecord, block: JsonRecord) -> Events:
        call, changes = self._calls.take(block.get("tool_use_id"))
        if call is None:
            return
        output, details = text_of(block.get("content")), table(record.get("toolUseResult"))
        if block.get("is_error"):
            yield from _error(at, call, output)
            return
        has_ended = not (background_task(call, details, output) or details.get("interrupted"))
        code = 0 if call.kind == "command" and has_ended else None
        yield from finish(at, call, "ok", output, code)
        if remark := remark_in(record):
            yield answer(at, call, f"Allow {call.name} {call.target}?", remark)
        yield from self._jobs.after_result(at, call, details, output)
        if call.kind == "edit" and call.target:
            yield edit(at, record.get("cwd"), call.target)
        elif call.kind == "question":
            yield from _choices(at, call, details, output)
        elif changes is not None:
            yield self._change_todos(at, call, changes, details)

    def _change_todos(
        self, at: float, call: ev.ToolCall, changes: Any, details: JsonRecord
    ) -> ev.Todos:
        self._state["todos_at"] = at
        if call.name == "TodoWrite":
            self._todos.clear()
            self._todos.update({f"#{index}": item for index, item in enumerate(changes)})
        elif call.name == "TaskCreate":
            task = table(details.get("task")).get("id", len(self._todos) + 1)
            self._todos[safe(str(task))] = {"text": call.target, "status": "pending"}
        elif changes["status"] == "deleted":
            self._todos.pop(changes["id"], None)
        elif known := self._todos.get(changes["id"]):
            known.update({key: changes[key] for key in ("text", "status") if changes[key]})
        return todos(at, self._todos.values(), "text")


def _todo_changes(call: ev.ToolCall, arguments: JsonRecord) -> object:
    """What a call will do to the todo list if it succeeds; None if it is about something else."""
    match call.name:
        case "TodoWrite":
            return [
                {"text": safe(each.get("content")), "status": safe(each.get("status"))}
                for each in tables(arguments.get("todos"))
            ]
        case "TaskCreate":
            return {}
        case "TaskUpdate":
            return {
                "id": safe(str(arguments.get("taskId"))),
                "text": safe(arguments.get("subject")),
                "status": safe(arguments.get("status")),
            }
    return None


def _error(at: float, call: ev.ToolCall, output: str) -> Events:
    # A command's own output follows its exit code, and must not pass for the person's words.
    exited = _EXIT_CODE.match(output)
    if output.startswith(_REFUSALS):
        yield from finish(at, call, "refused", output)
        said = output.partition(_USER_SAID)[2].partition(_NOTE_AFTER_FEEDBACK)[0]
        if said and not said.startswith(_CANNED_FEEDBACK):
            yield refusal(at, call, said)
    elif INTERRUPTED in output[:80]:
        yield from finish(at, call, "refused", output)
    elif call.kind == "command" and exited:
        yield from finish(at, call, "failed", output, int(exited[1]))
    elif call.kind == "command" and not _NEVER_RAN.match(output):  # older clients name no code
        yield from finish(at, call, "failed", output, 1)
    else:
        yield from finish(at, call, "failed", output)
    if call.kind == "agent":
        yield ev.JobEnd(at, call.id, failed=True)


def _choices(at: float, call: ev.ToolCall, details: JsonRecord, output: str) -> Events:
    for question, text in table(details.get("answers")).items():
        yield answer(at, call, question, text)
    if plan := string(details.get("plan")) or output.partition("## Approved Plan:")[2]:
        yield ev.Plan(at, safe(plan), safe(details.get("filePath")) or None)


def _hook_text(at: float, attachment: JsonRecord) -> Events:
    sent: object = attachment.get("content")
    if attachment.get("type") == "hook_success":
        event = attachment.get("hookEvent") or string(attachment.get("hookName")).partition(":")[0]
        sent = sent if event in _EVENTS_THAT_SEND_STDOUT else None
    elif attachment.get("type") != "hook_additional_context":
        return
    for text in map(string, sent if isinstance(sent, list) else [sent]):
        if text:
            yield ev.HookText(at, text, cut=text.startswith("<persisted-output>"))
