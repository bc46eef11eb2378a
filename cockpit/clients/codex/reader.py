"""Finding and reading Codex's sessions."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO

from cockpit.base.system.open_files import holders
from cockpit.base.system.processes import in_sandbox
from cockpit.clients.api.reader import (
    Activity,
    Cursor,
    RunningClient,
    Transcript,
    TranscriptSummary,
)
from cockpit.clients.codex import rollouts, usage
from cockpit.clients.codex.home import LOCKS
from cockpit.clients.codex.limits import LIMIT_FLAGS, LIMIT_VARIABLES, limits, plan_limits
from cockpit.clients.codex.rollouts import Meta, meta_of, open_rollout
from cockpit.clients.codex.translator import Translator, tool_call
from cockpit.clients.events import Damage, Events, Plan, Prompt, Relayed, Restart
from cockpit.clients.shared import jsonl
from cockpit.clients.shared.clean_text import file_name, headline, moment, plan_heading
from cockpit.clients.shared.config_files import read_config
from cockpit.clients.shared.discovery import transcript_at
from cockpit.clients.shared.jsonl import JsonRecord, count, string, table
from cockpit.clients.shared.speakers import UNTITLED_PICTURE, title_of
from cockpit.clients.shared.tail import (
    find_place,
    follow,
    follow_subagent,
    line_near_end,
    subagent_state,
)
from cockpit.clients.shared.tool_calls import activity_during

__all__ = [
    "LIMIT_FLAGS",
    "LIMIT_VARIABLES",
    "limits",
    "locate",
    "near_end",
    "read",
    "running",
    "summarise",
    "touched",
    "transcripts",
]

_TURN_ENDS = ("task_complete", "turn_aborted")
_CALLS = ("function_call", "custom_tool_call")
_SIGNS_OF_WORK = ("task_started", *_CALLS, *(f"{call}_output" for call in _CALLS))


def transcripts(profile: Path, roots: Sequence[str] = ()) -> Iterator[Transcript]:
    # After a rewind a session has several files, and the one that began last is current.
    current = {rollouts.session_id(path): path for path in rollouts.paths(profile)}
    for session, path in current.items():
        if session and (found := transcript_at("codex", session, profile, path)):
            yield found


def locate(profile: Path, session: str, hint: str) -> Transcript | None:
    if found := transcript_at("codex", session, profile, hint):
        return found
    own = [
        path for path in rollouts.paths(profile, session) if rollouts.session_id(path) == session
    ]
    return transcript_at("codex", session, profile, own[-1]) if own else None


def touched(profile: Path, path: str) -> list[Transcript] | None:
    if Path(path).is_relative_to(profile / LOCKS):
        return []
    session = rollouts.session_id(path)
    return (
        [found] if session and (found := transcript_at("codex", session, profile, path)) else None
    )


def running(profile: Path) -> Iterator[RunningClient]:
    """A lock with no rollout is a terminal where nothing was asked yet, in an unknown folder."""
    locks = list((profile / LOCKS).glob("*.lock"))
    held = dict.fromkeys(locks) if in_sandbox() else holders(locks, "codex")
    for lock, pid in held.items():
        yield RunningClient(lock.stem, pid=pid, shared=True)


def summarise(transcript: Transcript) -> TranscriptSummary | None:
    with open_rollout(transcript.path) as file:
        meta = rollouts.read_meta(file)
        if meta.is_subagent:
            return None
        used, model, window = usage.latest(_backwards(file, transcript, meta, *usage.NEEDLES))
        last = next(filter(_tells_activity, jsonl.backwards(file, b'"payload"')), {})
        activity, asking = _activity(last)
        return TranscriptSummary(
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
            plan_limits=plan_limits(file),
            problem=jsonl.last_line_problem(file),
        )


def read(transcript: Transcript, cursor: Cursor) -> Events:
    state, rollout = cursor.state, rollouts.rollout_id(transcript.path)
    if state and state.get("rollout") != rollout:  # a rewind goes on in a new file
        state.clear()
        cursor.start = 0
        yield Restart(0, rewound=True)
    with open_rollout(transcript.path) as file:
        yield from find_place(file, cursor)
        from_start, state["rollout"] = not state["offset"], rollout
        translator = Translator(state, transcript.profile)
        if from_start:
            yield from _inherited(transcript, rollouts.read_meta(file), translator)
        elif "cwd" not in state:  # it starts near the end
            meta = rollouts.read_meta(file)
            state.update(cwd=meta.cwd, scripted=meta.scripted)
        yield from follow(file, state, translator.events)
    if not cursor.start and (from_start or state.get("delegates")):
        yield from _subagents(transcript, state)


def near_end(transcript: Transcript, size: int) -> int:
    with open_rollout(transcript.path) as file:
        return line_near_end(file, size)


def _inherited(transcript: Transcript, meta: Meta, translator: Translator) -> Events:
    for path, end in reversed(list(rollouts.ancestry(transcript.profile, meta))):
        if path is None:
            yield Damage(0, "the rollout that holds its earlier history is gone")
            continue
        with open_rollout(path) as file:
            yield from follow(file, {}, translator.events, end)


def _subagents(transcript: Transcript, parents_state: JsonRecord) -> Events:
    family, paths = {transcript.id}, rollouts.paths(transcript.profile)
    born = min((os.path.basename(path) for path in paths if transcript.id in path), default="")
    for path in (each for each in paths if os.path.basename(each) > born):
        if (meta := meta_of(path)).is_subagent and meta.root in family:
            family.add(agent := rollouts.session_id(path) or "")
            state = subagent_state(parents_state, agent)
            state.setdefault("cwd", meta.cwd)
            translate = partial(_own_events, meta, Translator(state, transcript.profile))
            job = parents_state["agents"].get(agent, "")
            yield from follow_subagent(path, state, translate, job, open_rollout)


def _own_events(subagent: Meta, translator: Translator, record: JsonRecord) -> Events:
    """A subagent's rollout opens with a copy of its parent's."""
    if count(record.get("ordinal")) >= subagent.own_from_ordinal:
        yield from translator.events(record)


def _backwards(
    file: IO[bytes], transcript: Transcript, meta: Meta, *needles: bytes
) -> Iterator[JsonRecord]:
    """A fork or a rewind that has had no reply yet is as full as the history it builds on."""
    yield from jsonl.backwards(file, *needles)
    for path, end in rollouts.ancestry(transcript.profile, meta):
        if path:
            with open_rollout(path) as earlier:
                yield from jsonl.backwards(earlier, *needles, end=end)


def _turns_folder(file: IO[bytes]) -> str | None:
    turn = next(jsonl.backwards(file, b'"turn_context"'), {})
    return file_name(table(turn.get("payload")).get("cwd"))


def _tells_activity(record: JsonRecord) -> bool:
    kind = table(record.get("payload")).get("type")
    return kind in _TURN_ENDS or kind in _SIGNS_OF_WORK


def _activity(last: JsonRecord) -> tuple[Activity, str | None]:
    payload = table(last.get("payload"))
    if payload.get("type") in _CALLS:
        return activity_during([tool_call(0, payload)])
    return "working" if payload.get("type") in _SIGNS_OF_WORK else "idle", None


def _title(file: IO[bytes], transcript: Transcript) -> str | None:
    """The session's name, or else its first request, or the plan that this hands over."""
    names = read_config(f"{transcript.profile}/session_index.jsonl", _parse_titles)
    if name := headline(names.get(transcript.id)):
        return name
    title = None
    for record in jsonl.opening(file, b'"UserMessage"', b'"user_message"'):
        match list(Translator({}, transcript.profile).events(record)):
            case [Prompt(), Plan(text=plan)]:
                return headline(plan_heading(plan))
            case [Prompt() | Relayed(author="script" | "agent") as request]:
                if (title := headline(title_of(request))) != UNTITLED_PICTURE:
                    break
    return title


def _parse_titles(text: str) -> dict[str, object]:
    entries = (entry for line in text.encode().split(b"\n") for entry in jsonl.decode(line)[0])
    return {string(entry.get("id")): entry.get("thread_name") for entry in entries}
