"""An agent's answer as suggestions in the draft, and what lint says of each box."""

from collections.abc import Iterable

from msgspec.structs import replace

from cockpit.base.text import clean, one_line, shorten
from cockpit.coldstart.completeness import check_topic
from cockpit.finish.ask import Outcome
from cockpit.finish.draft import Field, Suggestion, entries, page_parts
from cockpit.finish.merge import merged
from cockpit.finish.question import MOST_ENTRIES
from cockpit.finish.shift import Shift
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.parts import entry_key, says_nothing
from cockpit.handoff.page.store import read_page
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.handoff.page_commands import started
from cockpit.lint.run import doubts
from cockpit.seed.ask_client import note_put_off
from cockpit.seed.proposals import offers
from cockpit.sessions.model import Session

_LONGEST_PART, _LONGEST_ENTRY = 1500, 400


def suggest_answer(outcome: Outcome) -> None:
    """Put each part of the answer into its field, to be accepted, edited or rejected."""
    if not (answer := outcome.answer):
        return
    draft, name = outcome.call.shift.draft, outcome.call.thread
    draft.answered[name] = outcome.at
    for topic, text in zip(BRIEF, (answer.goal, answer.state, answer.next_step), strict=True):
        if text := shorten("\n".join(entries(clean(text))), _LONGEST_PART):
            draft.field(name, topic).suggestion = Suggestion(text, "agent", outcome.at)
    decided = (
        f"{one_line(each.what, _LONGEST_ENTRY // 2).replace('|', '/')} | {each.why}"
        for each in answer.decisions
        if one_line(clean(each.what)) and one_line(clean(each.why))
    )
    lists = {
        Topic.BLOCKERS: answer.blockers,
        Topic.RULED_OUT: answer.ruled_out,
        Topic.VERIFY: [answer.how_to_verify],
        Topic.DECISIONS: list(decided),
    }
    for topic, texts in lists.items():
        _suggest_entries(draft.field("", topic), _as_entries(texts), outcome.at)
    _propose(outcome.call.shift, outcome.call.session, _as_entries(answer.put_off))


def accept_answers(shift: Shift) -> None:
    """Accept all that the agents answered. A client's recap is no answer, and stays as it is."""
    for field in shift.draft.fields:
        if field.is_answered:
            field.accept()


def put_off_by_agents(shift: Shift) -> list[str]:
    """The texts of the proposals that came in an answer."""
    return [
        proposal.text
        for proposal in shift.proposals
        if any(trace.kind == "answer" for trace in proposal.traces)
    ]


def find_doubts(shift: Shift) -> dict[tuple[str, Topic], list[str]]:
    """What lint and the cold start say of each field as its box shows it, by the field's key."""
    project = shift.project
    fields = [replace(field, text=field.shown) for field in shift.draft.fields]
    page = merged(started(project, read_page(project)), replace(shift.draft, fields=fields))
    facts = Facts(project, page=page)
    findings, found = doubts(facts), {}
    for field in fields:
        parts = page_parts(facts.shown, *field.place)
        found[field.key] = [
            each.message for each in findings if any(part.holds(each.line) for part in parts)
        ]
        if field.suggestion and (work := facts.shown.thread(field.thread)):
            check = check_topic(facts.shown, work, field.topic)
            found[field.key] += (
                [] if check.passed else [check.detail.removeprefix(f"{work.name}: ")]
            )
    return found


def _propose(shift: Shift, session: Session, put_off: list[str]) -> None:
    """Proposals are stored apart from the draft, so they outlive it."""
    if put_off:
        note_put_off(shift.project, session.id, put_off)
        ticked = [each for each in shift.proposals if each.text in shift.draft.adopt]
        fresh = offers(shift.project, *shift.sessions)
        shift.proposals = [*ticked, *(each for each in fresh if each.text not in shift.draft.adopt)]


def _as_entries(texts: Iterable[str]) -> list[str]:
    lines = (one_line(clean(text), _LONGEST_ENTRY).removeprefix("- ") for text in texts)
    return [line for line in lines if line and not says_nothing(line)][:MOST_ENTRIES]


def _suggest_entries(field: Field, texts: list[str], at: float) -> None:
    held = set(map(entry_key, entries(field.shown)))
    if new := [text for text in dict.fromkeys(texts) if entry_key(text) not in held]:
        earlier = [field.suggestion.text] if field.suggestion else []
        field.suggestion = Suggestion("\n".join([*earlier, *new]), "agent", at)
