"""Proposing items that were written down nowhere, and remembering the user's verdicts."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct

from cockpit.base import clock, records
from cockpit.base.errors import Refused
from cockpit.base.files import locked
from cockpit.base.ids import id_from
from cockpit.base.progress import Progress, unwatched
from cockpit.base.text import one_line
from cockpit.carry.item import Item
from cockpit.carry.note import CarryNote
from cockpit.prose.similar import SimilarTexts
from cockpit.repo.project import Project
from cockpit.seed.deferrals import subject_of
from cockpit.seed.traces import Trace, Traces, unnumbered
from cockpit.seed.transcripts import session_traces
from cockpit.sessions.find import project_sessions
from cockpit.sessions.model import Session

Verdict = Literal["accepted", "declined", "undecided"]

_SOURCES = {
    "todo": "todo in session",
    "deferral": "put off in session",
    "handoff": "last seen in",
    "model": "found by a model in session",
    "answer": "put off, says the agent of session",
}


class Proposal(Struct, frozen=True):
    id: str
    text: str
    source: str
    traces: tuple[Trace, ...]  # every mention of it, the one that gives the text first


class Settled(Struct, frozen=True):
    proposals: list[Proposal]  # those still without a verdict
    added: list[Item]
    declined: list[Proposal]


class _Judgement(Struct, frozen=True):
    at: datetime
    text: str
    verdict: Verdict


def propose(project: Project, progress: Progress = unwatched) -> list[Proposal]:
    """From all of the project's transcripts and its handoff's history, newest first."""
    from cockpit.seed.ask_client import client_traces
    from cockpit.seed.old_handoffs import history_traces

    progress("Finding sessions", 0, 0)
    sessions = project_sessions(project)
    found = []
    for number, session in enumerate(sessions):
        progress(f"Reading transcript {number + 1} of {len(sessions)}", number, len(sessions))
        traces = session_traces(session)
        is_at_work = session.state in ("working", "waiting")
        found.append(traces.without("todo") if is_at_work else traces)
    return _proposals(project, [*found, client_traces(project), history_traces(project, progress)])


def offers(project: Project, *sessions: Session) -> list[Proposal]:
    """What these sessions leave open and the note does not hold."""
    from cockpit.seed.ask_client import client_traces

    ids, found = {each.id for each in sessions}, client_traces(project).left.values()
    answered = {each.text: each for each in found if each.kind == "answer" and each.origin in ids}
    return _proposals(project, [*map(session_traces, sessions), Traces(answered)])


def settle(
    project: Project,
    proposals: Sequence[Proposal],
    accepted: Collection[str],
    declined: Collection[str],
) -> Settled:
    """Accept and decline by id. A proposal that is named for both is declined."""
    if unknown := {*accepted, *declined} - {each.id for each in proposals}:
        raise Refused(f"No proposal has the id {min(unknown)}. `cockpit carry seed` lists them.")
    unwanted = [each for each in proposals if each.id in declined]
    rest = [each for each in proposals if each.id not in declined]
    added = accept(project, [each for each in rest if each.id in accepted])
    decline(project, unwanted)
    return Settled([each for each in rest if each.id not in accepted], added, unwanted)


def accept(project: Project, proposals: Sequence[Proposal]) -> list[Item]:
    note = CarryNote(project)
    with locked(note.path):
        judged = _judged(project)  # another dashboard may have made the same offer
        new = [each for each in proposals if judged.get(each.text) != "accepted"]
        items = [note.add(each.text, session=_session_of(each)) for each in new]
        _judge(project, new, "accepted")
    return items


def decline(project: Project, proposals: Sequence[Proposal]) -> None:
    _judge(project, proposals, "declined")


def reconsider(project: Project, proposals: Sequence[Proposal]) -> None:
    """Take a verdict back."""
    _judge(project, proposals, "undecided")


def _proposals(project: Project, found: list[Traces]) -> list[Proposal]:
    left = [trace for traces in found for trace in traces.left.values()]
    if not left:
        return []
    finished = [each for traces in found for each in traces.finished.items()]
    done = SimilarTexts(unnumbered(text) for text, _ in finished)
    settled = {text for text, verdict in _judged(project).items() if verdict != "undecided"}
    known = SimilarTexts([*settled, *(item.text for item in CarryNote(project).read().items)])

    def is_open(trace: Trace) -> bool:
        subject = _subject(trace)
        was_done = any(finished[number][1] >= trace.at for number in done.matches(subject, 0.8))
        return not (was_done or trace.text in known or subject in known)

    groups = _merged(filter(is_open, left))
    groups.sort(key=lambda group: -group[0].at)
    return [_proposal(group) for group in groups]


def _merged(traces: Iterable[Trace]) -> list[list[Trace]]:
    """Near-duplicates together. An item written as one leads, and else the fullest wording."""
    groups: list[list[Trace]] = []
    leaders = SimilarTexts()
    for trace in sorted(traces, key=lambda t: (t.kind == "deferral", -len(t.text), -t.at)):
        if near := leaders.matches(_subject(trace)):
            groups[near[0]].append(trace)
        else:
            leaders.add(_subject(trace))
            groups.append([trace])
    return groups


def _proposal(group: list[Trace]) -> Proposal:
    first = group[0]
    origin = first.origin if first.kind == "handoff" else first.origin[:8]
    more = f", and {len(group) - 1} more" if len(group) > 1 else ""
    source = f"{_SOURCES[first.kind]} {origin}, {clock.local(first.at).date()}{more}"
    return Proposal(id_from("s", first.text), first.text, one_line(source), tuple(group))


def _subject(trace: Trace) -> str:
    return subject_of(trace.text) if trace.kind == "deferral" else unnumbered(trace.text)


def _session_of(proposal: Proposal) -> str | None:
    return next((trace.origin for trace in proposal.traces if trace.kind != "handoff"), None)


def _judged(project: Project) -> dict[str, Verdict]:
    judgements = records.read_log(_log(project), _Judgement)
    return {each.text: each.verdict for each in sorted(judgements, key=lambda each: each.at)}


def _judge(project: Project, proposals: Sequence[Proposal], verdict: Verdict) -> None:
    texts = {trace.text for proposal in proposals for trace in proposal.traces}
    if texts:
        project.prepare_notes()
    records.append(_log(project), *(_Judgement(clock.now(), t, verdict) for t in sorted(texts)))


def _log(project: Project) -> Path:
    return project.notes / "carry-proposals.jsonl"
