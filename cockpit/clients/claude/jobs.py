"""Claude Code's subagents and background shells: when each starts, and when it ends."""

import re

from cockpit.clients import events as ev
from cockpit.clients.claude.records import inside
from cockpit.clients.shared.clean_text import safe
from cockpit.clients.shared.jsonl import JsonRecord, count, string, table
from cockpit.clients.shared.shell import sound_exit_code, steps_of
from cockpit.clients.shared.tool_calls import OpenCalls

_STOPPERS = ("TaskStop", "KillShell", "KillBash")
_LAUNCHED = re.compile(r"Command (?:running in|was manually|did not complete).{0,120}?ID: (\w+)")
_EXIT_CODE = re.compile(r"exit code (\d{1,3})")


class Jobs:
    """The calls that go on in the background, by the id that the client gave each task."""

    def __init__(self, state: JsonRecord) -> None:
        self._calls = OpenCalls(state, "jobs")

    def after_result(
        self, at: float, call: ev.ToolCall, details: JsonRecord, output: str
    ) -> ev.Events:
        """For a call that succeeded."""
        if task := background_task(call, details, output):
            self._calls.add(task, call)
            if call.kind == "command":
                yield ev.JobStart(call.at, call.id, "shell", call.target)
        elif call.kind == "agent":
            if tokens := count(details.get("totalTokens")):
                yield ev.JobUsage(at, call.id, tokens)
            yield ev.JobEnd(at, call.id)
        elif call.name in _STOPPERS:
            yield from self._end(at, details.get("task_id") or details.get("shell_id"), "killed")
        elif call.name in ("TaskOutput", "BashOutput"):
            facts = table(details.get("task")) or details
            task_id, code = facts.get("task_id") or facts.get("shellId"), facts.get("exitCode")
            printed = string(facts.get("output") or facts.get("stdout"))
            yield from self._end(at, task_id, facts.get("status"), code, printed)

    def after_message(self, at: float, text: str) -> ev.Events:
        for notice in text.split("<task-notification>")[1:] if text.startswith("<task-") else ():
            head = notice.partition("<result>")[0]
            code = _EXIT_CODE.findall(inside(head, "summary"))
            task, status = inside(head, "task-id"), inside(head, "status")
            yield from self._end(at, task, status, int(code[-1]) if code else None)

    def after_hook(self, at: float, name: object) -> ev.Events:
        """A resume is a new process, and the last one's jobs died with it."""
        if name == "SessionStart:resume":
            yield from (ev.JobEnd(at, call.id, failed=True) for call in self._calls.take_all())

    def _end(
        self, at: float, task: object, status: object, code: object = None, output: str = ""
    ) -> ev.Events:
        if status in (None, "", "running", "pending") or not (call := self._calls.take(task)[0]):
            return
        yield ev.JobEnd(at, call.id, failed=status == "failed")
        if call.kind == "command" and isinstance(code, int) and status != "killed":
            from cockpit.clients.shared.verdicts import check_runs

            yield from check_runs(at, steps_of(call), sound_exit_code(call, code), output or None)


def background_task(call: ev.ToolCall, details: JsonRecord, output: str) -> str:
    """The id of the task that goes on after this call's result; empty if none does."""
    if call.kind == "agent":
        goes_on = details.get("isAsync") or details.get("status") == "async_launched"
        return safe(details.get("agentId")) if goes_on else ""
    if call.kind != "command":
        return ""
    launched = _LAUNCHED.match(output)
    return safe(details.get("backgroundTaskId")) or (launched[1] if launched else "")
