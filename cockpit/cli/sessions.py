"""`cockpit sessions` and `cockpit session`."""

from collections.abc import Iterator

import click

from cockpit.base import clock
from cockpit.base.folders import tilde
from cockpit.base.settings import settings_problems
from cockpit.base.text import one_line, plural
from cockpit.cli.output import columns, emit, tell
from cockpit.cli.params import json_option
from cockpit.clients.api.reader import PlanLimit
from cockpit.clients.events import ToolCall
from cockpit.sessions.find import find_session
from cockpit.sessions.labels import (
    call_text,
    check_text,
    gauge_text,
    job_text,
    plan_limit_text,
    short_ids,
    state_text,
)
from cockpit.sessions.model import Session
from cockpit.sessions.read_whole import read_whole, survey
from cockpit.sessions.work import Check, Job

_CHECKS_SHOWN = 8
_NONE_FOUND = "No session is live or was used in the last day. `--all` has no age limit."


@click.command()
@click.option("--all", "everything", is_flag=True, help="Have no age limit.")
@json_option
def sessions(everything: bool, as_json: bool) -> None:
    """List every project's live sessions, and the last day's."""
    for problem in settings_problems():
        tell(problem)
    found = survey(everything=everything)
    text = "" if as_json else _table(found) or ("No sessions." if everything else _NONE_FOUND)
    emit({"sessions": [session_fields(each) for each in found]}, text, as_json=as_json)


@click.command()
@click.argument("session_id", metavar="ID")
@json_option
def session(session_id: str, as_json: bool) -> None:
    """Show one session, read whole. The start of its id will do."""
    found, story = read_whole(find_session(session_id))
    activity = story.activity if found.state in ("working", "waiting") else None
    result = session_fields(found) | {
        "compactions": story.compactions,
        "turns": story.turns,
        "turns_left": story.turns_left(found.context),
        "first_prompt": story.first_prompt,
        "last_prompt": story.last_prompt,
        "files_edited": sorted(story.files_edited),
        "open_todos": story.open_todos,
        "last_reply": story.last_reply.text if story.last_reply else None,
        "activity": _activity_fields(activity) if activity else None,
        "subagents": [_subagent_fields(found, each) for each in story.subagents],
        "checks": [_check_fields(each) for each in story.checks],
    }
    facts = [
        *_facts(found),
        ("So far", f"{plural(story.turns, 'turn')}, {plural(story.compactions, 'compaction')}"),
        ("First asked", one_line(story.first_prompt or "", 300)),
        ("Last asked", one_line(story.last_prompt or "", 300) if story.turns > 1 else ""),
        ("Last reply", one_line(story.last_reply.text, 300) if story.last_reply else ""),
        ("Now", call_text(activity) if activity else ""),
        *_listed("Running", [job_text(each) for each in story.running if found.live]),
        *_listed("Checks", [check_text(each) for each in story.checks[:_CHECKS_SHOWN]]),
        *_listed("Edited", [tilde(path) for path in story.files_edited]),
        *_listed("Still to do", story.open_todos or []),
        ("Problem", found.problem or ""),
    ]
    emit(result, columns((name, one_line(text)) for name, text in facts if text), as_json=as_json)


def session_fields(session: Session) -> dict[str, object]:
    """A session as `--json` promises it."""
    context = session.context
    return {
        "id": session.id,
        "client": session.client,
        "cwd": session.cwd,
        "model": session.model,
        "state": session.state,
        "context": {
            "used": context.used,
            "window": context.window,
            "compacts_at": context.compacts_at,
            "source": context.source,
        },
        "limit_estimated": context.estimated,
        "title": session.title,
        "branch": session.branch,
        "asking": session.asking,
        "active_at": _time(session.active_at),
        "plan_limits": [plan_limit_fields(each) for each in session.plan_limits],
        "transcript": session.transcript.path if session.transcript else None,
        "problem": session.problem,
    }


def plan_limit_fields(limit: PlanLimit) -> dict[str, object]:
    resets_at = clock.iso(limit.resets_at) if limit.resets_at else None
    return {
        "name": limit.name,
        "minutes": limit.minutes,
        "used_percent": limit.used_percent,
        "resets_at": resets_at,
        "reported_at": _time(limit.reported_at),
    }


def _activity_fields(call: ToolCall) -> dict[str, object]:
    return {"tool": call.name, "target": call.target, "since": _time(call.at)}


def _subagent_fields(session: Session, job: Job) -> dict[str, object]:
    return {
        "id": job.id,
        "description": job.description,
        "state": "ended" if job.state == "running" and not session.live else job.state,
        "since": _time(job.ended_at or job.at),
        "model": job.model,
        "used": job.tokens,
    }


def _check_fields(check: Check) -> dict[str, object]:
    return {
        "command": check.command,
        "verdict": check.verdict,
        "at": _time(check.at),
        "edited_since": check.edited_since,
        "kind": check.kind,
        "folder": check.folder,
        "evidence": check.evidence,
    }


def _time(at: float) -> str | None:
    return clock.iso(at) if at else None


def _table(found: list[Session]) -> str:
    ids = short_ids(found)
    return columns((ids[each.id], *_cells(each)) for each in found)


def _cells(session: Session) -> tuple[str, ...]:
    folder = one_line(tilde(session.cwd or "?"))
    remark = one_line(session.asking or session.title or "", 60)
    if session.problem:
        remark = f"{remark}  ({session.problem})".lstrip()
    return state_text(session), session.client, folder, gauge_text(session.context), remark


def _facts(session: Session) -> list[tuple[str, str]]:
    source = f" (limit: {session.context.source})" if session.context.source else ""
    return [
        ("Session", f"{session.id} ({session.client}, {session.model or 'no reply yet'})"),
        ("Folder", tilde(session.cwd or "") + (f" on {session.branch}" if session.branch else "")),
        ("State", state_text(session) + (f": {session.asking}" if session.asking else "")),
        ("Context", gauge_text(session.context) + source),
        *_listed("Plan", [plan_limit_text(each) for each in session.plan_limits]),
    ]


def _listed(name: str, texts: list[str]) -> Iterator[tuple[str, str]]:
    return (("" if index else name, text) for index, text in enumerate(texts))
