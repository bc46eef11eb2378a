"""Answering Codex, as one more client of its daemon.

A hook cannot wait with a permission request: Codex shows its dialog only once the hook has ended.
"""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint
from cockpit.base.system.programs import find_client, startable
from cockpit.base.text import one_line
from cockpit.clients.api.channel import (
    ANSWERED_ALREADY,
    Channel,
    Permission,
    Verdict,
    marked,
    permission,
    spelled_out,
)
from cockpit.clients.codex.daemon import Daemon, daemon_of
from cockpit.clients.codex.home import profile_variables
from cockpit.clients.codex.launcher import PROGRAM
from cockpit.clients.shared.jsonl import JsonRecord, string, table, tables

_COMMAND, _CHANGE = "item/commandExecution/requestApproval", "item/fileChange/requestApproval"
_SECONDS_TO_REPLAY = 3.0
_SECONDS_TO_QUEUE = 20
# These only name the request, repeat its command, or offer answers that last.
_NOT_SHOWN = (
    *("threadId", "turnId", "itemId", "approvalId", "startedAtMs", "commandActions"),
    *("availableDecisions", "proposedExecpolicyAmendment", "proposedNetworkPolicyAmendments"),
)
_USUAL = (("kind", "command"), ("environmentId", "local"))


class CodexChannel(Channel):
    NO_VERDICT = (
        "Codex takes an answer only through its daemon, which `--no-daemon` and Windows lack, "
        "and only for commands and edits."
    )

    def pushes(self, profile: Path, session_id: str, *, is_idle: bool) -> bool:
        with daemon_of(profile, session_id) as daemon:
            # A queued message waits for the turn's end, so for a busy agent a hook is quicker.
            return daemon is not None or (is_idle and find_client(PROGRAM) is not None)

    def push(self, profile: Path, session_id: str, text: str) -> None:
        with daemon_of(profile, session_id) as daemon:
            if daemon:  # this joins a turn that is under way
                words = [{"type": "text", "text": text}]
                daemon.call("turn/start", threadId=session_id, input=words)
            else:
                _queue(profile, session_id, text)

    def open_permission(self, profile: Path, session_id: str) -> Permission | None:
        with daemon_of(profile, session_id) as daemon:
            found = _open_request(daemon, session_id) if daemon else None
        return found[1] if found else None

    def decide(
        self, profile: Path, session_id: str, permission: Permission, verdict: Verdict
    ) -> None:
        with daemon_of(profile, session_id) as daemon:
            found = _open_request(daemon, session_id) if daemon else None
            if not (daemon and found and found[1] == permission):
                raise Refused(ANSWERED_ALREADY)
            decision = "accept" if verdict.allow else "decline"
            daemon.send({"id": found[0], "result": {"decision": decision}})
            if not daemon.find(lambda each: each.get("method") == "serverRequest/resolved"):
                raise Refused("Codex has not confirmed the answer. Look at its terminal.")


def _open_request(daemon: Daemon, session_id: str) -> tuple[object, Permission] | None:
    """That of the main agent, or else of a subagent, which has a thread of its own."""
    for thread_id in sorted(daemon.loaded_threads(), key=lambda each: each != session_id):
        with suppress(Refused):  # a thread can be unloaded meanwhile
            thread = table(daemon.call("thread/read", threadId=thread_id).get("thread"))
            is_waiting = "waitingOnApproval" in table(thread.get("status")).get("activeFlags", ())
            if is_waiting and session_id in (thread_id, thread.get("sessionId")):
                asks = "Asks" if thread_id == session_id else "A subagent asks"
                return _request_of(daemon, thread_id, asks)
    return None


def _request_of(daemon: Daemon, thread_id: str, asks: str) -> tuple[object, Permission] | None:
    """The daemon repeats a thread's open requests to whoever joins it."""
    latest = {"limit": 1, "itemsView": "full"}
    joined = daemon.call(
        "thread/resume", threadId=thread_id, excludeTurns=True, initialTurnsPage=latest
    )

    def is_request(message: JsonRecord) -> bool:
        is_own = table(message.get("params")).get("threadId") == thread_id
        return is_own and message.get("method") in (_COMMAND, _CHANGE)

    if not (request := daemon.find(is_request, _SECONDS_TO_REPLAY)):
        return None
    params, key = request["params"], fingerprint(json.dumps(request, sort_keys=True), 32)
    facts = {
        name: value
        for name, value in params.items()
        if name not in _NOT_SHOWN and (name, value) not in _USUAL
    }
    if request["method"] == _COMMAND:
        text = spelled_out(facts)
        return request["id"], permission(f"{asks} to run a command", text, "command", key)
    turns = tables(table(joined.get("initialTurnsPage")).get("data"))
    items = (item for turn in turns for item in tables(turn.get("items")))
    item = next((each for each in items if each.get("id") == params.get("itemId")), {})
    if not (changes := [_diff(each) for each in tables(item.get("changes"))]):
        return None
    text = "\n".join(filter(None, [*changes, spelled_out(facts)]))
    return request["id"], permission(f"{asks} to change files", text, "edit", key)


def _diff(change: JsonRecord) -> str:
    kind, text = table(change.get("kind")), string(change.get("diff"))
    sign = {"add": "+", "delete": "-"}.get(string(kind.get("type")))
    moved = f" → {kind['move_path']}" if kind.get("move_path") else ""
    heading = f"{kind.get('type')} {change.get('path')}{moved}"
    return f"{heading}\n{marked(sign, text) if sign else text.removesuffix(chr(10))}"


def _queue(profile: Path, session_id: str, text: str) -> None:
    try:
        done = subprocess.run(
            startable([PROGRAM, "queue", f"--thread={session_id}", f"--message={text}"]),
            cwd=Path.home(),
            env=os.environ | profile_variables(profile),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS_TO_QUEUE,
        )
    except subprocess.TimeoutExpired:
        raise Refused("`codex queue` does not answer.") from None
    if done.returncode:
        raise Refused(f"`codex queue` failed: {one_line(done.stderr, 200)}")


CHANNEL = CodexChannel()
