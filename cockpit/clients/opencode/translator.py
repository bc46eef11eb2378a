"""Turning OpenCode's messages, which change in place until they are done, into events."""

from cockpit.clients import events as ev
from cockpit.clients.events import Events
from cockpit.clients.opencode.database import context_tokens, is_compaction
from cockpit.clients.shared.clean_text import headline, safe
from cockpit.clients.shared.jsonl import JsonRecord, epoch, string, table, tables
from cockpit.clients.shared.speakers import PICTURE, refusal, request
from cockpit.clients.shared.tool_calls import (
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
    "bash": ("command", "command"),
    "edit": ("edit", "filePath"),
    "write": ("edit", "filePath"),
    "multiedit": ("edit", "filePath"),
    "apply_patch": ("edit", "filePath"),
    "read": ("read", "filePath"),
    "webfetch": ("read", "url"),
    "glob": ("search", "pattern"),
    "grep": ("search", "pattern"),
    "websearch": ("search", "query"),
    "skill": ("skill", "name"),
    "task": ("agent", "description"),
    "question": ("question", "questions"),
}
_PLANNER = "plan"
_MOST_KEPT_TURNS = 20
_DECLINED = ("The user rejected", "The user dismissed")
_REFUSALS = (*_DECLINED, "The user has specified a rule", "Tool execution aborted")
_FEEDBACK = "with the following feedback: "
# The plugin wraps what it appends to a tool's output in these.
_HOOK_OPENS, _HOOK_CLOSES = "\n\n<hook_context>\n", "\n</hook_context>"


class Translator:
    """Keeps what it must remember in `state`, which is part of a cursor.

    All before a session's newest reply is final. `start` is that reply's key, and `told` lists what
    has been yielded of it and of the messages after it.
    """

    def __init__(self, state: JsonRecord, cwd: str, *, scripted: bool) -> None:
        self._state = state
        self._cwd = cwd
        self._scripted = scripted

    def events(self, message: JsonRecord, parts: list[JsonRecord]) -> Events:
        at = seconds(message["key"][0])
        if message.get("role") == "assistant" and self._state.get("start") != [*message["key"]]:
            self._state.update(start=[*message["key"]], told=[])
        for record in (message, *parts):
            if "damage" in record and self._is_new(record, "damage"):
                yield ev.Damage(at, string(record["damage"]))
        if message.get("role") == "user":
            yield from self._user(at, message, parts)
        elif is_compaction(message) and self._is_new(message, "summary"):
            yield ev.Compaction(at, self._state.get("trigger"), self._state.get("used"))
            yield ev.Summary(at, safe(written_text(parts)))
            yield from [ev.KeptTurn(at)] * self._state.pop("kept", 0)
        elif message.get("role") == "assistant" and message.get("summary") is not True:
            yield from self._assistant(at, message, parts)

    def todo_list(self, at: float, items: list[JsonRecord]) -> Events:
        """The list as it stands, unless that is how it stood."""
        event = todos(at, items, "content")
        shown = [[each.text, each.status] for each in event.items or ()]
        if shown != self._state.get("todos", []):
            self._state["todos"] = shown
            yield event

    def _user(self, at: float, message: JsonRecord, parts: list[JsonRecord]) -> Events:
        prompts: list[str] = self._state.setdefault("prompts", [])
        if (typed := prompt_text(parts)) and self._is_new(message, "prompt"):
            prompts[:] = [*prompts, str(message["id"])][-_MOST_KEPT_TURNS:]
            yield request(at, message["id"], typed, scripted=self._scripted)
            # People accept a plan by taking the next turn with another agent.
            if message.get("agent") != _PLANNER and (plan := self._state.pop("plan", None)):
                yield ev.Plan(at, plan)
        for part in parts:
            if part.get("type") == "compaction":
                self._state["trigger"] = "auto" if part.get("auto") else "manual"
                tail = string(part.get("tail_start_id"))
                self._state["kept"] = sum(each >= tail for each in prompts) if tail else 0
            elif part.get("synthetic") and self._is_new(part, "hook"):
                yield ev.HookText(at, string(part.get("text")))

    def _assistant(self, at: float, message: JsonRecord, parts: list[JsonRecord]) -> Events:
        for part in parts:
            is_whole = is_done(message) or table(part.get("time")).get("end")
            if part.get("type") == "tool":
                yield from self._tool(at, part)
            elif is_whole and (text := written_text([part])) and self._is_new(part, "text"):
                yield (reply := ev.Reply(at, safe(text)))
                self._state["plan"] = reply.text if message.get("agent") == _PLANNER else None
        if (used := context_tokens(message)) and self._is_new(message, "usage"):
            self._state["used"] = used
            yield ev.Usage(at, used, headline(message.get("modelID")))
        if ends_turn(message) and self._is_new(message, "end"):
            yield _turn_end(at, table(message.get("error")))

    def _tool(self, at: float, part: JsonRecord) -> Events:
        state = table(part.get("state"))
        if state.get("status") == "pending":  # its arguments are still arriving
            return
        call = tool_call(seconds(table(state.get("time")).get("start")) or at, part, self._cwd)
        if self._is_new(part, "call"):
            yield from begin(call)
        if child := safe(table(state.get("metadata")).get("sessionId")):
            self._state.setdefault("agents", {})[child] = call.id
        if state.get("status") in ("completed", "error") and self._is_new(part, "result"):
            ended = seconds(table(state.get("time")).get("end")) or at
            yield from self._result(ended, call, state)
            if call.kind == "agent":
                yield ev.JobEnd(ended, call.id, failed=state["status"] == "error")

    def _result(self, at: float, call: ev.ToolCall, state: JsonRecord) -> Events:
        if state["status"] == "error":
            error = string(state.get("error"))
            refused = error.startswith(_REFUSALS)
            yield from finish(at, call, "refused" if refused else "failed", error)
            if refused and (said := error.partition(_FEEDBACK)[2]):
                yield refusal(at, call, said)
            return
        output, ours, facts = string(state.get("output")), "", table(state.get("metadata"))
        if output.endswith(_HOOK_CLOSES):
            output, _, ours = output.removesuffix(_HOOK_CLOSES).partition(_HOOK_OPENS)
        code = facts["exit"] if isinstance(facts.get("exit"), int) else None
        failed = call.kind == "command" and facts.get("exit", 0) != 0
        yield from finish(at, call, "failed" if failed else "ok", output, code)
        if ours:
            yield ev.HookText(at, ours)
        yield from self._effects(at, call, table(state.get("input")), facts)

    def _effects(
        self, at: float, call: ev.ToolCall, arguments: JsonRecord, facts: JsonRecord
    ) -> Events:
        if call.kind == "edit":
            patched = (
                f.get(key) for f in tables(facts.get("files")) for key in ("filePath", "movePath")
            )
            yield from (edit(at, self._cwd, path) for path in (call.target, *patched) if path)
        elif call.name == "todowrite":
            yield from self.todo_list(at, tables(arguments.get("todos")))
        elif call.name == "question" and isinstance(facts.get("answers"), list):
            for question, labels in zip(questions(arguments), facts["answers"], strict=False):
                yield from choice(at, call, question, labels)

    def _is_new(self, record: JsonRecord, aspect: str) -> bool:
        told, key = self._state.setdefault("told", []), f"{aspect} {record['id']}"
        if key in told:
            return False
        told.append(key)
        return True


