"""Turning the records of a Codex rollout, in either dialect, into events."""

import re

from cockpit.clients import events as ev
from cockpit.clients.codex import plans
from cockpit.clients.codex.commands import (
    SHELL_TOOLS,
    Commands,
    command_call,
    outcome_of,
    read_output,
)
from cockpit.clients.codex.prompts import message_in
from cockpit.clients.codex.rollouts import is_scripted
from cockpit.clients.codex.usage import context_tokens
from cockpit.clients.events import Events
from cockpit.clients.shared.clean_text import LONGEST_TOOL_TEXT, file_name, headline, moment, safe
from cockpit.clients.shared.jsonl import JsonRecord, count, parsed, string, table, tables, text_of
from cockpit.clients.shared.speakers import PICTURE, relayed
from cockpit.clients.shared.tool_calls import (
    OpenCalls,
    Tools,
    begin,
    call_of,
    choice,
    edit,
    finish,
    questions,
    todos,
)

_TOOLS: Tools = {
    "request_user_input": ("question", "questions"),
    "spawn_agent": ("agent", "message"),
    "view_image": ("read", "path"),
}
_NAMED_AGENT: tuple[ev.ToolKind, str] = ("agent", "task_name")
_PATCHED = re.compile(r"^[AMD] (.+)$", re.MULTILINE)
_PATCH_FILES = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_PATCH_APPLIED = "Success. Updated the following files:"
_TURNS_KEPT = 200
_AGENT_ENDS = ("completed", "errored", "failed", "interrupted", "shutdown", "closed")
_HOOK_CONTENT = "hooks.additional_context"


