"""Sessions that write real transcripts and send real hook payloads, in the client's own order.

    checkout = Hooked.start("claude", repo)
    checkout.prompt("Add VAT").tool(tokens=120_000).stop("Done")
    assert "Add VAT" in checkout.clear().digest

`agent` is the transcript's writer (`cockpit.demo.agents`). `said` is what the last hook gave the
model, and `answer` all that it printed.
"""

import json
import os
import sys
import tempfile
from functools import partial
from importlib import import_module
from itertools import count

from cockpit.base.system.processes import start_mark
from cockpit.clients import registry
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.handover import capture
from cockpit.hooks import entry

# Loaded once here, and not again in every forked hook.
for _name in (
    "encodings.utf_16_le",
    "encodings.utf_8_sig",
    "psutil",
    "cockpit.behaviour.digest_lines",
    "cockpit.lint.run",
    "cockpit.clients.codex.terminals",
    "cockpit.handoff.snapshots.take",
    "cockpit.hooks.handler",
    "cockpit.hooks.notices",
    "cockpit.memory.digest_lines",
    "cockpit.handover.delivery",
):
    import_module(_name)
for _name in registry.NAMES:
    for _side in ("reader", "dialect", "instruction_files"):
        import_module(f"cockpit.clients.{_name}.{_side}")

_terminals = (pid for pid in count(4_000_000) if start_mark(pid) is None)


def send_hook(client, payload, env=None):
    """What `cockpit hook CLIENT` prints, parsed. It is forked, at a tenth of a start's cost.

    Memories are not gathered behind the test's back; run the command itself to see that.
    """
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile("w+") as stdout:
        stdin.write(json.dumps(payload).encode())
        stdin.seek(0)
        if (child := os.fork()) == 0:
            try:
                os.dup2(stdin.fileno(), 0)
                os.environ.update(env or {})
                sys.stdout = stdout
                capture.in_background = partial(_only_snapshots, capture.in_background)
                entry.main([client])
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        stdout.seek(0)
        printed = stdout.read()
        return json.loads(printed or "{}") if printed[:1] in ("", "{") else {"plain": printed}


def _only_snapshots(in_background, project, sessions, reason=""):
    return in_background(project, sessions, reason) if reason else None


def write_next(cockpit, session, step, *options):
    cockpit("handoff", "set", "--next", step, *options, env=session.shell)


class Hooked:
    def __init__(self, client, repo, terminal=None, env=None, **options):
        self.client, self.repo, self.env = client, repo, env or {}
        self.terminal = terminal or next(_terminals)
        branch = repo.git("branch", "--show-current")
        writer = {"claude": ClaudeAgent, "codex": CodexAgent}[client]
        self.agent = writer(repo.root, branch=branch, **options)
        self.id = self.agent.id
        self.answer, self.said, self.digest = {}, "", ""

    @classmethod
    def start(cls, client, repo, source="startup", **options):
        return cls(client, repo, **options).door(source)

    @property
    def shell(self):
        """The variables by which a command knows that this session's agent runs it."""
        name = {"claude": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_SESSION_ID"}[self.client]
        return {name: self.id}

    def payload(self, event, **fields):
        common = {"session_id": self.id, "transcript_path": str(self.agent.path)}
        return common | {"cwd": str(self.repo.root), "hook_event_name": event} | fields

    def send(self, event, *, recorded=True, **fields):
        """Any event. What it gives the model goes into the transcript, if `recorded`."""
        env = {"CLAUDE_PID": str(self.terminal)} | self.env
        self.answer = send_hook(self.client, self.payload(event, **fields), env)
        self.said = self.answer.get("hookSpecificOutput", {}).get("additionalContext", "")
        if self.said and recorded:
            self.agent.hook_text(self.said, event)
        return self

    def door(self, source, **options):
        self.digest = self.send("SessionStart", source=source, **options).said
        return self

    def prompt(self, text):
        self.send("UserPromptSubmit", prompt=text).agent.prompt(text)
        return self

    def tool(self, command="ls", tokens=None, **fields):
        self.agent.run(command, tokens=tokens)
        return self.send("PostToolUse", tool_name="Bash", tool_input={"command": command}, **fields)

    def edit(self, path):
        self.agent.edit(path)
        if self.client == "claude":
            arguments = {"file_path": str(self.repo.root / path)}
            return self.send("PostToolUse", tool_name="Edit", tool_input=arguments)
        patch = f"*** Begin Patch\n*** Update File: {path}\n*** End Patch"
        return self.send("PostToolUse", tool_name="apply_patch", tool_input={"command": patch})

    def stop(self, reply="Done.", tokens=None, again=False):
        self.agent.finish(reply, tokens)
        return self.send("Stop", last_assistant_message=reply, stop_hook_active=again)

    def work(self, request):
        """A whole turn, with only its last hook."""
        self.agent.prompt(request)
        return self.stop()

    def compact(self):
        self.send("PreCompact", trigger="auto").agent.compact()
        return self.door("compact")

    def clear(self):
        """The session that follows in this terminal. Codex leaves the old one loaded."""
        if self.client == "claude":
            self.end("clear")
        return Hooked.start(self.client, self.repo, "clear", terminal=self.terminal, env=self.env)

    def end(self, reason="other"):
        self.send("SessionEnd", reason=reason).agent.exit()
        return self

    def kill(self):
        self.agent.exit()
        return self
