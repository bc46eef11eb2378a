"""A scripted Claude Code session."""

import json
import os
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from cockpit.base.files import write_bytes, write_text
from cockpit.base.system.processes import start_mark
from cockpit.clients.claude.home import default_profile
from cockpit.demo.agents.agent import Agent

_HOOK_LIMIT = 10_000
_REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class ClaudeAgent(Agent):
    client = "claude"

    def __init__(
        self,
        cwd: Path | str,
        *,
        model: str = "claude-sonnet-4-6",
        branch: str = "main",
        session_id: str | None = None,
        ago: float = 0,
        profile: Path | None = None,
        pid: int | None = None,
        pane: str | None = None,
        scripted: bool = False,
    ) -> None:
        super().__init__(cwd, model, branch, session_id, ago)
        self.profile = profile or default_profile()
        self.pid = pid or os.getpid()
        self.pane = pane
        self.scripted = scripted
        slug = re.sub(r"[^A-Za-z0-9]", "-", str(cwd))[:200]
        self.path = self.profile / "projects" / slug / f"{self.id}.jsonl"
        # The real name is the pid alone, but here one process stands in for many.
        self._entry = self.profile / "sessions" / f"{self.pid}-{self.id}.json"
        self._parent: str | None = None
        self._publish("idle")

    def prompt(self, text: str) -> Self:
        self.record("user", message={"role": "user", "content": text}, origin={"kind": "human"})
        return self._publish("busy")

    def reply(self, text: str, tokens: int | None = None) -> Self:
        return self._assistant({"type": "text", "text": text}, "end_turn", tokens)

    def tool(
        self,
        name: str,
        arguments: Mapping[str, object],
        output: str = "",
        *,
        ok: bool = True,
        details: Mapping[str, object] | None = None,
        tokens: int | None = None,
    ) -> Self:
        """Any tool call, with its result."""
        return self._result(self._call(name, arguments, tokens), output, ok=ok, details=details)

    def edit(self, path: Path | str, *, ok: bool = True, tokens: int | None = None) -> Self:
        arguments = {"file_path": str(self.cwd / path), "old_string": "a", "new_string": "b"}
        output = (
            "Updated." if ok else "<tool_use_error>String to replace not found</tool_use_error>"
        )
        return self.tool("Edit", arguments, output, ok=ok, tokens=tokens)

    def start(self, command: str, tokens: int | None = None) -> Self:
        self._running = self._call("Bash", {"command": command}, tokens)
        return self._publish("busy")

    def complete(self, output: str = "", exit_code: int = 0) -> Self:
        output = f"Exit code {exit_code}\n{output}" if exit_code else output
        return self._result(self._running, output, ok=not exit_code)

    def delegate(self, description: str, tokens: int) -> Self:
        """A subagent that is still at work, with `tokens` in its own context."""
        call = self._call("Agent", {"description": description, "prompt": description}, None)
        path = self.path.with_suffix("") / "subagents" / f"agent-{call}.jsonl"
        message = {"role": "assistant", "model": self.model, "usage": {"input_tokens": tokens}}
        reply = {"type": "assistant", "isSidechain": True, "timestamp": self._timestamp()}
        write_text(path.with_suffix(".meta.json"), json.dumps({"toolUseId": call}))
        write_text(path, json.dumps(reply | {"message": message | {"content": []}}) + "\n")
        return self._publish("busy")

    def ask(self, question: str, options: Mapping[str, str]) -> Self:
        """A question that waits for its answer. Each option has a label and a description."""
        listed = [{"label": label, "description": text} for label, text in options.items()]
        self._call(
            "AskUserQuestion", {"questions": [{"question": question, "options": listed}]}, None
        )
        return self._publish("waiting", waitingFor="question")

    def todos(self, statuses: Mapping[str, str]) -> Self:
        todos = [{"content": text, "status": status} for text, status in statuses.items()]
        return self.tool("TodoWrite", {"todos": todos})

    def accept_plan(self, plan: str) -> Self:
        return self.tool("ExitPlanMode", {}, "User has approved your plan.", details={"plan": plan})

    def answer(self, question: str, answer: str) -> Self:
        arguments = {"questions": [{"question": question}]}
        return self.tool("AskUserQuestion", arguments, details={"answers": {question: answer}})

    def refuse(self, command: str, saying: str = "") -> Self:
        feedback = f" To tell you how to proceed, the user said:\n{saying}" if saying else ""
        return self.tool("Bash", {"command": command}, _REFUSED + feedback, ok=False)

    def denied(self) -> Self:
        """The person refuses the command that it asked to run."""
        return self._result(self._running, _REFUSED, ok=False)

    def compact(self, summary: str = "Work so far.", *, auto: bool = True) -> Self:
        facts = {"trigger": "auto" if auto else "manual", "preTokens": self.tokens}
        self.record("system", subtype="compact_boundary", compactMetadata=facts)
        self.tokens = 20_000
        text = f"This session is being continued from a previous conversation.\nSummary:\n{summary}"
        return self.record("user", message={"role": "user", "content": text}, isCompactSummary=True)

    def hook_text(self, text: str, event: str = "SessionStart") -> Self:
        if len(text.encode("utf-16-le")) // 2 > _HOOK_LIMIT:
            text = f"<persisted-output>\nOutput too large.\n\n{text[:2000]}\n</persisted-output>"
        attachment = {"type": "hook_additional_context", "content": [text], "hookEvent": event}
        return self.record("attachment", attachment=attachment | {"hookName": event})

    def ask_permission(self, command: str) -> Self:
        self._running = self._call("Bash", {"command": command}, None)
        return self._publish("waiting", waitingFor="permission prompt")

    def finish(self, text: str = "", tokens: int | None = None) -> Self:
        if text:
            self.reply(text, tokens)
        self.record("system", subtype="turn_duration", durationMs=1000)
        return self._publish("idle")

    def exit(self) -> Self:
        self._entry.unlink(missing_ok=True)
        return self

    def record(self, kind: str, **fields: object) -> Self:
        """Append a conversation record, with the fields that they all have."""
        parent, self._parent = self._parent, str(uuid.uuid4())
        common = {
            "parentUuid": parent,
            "isSidechain": False,
            "type": kind,
            "uuid": self._parent,
            "timestamp": self._timestamp(),
            "entrypoint": "sdk-cli" if self.scripted else "cli",
            "cwd": str(self.cwd),
            "sessionId": self.id,
            "version": "2.1.358",
            "gitBranch": self.branch,
        }
        return self.write(common | fields)

    def _call(self, name: str, arguments: Mapping[str, object], tokens: int | None) -> str:
        call = self._new_id("toolu")
        block = {"type": "tool_use", "id": call, "name": name, "input": arguments}
        self._assistant(block, "tool_use", tokens)
        return call

    def _result(
        self, call: str, output: str, *, ok: bool, details: Mapping[str, object] | None = None
    ) -> Self:
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": not ok}
        message = {"role": "user", "content": [result]}
        self.record("user", message=message, toolUseResult=(details or {}) if ok else output)
        return self._publish("busy")

    def _assistant(self, block: Mapping[str, object], stop: str, tokens: int | None) -> Self:
        used = self._request(tokens)
        usage = {
            "input_tokens": used % 10,
            "cache_creation_input_tokens": used // 10,
            "cache_read_input_tokens": used - used // 10 - used % 10,
            "output_tokens": 50,
        }
        message = {
            "id": self._new_id("msg"),
            "role": "assistant",
            "model": self.model.removesuffix("[1m]"),
            "content": [block],
            "stop_reason": stop,
            "usage": usage,
        }
        return self.record("assistant", message=message, requestedModel=self.model)

    def _publish(self, status: str, **more: str) -> Self:
        entry = {
            "pid": self.pid,
            "procStart": start_mark(self.pid),
            "sessionId": self.id,
            "cwd": str(self.cwd),
            "startedAt": int(self._now() * 1000),
            "status": status,
            "statusUpdatedAt": int(self._now() * 1000),
            "tmux": f"work:@1.{self.pane}" if self.pane else None,
        }
        write_bytes(self._entry, json.dumps(entry | more).encode(), durable=False)
        return self