class Translator:
    """Keeps what it must remember between records in `state`, which is part of a cursor."""

    def __init__(self, state: JsonRecord, profile: str) -> None:
        self._state = state
        self._profile = profile
        self._calls = OpenCalls(state)
        self._commands = Commands(state)
        self._turns: list[str] = state.setdefault("turns", [])  # the ids of their prompts
        self._agents: dict[str, str] = state.setdefault("agents", {})  # calls, by thread or path

    def events(self, record: JsonRecord) -> Events:
        at, payload = moment(record.get("timestamp")), table(record.get("payload"))
        yield from self._usage(at, record)
        match record.get("type"):
            case "session_meta" | "turn_context":
                self._state["cwd"] = file_name(payload.get("cwd")) or self._state.get("cwd")
                self._state["model"] = headline(payload.get("model")) or self._state.get("model")
                self._note_mode(table(payload.get("collaboration_mode")).get("mode"))
                if record["type"] == "session_meta":
                    self._state["scripted"] = is_scripted(payload)
                if branch := safe(table(payload.get("git")).get("branch")):
                    yield ev.Branch(at, branch)
            case "compacted":
                self._state["tokens"], before = None, self._state.get("tokens")
                yield ev.Compaction(at, tokens_before=before)
                preamble, _, summary = string(payload.get("message")).partition("\n")
                history = tables(payload.get("replacement_history"))
                kept = any(each.get("role") == "user" for each in history)
                yield ev.Summary(at, safe(summary or preamble) or None, kept_prompts=kept)
            case "event_msg" if payload.get("type") == "item_completed":
                yield from self._item(at, table(payload.get("item")))
            case "event_msg":
                yield from self._message(at, payload)
            case "response_item":
                yield from self._response(at, payload)

    def _usage(self, at: float, record: JsonRecord) -> Events:
        """Two kinds of record report each request."""
        if (tokens := context_tokens(record)) and tokens != self._state.get("tokens"):
            self._state["tokens"] = tokens
            yield ev.Usage(at, tokens, self._state.get("model"))

    def _message(self, at: float, payload: JsonRecord) -> Events:
        match payload.get("type"):
            case "user_message":
                has_picture = payload.get("images") or payload.get("local_images")
                text = string(payload.get("message")).strip()
                yield from self._prompt(at, text or (PICTURE if has_picture else ""))
            case "task_started":
                self._note_mode(payload.get("collaboration_mode_kind"))
            case "thread_rolled_back":
                yield from self._roll_back(at, count(payload.get("num_turns")))
            case "sub_agent_activity":
                yield from self._agent_news(at, payload.get("event_id"), payload)
            case "agent_message" if text := safe(payload.get("message")):
                yield ev.Reply(at, text)
            case "patch_apply_end":
                status = "completed" if payload.get("success") else payload.get("status", "failed")
                yield from self._patch(
                    at, payload | {"id": payload.get("call_id"), "status": status}
                )
            case "task_complete" if error := payload.get("error"):
                yield ev.TurnEnd(at, "error", headline(table(error).get("message") or error) or "")
            case "task_complete":
                yield ev.TurnEnd(at)
            case "turn_aborted":
                yield ev.TurnEnd(at, "interrupted")

    def _item(self, at: float, item: JsonRecord) -> Events:
        match item.get("type"):
            case "UserMessage":
                parts = item.get("content")
                has_picture = any(
                    "image" in string(each.get("type")).lower() for each in tables(parts)
                )
                yield from self._prompt(
                    at, text_of(parts).strip() or (PICTURE if has_picture else "")
                )
            case "AgentMessage" if text := safe(text_of(item.get("content"))):
                yield ev.Reply(at, text)
            case "Plan":
                self._state["plan"] = safe(item.get("text"))
            case "FileChange":
                yield from self._patch(at, item)
            case "CommandExecution":
                yield from self._commands.item(at, item)
            case "SubAgentActivity":
                yield from self._agent_news(at, item.get("id"), item)
            case "CollabAgentToolCall":
                self._state["delegates"] = True

    def _note_mode(self, mode: object) -> None:
        if mode:
            self._state["planning"] = mode == "plan"

    def _prompt(self, at: float, text: str) -> Events:
        if not text:
            return
        if text.startswith(plans.ACCEPTED_IN_APP):
            self._state["plan"] = safe(text.removeprefix(plans.ACCEPTED_IN_APP))
            text = plans.ACCEPTED
        self._state["messages"] = number = self._state.get("messages", 0) + 1
        # Only a message in the same instant as the last needs the number to tell it apart.
        key = [at, number] if at == self._state.get("asked_at") else at
        message = message_in(at, key, text, scripted=bool(self._state.get("scripted")))
        self._state["asked_at"] = at
        yield message
        if isinstance(message, ev.Relayed) and message.author != "script":
            news = parsed(message.text)
            yield from self._agent_ended(at, news.get("agent_path") or news.get("agent_id"))
            return
        self._turns[:] = [*self._turns, message.id][-_TURNS_KEPT:]
        # People accept a plan in any words, but they must leave plan mode to have it carried out.
        is_accepted = message.text == plans.ACCEPTED or not self._state.get("planning")
        if is_accepted and (proposed := self._state.pop("plan", None)):
            yield ev.Plan(at, proposed)
        elif plan := plans.handed_over(at, message.text, self._profile):
            yield plan

    def _roll_back(self, at: float, turns: int) -> Events:
        if turns and (undone := self._turns[-turns:]):
            del self._turns[-turns:]
            self._state.pop("plan", None)
            yield ev.Rewind(at, undone[0])

    def _agent_news(self, at: float, call_id: object, news: JsonRecord) -> Events:
        self._state["delegates"] = True
        if news.get("kind") == "started":
            self._name_agent(safe(call_id), news.get("agent_thread_id"), news.get("agent_path"))
        elif news.get("kind") in _AGENT_ENDS:
            yield from self._agent_ended(at, news.get("agent_thread_id"))

    def _name_agent(self, call_id: str, *names: object) -> None:
        self._agents.update({safe(name): call_id for name in names if string(name)})

    def _agent_ended(self, at: float, name: object) -> Events:
        if job := self._agents.get(safe(name)):
            yield ev.JobEnd(at, job)

    def _patch(self, at: float, item: JsonRecord) -> Events:
        changes = table(item.get("changes"))
        call = self._calls.take(item.get("id"))[0] or _patch_call(at, item.get("id"), list(changes))
        outcome = outcome_of(item.get("status"), None)
        yield from finish(at, call, outcome, string(item.get("stderr")))
        if outcome == "ok":
            for path, change in changes.items():
                for name in filter(None, (path, string(table(change).get("move_path")))):
                    yield edit(at, self._state.get("cwd"), name)

    def _response(self, at: float, payload: JsonRecord) -> Events:
        match payload.get("type"):
            case "function_call" | "custom_tool_call":
                yield from self._call(at, payload)
            case "function_call_output" | "custom_tool_call_output":
                yield from self._output(at, payload)
            case "message" if payload.get("role") == "developer":
                yield from _hook_text(at, payload)
            case "agent_message":
                text, sender = text_of(payload.get("content")), string(payload.get("author"))
                yield relayed(at, at, text.partition("Payload:\n")[2] or text, "agent", sender)
                if text.startswith("Message Type: FINAL_ANSWER"):
                    yield from self._agent_ended(at, sender)

    def _call(self, at: float, payload: JsonRecord) -> Events:
        name = payload.get("name")
        # A script's plan leaves no record.
        if name == "exec" and "tools.update_plan" in string(payload.get("input")):
            yield ev.Todos(at, None)
        if (commands := self._commands.call(at, payload)) is not None:
            yield from commands
            return
        arguments = parsed(payload.get("arguments"))
        if name == "spawn_agent":
            self._state["delegates"] = True
        elif name == "update_plan":
            yield todos(at, tables(arguments.get("plan")), "step")
        elif name == "close_agent":
            yield from self._agent_ended(at, arguments.get("target") or arguments.get("id"))
        call = tool_call(at, payload, self._state.get("cwd"))
        ids = (safe(each.get("id")) for each in tables(arguments.get("questions")))
        asked = dict(zip(ids, map(safe, questions(arguments)), strict=True))
        self._calls.add(payload.get("call_id"), call, asked)
        yield from begin(call)

    def _output(self, at: float, payload: JsonRecord) -> Events:
        """The result of a call that no item has reported."""
        call, asked = self._calls.take(payload.get("call_id"))
        if call is None:
            yield from self._commands.output(at, payload)
            return
        output = read_output(payload.get("output"))
        if output.is_refusal:
            yield from finish(at, call, "refused", output.text)
        elif call.kind == "edit":
            report = output.text.partition(_PATCH_APPLIED)[2]
            yield from finish(at, call, "ok" if report else "failed", output.text)
            yield from (edit(at, self._state.get("cwd"), path) for path in _PATCHED.findall(report))
        else:
            yield from finish(at, call, "failed" if output.code else "ok", output.text)
            yield from self._effects(at, call, parsed(output.text), table(asked))

    def _effects(
        self, at: float, call: ev.ToolCall, result: JsonRecord, asked: JsonRecord
    ) -> Events:
        if call.kind == "question":
            for key, given in table(result.get("answers")).items():
                yield from choice(
                    at, call, asked.get(key) or call.target, table(given).get("answers")
                )
        elif call.kind == "agent":
            self._name_agent(call.id, result.get("agent_id"), result.get("task_name"))
            if call.id not in self._agents.values():
                yield ev.JobEnd(at, call.id, failed=True)
        elif call.name in ("wait", "wait_agent"):  # it lists only the agents that have ended
            for name in table(result.get("status")):
                yield from self._agent_ended(at, name)


