"""Finding and reading Codex's sessions."""

import os
import tomllib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from cockpit.clients import jsonl
from cockpit.clients.codex import rollouts, usage
from cockpit.clients.codex.rollouts import Meta, meta_of, open_rollout
from cockpit.clients.codex.translator import Translator, tool_call
from cockpit.clients.configs import project_folders, read_config
from cockpit.clients.events import Commit, Damage, Edit, Event, Plan, Prompt, Restart
from cockpit.clients.following import Bookmark, transcript_at
from cockpit.clients.jsonl import count, epoch, number, string, table
from cockpit.clients.processes import holders, in_sandbox
from cockpit.clients.reading import (
    Activity,
    Cursor,
    Evidence,
    Glance,
    Limit,
    PlanLimit,
    Presence,
    Transcript,
)
from cockpit.clients.transcribing import describe, file_name, headline, moment, plan_heading

Record = dict[str, Any]

LIMIT_VARIABLES: tuple[str, ...] = ()
_RECENT_REPORTS = 5
_TURN_ENDS = ("task_complete", "turn_aborted")
_CALLS = ("function_call", "custom_tool_call")
_SIGNS_OF_WORK = ("task_started", *_CALLS, *(f"{call}_output" for call in _CALLS))


def default_profile() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def profile_variables(profile: Path) -> dict[str, str]:
    return {} if profile == Path.home() / ".codex" else {"CODEX_HOME": str(profile)}


def folders(profile: Path) -> list[Path]:
    return [profile / "sessions", profile / "thread-writer-locks"]


def own_session() -> str | None:
    return os.environ.get("CODEX_SESSION_ID") or os.environ.get("CODEX_THREAD_ID")


def transcripts(profile: Path) -> Iterator[Transcript]:
    # After a rewind a session has several files, and the one that began last is current.
    current = {rollouts.session_id(path): path for path in rollouts.paths(profile)}
    for session, path in current.items():
        if session and (found := transcript_at("codex", session, profile, path)):
            yield found


def locate(profile: Path, session: str, hint: str) -> Transcript | None:
    return transcript_at("codex", session, profile, hint)


def running(profile: Path) -> Iterator[Presence]:
    """A lock with no rollout is a terminal where nothing was asked yet, in an unknown folder."""
    locks = list((profile / "thread-writer-locks").glob("*.lock"))
    held: dict[Path, int | None] = dict.fromkeys(locks) if in_sandbox() else dict(holders(locks))
    for lock, pid in held.items():
        yield Presence(lock.stem, pid=pid, shared=True)


def glance(transcript: Transcript) -> Glance | None:
    with open_rollout(transcript.path) as file:
        meta = rollouts.read_meta(file)
        if meta.is_subagent:
            return None
        used, model, window = usage.latest(_backwards(file, transcript, meta, *usage.NEEDLES))
        last = next(filter(_tells_activity, jsonl.backwards(file, b'"payload"')), {})
        activity, asking = _activity(last)
        return Glance(
            cwd=meta.cwd or _turns_folder(file),
            branch=meta.branch,
            title=_title(file, transcript),
            model=headline(model),
            used=used,
            window=window,
            activity=activity,
            asking=asking,
            started_at=meta.started_at,
            active_at=moment(last.get("timestamp")) or None,
            scripted=meta.scripted,
            forked_from=meta.forked_from,
            plan_limits=_plan_limits(file),
            problem=jsonl.last_line_problem(file),
        )


def limit(profile: Path, glance: Glance, evidence: Evidence) -> Limit:
    if not glance.window:
        return Limit()
    # The window that Codex reports is 95% of the model's, and it compacts at 90% of that.
    usual = glance.window * 90 // 95
    settings = dict(read_config(f"{profile}/config.toml", tomllib.loads))
    for folder in reversed(project_folders(glance.cwd)):
        settings |= read_config(f"{folder}/.codex/config.toml", tomllib.loads)
    chosen = count(settings.get("model_auto_compact_token_limit"))
    if chosen and settings.get("model_auto_compact_token_limit_scope") == "body_after_prefix":
        return Limit(glance.window, min(chosen, glance.window), "client settings", estimated=True)
    if 0 < chosen < usual:
        return Limit(glance.window, chosen, "client settings")
    return Limit(glance.window, usual, "reported")


def read(transcript: Transcript, cursor: Cursor) -> Iterator[Event]:
    state, rollout = cursor.state, rollouts.rollout_id(transcript.path)
    with open_rollout(transcript.path) as file:
        if state and not (state.get("rollout") == rollout and Bookmark(state).holds(file)):
            state.clear()
            yield Restart(0)
        from_start = not Bookmark(state).offset
        state["rollout"] = rollout
        translator = Translator(state, transcript.profile)
        if from_start:
            yield from _inherited(transcript, rollouts.read_meta(file), translator)
        yield from _translated(Bookmark(state).follow(file), translator)
    if from_start or state.get("delegates"):
        yield from _subagents(transcript, state.setdefault("subagents", {}))