def written_text(parts: list[JsonRecord]) -> str:
    """What a person or the model wrote, and not the client or a plugin."""
    own = (part for part in parts if part.get("type") == "text" and not part.get("synthetic"))
    return "\n".join(string(part.get("text")) for part in own).strip()


def prompt_text(parts: list[JsonRecord]) -> str:
    has_picture = any(string(part.get("mime")).startswith("image/") for part in parts)
    sent = [part for part in parts if not part.get("ignored")]  # a plugin's note to the person
    return written_text(sent) or (PICTURE if has_picture else "")


def is_done(message: JsonRecord) -> bool:
    return bool(table(message.get("time")).get("completed") or message.get("error"))


def ends_turn(message: JsonRecord) -> bool:
    return bool(message.get("error")) or (
        is_done(message) and message.get("finish") != "tool-calls"
    )


def was_stopped(part: JsonRecord) -> bool:
    """A call that the person turns down without a word ends the turn, unmarked."""
    error = string(table(part.get("state")).get("error"))
    return error.startswith(_DECLINED) and _FEEDBACK not in error


def tool_call(at: float, part: JsonRecord, cwd: str = "") -> ev.ToolCall:
    arguments = table(table(part.get("state")).get("input"))
    return call_of(at, part.get("id"), part.get("tool"), arguments, _TOOLS, cwd)


def seconds(milliseconds: object) -> float:
    return epoch(milliseconds, per_second=1000) or 0


def _turn_end(at: float, error: JsonRecord) -> ev.TurnEnd:
    if not error:
        return ev.TurnEnd(at)
    if error.get("name") == "MessageAbortedError":
        return ev.TurnEnd(at, "interrupted")
    return ev.TurnEnd(at, "error", headline(table(error.get("data")).get("message")) or "")
