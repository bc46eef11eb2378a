"""A scripted Codex session."""

import json
import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from cockpit.clients.codex.home import default_profile
from cockpit.demo.agents.agent import Agent
from cockpit.sessions.signals.write import note_activity

_HOOK_LIMIT = 10_000
_WRITTEN = 200


class CodexAgent(Agent):
    client = "codex"

    def __init__(
        self,
        cwd: Path | str,
        *,
        model: str = "gpt-5.5",
        branch: str = "main",
        session_id: str | None = None,
        ago: float = 0,
        profile: Path | None = None,
        window: int = 258_400,
        scripted: bool = False,
    ) -> None:
        super().__init__(cwd, model, branch, session_id, ago)
        self._prompts: list[str] = []
        self.profile = profile or default_profile()
        self.window = window
        self._rate_limits: dict[str, object] = {"primary": None, "secondary": None}
        self._total = 0
        name = time.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S", time.localtime(self._now()))
        self.path = self.profile / "sessions" / f"{name}-{self.id}.jsonl"
        self._lock = self.profile / "thread-writer-locks" / f"{self.id}.lock"
        self._lock.parent.mkdir(parents=True, exist_ok=True)
        self._held: int | None = os.open(self._lock, os.O_RDWR | os.O_CREAT)
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(self._held, fcntl.LOCK_EX)
        meta = {
            "id": self.id,
            "session_id": self.id,
            "timestamp": self._timestamp(),
            "cwd": str(cwd),
            "originator": "codex_exec" if scripted else "codex-tui",
            "cli_version": "0.177.3",
            "history_mode": "paginated",
            "git": {"branch": branch},
        }
        self.record("session_meta", **meta)

    def prompt(self, text: str) -> Self:
        self._prompts.append(text)
        self.record("event_msg", type="task_started", model_context_window=self.window)
        self.record("turn_context", cwd=str(self.cwd), model=self.model)
        return self._item("UserMessage", content=[{"type": "text", "text": text}])

    def reply(self, text: str, tokens: int | None = None) -> Self:
        self._item("AgentMessage", content=[{"type": "Text", "text": text}])
        return self._usage(tokens)

    def edit(self, path: Path | str, *, ok: bool = True, tokens: int | None = None) -> Self:
        call, patch = (
            self._new_id("call"),
            f"*** Begin Patch\n*** Update File: {path}\n*** End Patch",
        )
        self._response("custom_tool_call", call_id=call, name="apply_patch", input=patch)
        if ok:
            changes = {str(self.cwd / path): {"type": "update"}}
            self._item("FileChange", id=call, changes=changes, status="completed")
        output = (
            f"Success. Updated the following files:\nM {path}\n" if ok else "verification failed"
        )
        return self._response("custom_tool_call_output", call_id=call, output=output)._usage(tokens)

    def start(self, command: str, tokens: int | None = None) -> Self:
        self._running = self._call("exec_command", {"cmd": command}), command, tokens
        return self

    def complete(self, output: str = "", exit_code: int = 0) -> Self:
        call, command, tokens = self._running
        self._item(
            "CommandExecution",
            id=call,
            command=["/bin/bash", "-lc", command],
            status="failed" if exit_code else "completed",
            exit_code=exit_code,
            aggregated_output=output,
        )
        report = f"Process exited with code {exit_code}\nOutput:\n{output}"
        return self._response("function_call_output", call_id=call, output=report)._usage(tokens)

    def todos(self, statuses: Mapping[str, str]) -> Self:
        plan = [{"step": text, "status": status} for text, status in statuses.items()]
        call = self._call("update_plan", {"plan": plan})
        return self._response("function_call_output", call_id=call, output="Plan updated")

    def compact(self, summary: str = "Work so far.", *, auto: bool = True) -> Self:
        """An empty summary stands for an encrypted one."""
        preamble = "Another language model started on this problem.\n"
        kept = [
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": each}]}
            for each in self._prompts
        ]
        self.record("compacted", message=summary and preamble + summary, replacement_history=kept)
        self.tokens = 12_000
        self._token_count({"input_tokens": 0, "output_tokens": 0, "total_tokens": self.tokens})
        return self._item("ContextCompaction")

    def hook_text(self, text: str, event: str = "SessionStart") -> Self:
        if len(text.encode()) > _HOOK_LIMIT:
            text = f"Warning: truncated output\n\n{text[:2000]}…tokens truncated…{text[-2000:]}"
        return self._response(
            "message",
            role="developer",
            content=[{"type": "input_text", "text": text}],
            internal_chat_message_metadata_passthrough={
                "content_item_kinds": ["hooks.additional_context"]
            },
        )

    def ask_permission(self, command: str) -> Self:
        """Only a hook learns of it, so this leaves the hook's signal too."""
        self.start(command)
        note_activity(self.id, "waiting", command)
        return self

    def plan_use(self, five_hours: float, week: float) -> Self:
        """Report these percentages of the plan's limits from the next request on."""
        periods = {"primary": (five_hours, 300, 2400), "secondary": (week, 10_080, 3 * 86_400)}
        self._rate_limits = {
            name: {"used_percent": used, "window_minutes": minutes, "resets_at": self._now() + left}
            for name, (used, minutes, left) in periods.items()
        }
        return self

    def finish(self, text: str = "", tokens: int | None = None) -> Self:
        if text:
            self.reply(text, tokens)
        return self.record("event_msg", type="task_complete", last_agent_message=text or None)

    def exit(self) -> Self:
        self.crash()  # Windows deletes no open file
        self._lock.unlink(missing_ok=True)
        return self

    def crash(self) -> Self:
        """End as a killed client does, leaving the lock file behind."""
        if self._held is not None:
            os.close(self._held)
            self._held = None
        return self

    def record(self, kind: str, /, **payload: object) -> Self:
        return self.write({"timestamp": self._timestamp(), "type": kind, "payload": payload})

    def _response(self, kind: str, **fields: object) -> Self:
        return self.record("response_item", type=kind, **fields)

    def _item(self, kind: str, **fields: object) -> Self:
        return self.record("event_msg", type="item_completed", item={"type": kind, **fields})

    def _call(self, name: str, arguments: Mapping[str, object]) -> str:
        call = self._new_id("call")
        self._response("function_call", call_id=call, name=name, arguments=json.dumps(arguments))
        return call

    def _usage(self, tokens: int | None) -> Self:
        used = self._request(tokens)
        usage = {"input_tokens": used - _WRITTEN, "output_tokens": _WRITTEN, "total_tokens": used}
        self._total += used
        self.record("token_usage_record", model=self.model, usage=usage)
        return self._token_count(usage)

    def _token_count(self, usage: Mapping[str, int]) -> Self:
        info = {
            "total_token_usage": {"total_tokens": self._total},
            "last_token_usage": usage,
            "model_context_window": self.window,
        }
        return self.record(
            "event_msg", type="token_count", info=info, rate_limits=self._rate_limits
        )