def _translated(found: Iterator[Record | Damage], translator: Translator) -> Iterator[Event]:
    for each in found:
        yield from [each] if isinstance(each, Damage) else translator.events(each)


def _inherited(transcript: Transcript, meta: Meta, translator: Translator) -> Iterator[Event]:
    for path, end in reversed(list(rollouts.ancestry(transcript.profile, meta))):
        if path is None:
            yield Damage(0, "the rollout that holds its earlier history is gone")
            continue
        with open_rollout(path) as file:
            yield from _translated(Bookmark({}).follow(file, end), translator)


def _subagents(transcript: Transcript, states: dict[str, Any]) -> Iterator[Event]:
    family, paths = {transcript.id}, rollouts.paths(transcript.profile)
    born = min((os.path.basename(path) for path in paths if transcript.id in path), default="")
    for path in paths:
        if os.path.basename(path) <= born or not (meta := meta_of(path)).is_subagent:
            continue
        if meta.root not in family:
            continue
        family.add(agent := rollouts.session_id(path) or "")
        state = states.setdefault(agent, {"cwd": meta.cwd})
        with open_rollout(path) as file:
            own = (
                found
                for found in Bookmark(state).follow(file)
                if isinstance(found, Damage) or count(found.get("ordinal")) >= meta.own_from_ordinal
            )
            made = _translated(own, Translator(state, transcript.profile))
            yield from (event for event in made if isinstance(event, Edit | Commit | Damage))


def _backwards(
    file: IO[bytes], transcript: Transcript, meta: Meta, *needles: bytes
) -> Iterator[Record]:
    """A fork or a rewind that has had no reply yet is as full as the history it builds on."""
    yield from jsonl.backwards(file, *needles)
    for path, end in rollouts.ancestry(transcript.profile, meta):
        if path:
            with open_rollout(path) as earlier:
                yield from jsonl.backwards(earlier, *needles, end=end)


def _turns_folder(file: IO[bytes]) -> str | None:
    turn = next(jsonl.backwards(file, b'"turn_context"'), {})
    return file_name(table(turn.get("payload")).get("cwd"))


def _tells_activity(record: Record) -> bool:
    kind = table(record.get("payload")).get("type")
    return kind in _TURN_ENDS or kind in _SIGNS_OF_WORK


def _activity(last: Record) -> tuple[Activity, str | None]:
    payload = table(last.get("payload"))
    if payload.get("type") in _CALLS:
        call = tool_call(0, payload)
        return "waiting" if call.kind == "question" else "working", describe(call)
    return "working" if payload.get("type") in _SIGNS_OF_WORK else "idle", None


def _title(file: IO[bytes], transcript: Transcript) -> str | None:
    """The session's name, or else its first request, or the plan that this hands over."""
    names = read_config(f"{transcript.profile}/session_index.jsonl", _parse_titles)
    if name := headline(names.get(transcript.id)):
        return name
    for record in jsonl.opening(file, b'"UserMessage"', b'"user_message"'):
        match list(Translator({}, transcript.profile).events(record)):
            case [Prompt(), Plan(text=plan)]:
                return headline(plan_heading(plan))
            case [Prompt(text=request)]:
                return headline(request)
    return None


def _parse_titles(text: str) -> dict[str, object]:
    entries = (entry for line in text.encode().split(b"\n") for entry in jsonl.decode(line)[0])
    return {string(entry.get("id")): entry.get("thread_name") for entry in entries}


def _plan_limits(file: IO[bytes]) -> tuple[PlanLimit, ...]:
    """Not every report has them, and with an API key none does."""
    for record in islice(jsonl.backwards(file, b'"token_count"'), _RECENT_REPORTS):
        reported = table(table(record.get("payload")).get("rate_limits"))
        limits = tuple(
            _plan_limit(period, minutes, moment(record.get("timestamp")))
            for name, minutes in (("primary", 5 * 60), ("secondary", 7 * 24 * 60))
            if (period := table(reported.get(name)))
        )
        if limits:
            return limits
    return ()


def _plan_limit(period: Record, usual_minutes: int, at: float) -> PlanLimit:
    wait = number(period.get("resets_in_seconds"))
    return PlanLimit(
        minutes=count(period.get("window_minutes")) or usual_minutes,
        used_percent=number(period.get("used_percent")),
        resets_at=epoch(period.get("resets_at") or (wait and at + wait)),
    )