def tool_call(at: float, payload: JsonRecord, cwd: object = "") -> ev.ToolCall:
    name, arguments = safe(payload.get("name")), parsed(payload.get("arguments"))
    call_id = safe(payload.get("call_id"))
    if name in SHELL_TOOLS:
        return command_call(at, call_id, name, arguments, cwd)
    if name == "apply_patch":
        patch = string(payload.get("input") or arguments.get("input"))
        return _patch_call(at, call_id, _PATCH_FILES.findall(patch), patch)
    tools = _TOOLS if "task_name" not in arguments else {"spawn_agent": _NAMED_AGENT}
    return call_of(at, call_id, name, arguments, tools, cwd)


def _patch_call(at: float, call_id: object, paths: list[str], patch: str = "") -> ev.ToolCall:
    target = safe(" ".join(paths), LONGEST_TOOL_TEXT)
    return ev.ToolCall(at, "apply_patch", "edit", target, safe(call_id), detail=patch)


def _hook_text(at: float, message: JsonRecord) -> Events:
    kinds = table(message.get("internal_chat_message_metadata_passthrough")).get(
        "content_item_kinds"
    )
    if isinstance(kinds, list):
        for kind, block in zip(kinds, tables(message.get("content")), strict=False):
            if kind == _HOOK_CONTENT:
                text = string(block.get("text"))
                yield ev.HookText(at, text, cut=text.startswith("Warning: truncated output"))
