"""Which Claude Code sessions are live: those in its registry, and teammates, which are not.

Where no process can be checked, as for a session in a container, a recent record has to do.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, glob
from pathlib import Path

from cockpit.base.system import processes
from cockpit.clients.api.reader import LONGEST_SILENCE, Activity, RunningClient
from cockpit.clients.claude.discovery import folder_for
from cockpit.clients.shared import jsonl
from cockpit.clients.shared.clean_text import file_name, headline, moment
from cockpit.clients.shared.command_options import option_value
from cockpit.clients.shared.config_files import read_config
from cockpit.clients.shared.discovery import children
from cockpit.clients.shared.jsonl import JsonRecord, count, epoch, string, tables

_ACTIVITIES: dict[str, Activity] = {
    "busy": "working",
    "waiting": "waiting",
    "idle": "idle",
    "shell": "idle",
}


def running(profile: Path) -> Iterator[RunningClient]:
    for path in children(profile / "teams"):
        yield from _teammates(profile, path)
    for path in children(profile / "sessions"):
        if path.endswith(".json") and (found := _registered(profile, path)):
            yield found


def _registered(profile: Path, path: str) -> RunningClient | None:
    entry = read_config(path, json.loads)
    pid, session = count(entry.get("pid")), file_name(entry.get("sessionId"))
    if not (session and pid):
        return None
    cwd, since = file_name(entry.get("cwd")), epoch(entry.get("statusUpdatedAt"), per_second=1000)
    transcript = f"{folder_for(profile, cwd or '')}/{session}.jsonl"
    is_here = _shares_our_pids(string(entry.get("pidDomain")))
    if is_here:
        is_live = processes.is_alive(pid, str(entry.get("procStart") or ""))
    else:  # a container that is stopped leaves its entries behind
        is_live = _is_recent(since) or _has_recent_record(transcript)
    if not (is_live or processes.in_sandbox()):
        return None
    return RunningClient(
        session,
        pid=pid if is_here else None,
        cwd=cwd,
        started_at=epoch(entry.get("startedAt"), per_second=1000),
        activity=_ACTIVITIES.get(string(entry.get("status"))),
        since=since,
        asking=headline(entry.get("waitingFor")),
        pane=_pane(entry.get("tmux")) if is_here else None,
        path=transcript,
    )


def _shares_our_pids(domain: str) -> bool:
    """On Linux a domain is `linux:MACHINE:NAMESPACE`. Older clients state none."""
    namespace = processes.pid_namespace()
    system, _, rest = domain.partition(":")
    if system != "linux":
        return not (domain and namespace)
    machine, _, theirs = rest.partition(":")
    ours = processes.machine_id()
    return theirs in (namespace, "") and bool(namespace) and ours in (machine, None)


def _teammates(profile: Path, team: str) -> Iterator[RunningClient]:
    """Those with a process of their own. The lead removes the team's folder when it exits."""
    members = tables(read_config(f"{team}/config.json", json.loads).get("members"))
    if not (members := [each for each in members if each.get("backendType") != "in-process"]):
        return
    pids = {
        option_value(processes.command_line(pid), "--agent-id"): pid for pid in processes.all_pids()
    }
    for member in members:
        pid, cwd = pids.get(string(member.get("agentId"))), file_name(member.get("cwd"))
        path = _transcript_of(member, os.path.basename(team), folder_for(profile, cwd or ""))
        if path and (pid or _has_recent_record(path)):
            pane = _pane(member.get("tmuxPaneId")) if pid else None
            yield RunningClient(Path(path).stem, pid=pid, cwd=cwd, pane=pane, path=path)


def _transcript_of(member: JsonRecord, team: str, folder: str) -> str | None:
    """The team's file names no session, but a teammate's first record names the team."""
    joined = epoch(member.get("joinedAt"), per_second=1000) or 0
    written = ((_modified(path), path) for path in children(folder) if path.endswith(".jsonl"))
    for _, path in sorted((each for each in written if each[0] > joined), reverse=True):
        with suppress(OSError), open(path, "rb") as file:
            first = next(jsonl.opening(file, b'"cwd"'), {})
            if (first.get("teamName"), first.get("agentName")) == (team, member.get("name")):
                return path
    return None


def _has_recent_record(transcript: str) -> bool:
    """A subagent's counts, since the session's own transcript rests while that works."""
    subagents = glob(f"{escape(transcript.removesuffix('.jsonl'))}/subagents/*.jsonl")
    for path in (each for each in (transcript, *subagents) if _is_recent(_modified(each))):
        with suppress(OSError), open(path, "rb") as file:
            if _is_recent(moment(next(jsonl.backwards(file, b'"timestamp"'), {}).get("timestamp"))):
                return True
    return False


def _is_recent(at: float | None) -> bool:
    return abs(time.time() - (at or 0)) < LONGEST_SILENCE


def _modified(path: str) -> float:
    """0 for anything but a plain file, since opening a pipe would block."""
    with suppress(OSError, ValueError):
        return os.path.getmtime(path) if os.path.isfile(path) else 0
    return 0


def _pane(target: object) -> str | None:
    number = string(target).rpartition("%")[2]
    return f"%{number}" if number.isdecimal() else None
