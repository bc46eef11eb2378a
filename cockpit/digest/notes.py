"""The digest's parts that come from the notes and from git."""

from cockpit.base.errors import Refused
from cockpit.base.files import MIB
from cockpit.base.text import one_line, shorten
from cockpit.behaviour.briefing import behaviour_lines
from cockpit.digest.fitting import Part
from cockpit.digest.prose import EARLIER_WORK, SHOW
from cockpit.handoff import generated
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import NEWEST_ITEMS, safe_line
from cockpit.handoff.page import Work
from cockpit.handoff.snapshots import Heading, Snapshot, bullet, latest_snapshot
from cockpit.handoff.topics import Topic
from cockpit.memory import briefing
from cockpit.notes.inbox import Inbox
from cockpit.sessions.listing import in_project, live_sessions
from cockpit.sessions.model import Session
from cockpit.sessions.signals import file_stem
from cockpit.sessions.story import read_story, stories_folder
from cockpit.threads.model import Offer

_REPO, _NEIGHBOURS = "Repo state", "Other live sessions are editing"
NOT_NOTES = (_REPO, _NEIGHBOURS)
"""The titles of parts that a project with no notes has too."""

_MOST_ENTRIES = 300  # More than any client's limit has room for.
_LONGEST_ENTRY = 400
_MOST_NEIGHBOURS, _FILES_OF_EACH = 8, 5
_QUICK_TO_READ = 2 * MIB

# Exact commands, paths and errors lead, because a client's summary loses those most.
_SNAPSHOT_ITEMS = {
    Heading.FAILURES: 3,
    Heading.FILES: 12,
    Heading.CALLS: 5,
    Heading.TODOS: 10,
    Heading.REFERENCES: 5,
    Heading.REQUESTS: 3,
    Heading.REPLIES: 1,
    Heading.FIRST_REQUEST: 1,
    Heading.COMMITS: 3,
}


def unread(facts: Facts, offer: Offer) -> Part | None:
    """For a preview only: a real session gets its notes from the hook, exactly once."""
    if facts.session_id or not offer.thread:
        return None
    waiting = [
        bullet(f"From {note.sender_name or note.origin}: {note.text}")
        for note in Inbox(facts.project).unread
        if note.thread == offer.thread.id and note.origin != "cockpit"
    ]
    title = "Unread notes, from other agents and not from the user"
    return Part(title, waiting, "cockpit inbox", weight=6, keep=3, noun="note")


def carry(facts: Facts) -> Part:
    if isinstance(note := facts.carry, Refused):
        raise note
    items = generated.pressing_items(note)[:_MOST_ENTRIES]
    lost = sum(item.vanished for item in note.items)
    remark = f" ({lost} left the note unclosed: `cockpit carry restore`)" if lost else ""
    return Part(
        f"Carry: {generated.carry_counts(note)}; newest first{remark}",
        [shorten(generated.item_line(item), _LONGEST_ENTRY) for item in items],
        "cockpit carry list",
        weight=14,
        keep=NEWEST_ITEMS,
        total=len(note.open),
        noun="item",
    )


def behaviour(facts: Facts) -> Part:
    lines = behaviour_lines(facts.project, facts.shown)
    return Part("Behaviour to load", lines, "cockpit behaviour", weight=6)


def snapshot(facts: Facts, offer: Offer, work: Work | None) -> Part | None:
    if not (found := _last_snapshot(facts, offer)):
        return None
    if work and found.taken <= (facts.thread_written_at(work) or 0):
        return None
    entries = [
        _first_items(heading, items, count)
        for heading, count in _SNAPSHOT_ITEMS.items()
        if (items := found.sections.get(heading))
    ]
    title = f"Snapshot of {safe_line(found.source, 160)}"
    if not offer.certain and found.session != facts.session_id:
        title = f"{EARLIER_WORK}. {title}"
    return Part(title, entries, SHOW, weight=14, keep=len(entries), noun="section")


def _first_items(heading: str, items: list[str], count: int) -> str:
    more = [f"- … {len(items) - count} more"] if len(items) > count > 1 else []
    return "\n".join([f"{heading}:", *map(bullet, items[:count]), *more])


def _last_snapshot(facts: Facts, offer: Offer) -> Snapshot | None:
    sessions = (*(offer.thread.sessions if offer.thread else ()), facts.session_id)
    if offer.predecessor and offer.predecessor in sessions:
        sessions = (offer.predecessor, facts.session_id)
    return latest_snapshot(facts.project, *filter(None, sessions))


def decisions(facts: Facts) -> Part:
    lines = map(generated.decision_line, facts.decisions[:_MOST_ENTRIES])
    entries = [shorten(line, _LONGEST_ENTRY) for line in lines]
    adrs = [f"{adr.number} {safe_line(adr.title, 60)}" for adr in facts.adrs[:-4:-1]]
    latest = [f"- Latest of {len(facts.adrs)} ADRs: {'; '.join(adrs)}"] if adrs else []
    return Part(
        "Decisions in force, newest first",
        [*latest, *entries],
        "cockpit decisions",
        weight=12,
        total=len(latest) + len(facts.decisions),
        noun="decision",
    )


def repo(facts: Facts) -> Part | None:
    if not (state := facts.repo):
        return None
    entries = [f"- {state.problem}"]
    if not state.problem:
        entries = [
            f"- Branch: {state.where}",
            f"- Uncommitted: {generated.changes_line(state.uncommitted)}",
            *(f"- Commit {each.sha} {one_line(each.subject, 100)}" for each in state.commits),
        ]
    return Part(_REPO, entries, "cockpit status", weight=4, keep=2)


def neighbours(facts: Facts) -> Part:
    others = [each for each in live_sessions() if each.id != facts.session_id and each.transcript]
    entries = []
    for session in in_project(facts.project, others)[:_MOST_NEIGHBOURS]:
        if files := _latest_edits(session):
            thread = facts.threads.of_session(session.id)
            who = f"{session.client} on {thread.name}" if thread else session.client
            names = (f"`{path.removeprefix(f'{facts.project.root}/')}`" for path in files)
            entries.append(safe_line(f"- {who}: {', '.join(names)}", _LONGEST_ENTRY))
    return Part(_NEIGHBOURS, entries, "cockpit status", weight=3, noun="session")


def _latest_edits(session: Session) -> list[str]:
    # A long transcript that nothing has read yet would hold up the start.
    is_short = session.transcript and session.transcript.size < _QUICK_TO_READ
    if not (is_short or any(stories_folder().glob(f"*-{file_stem(session.id)}.json"))):
        return []
    edited = read_story(session).edited_at
    return sorted(edited, key=lambda path: -edited[path])[:_FILES_OF_EACH]


def memories(facts: Facts, offer: Offer, work: Work | None) -> Part:
    found = _last_snapshot(facts, offer)
    goal = (work or facts.shown.work).says(Topic.GOAL)
    goal = goal or (found.first(Heading.FIRST_REQUEST) if found else "")
    goal = goal or " ".join(each.says(Topic.GOAL) for each in facts.shown.threads)
    files = [item.strip("`") for item in found.sections.get(Heading.FILES, [])] if found else []
    chosen = briefing.memories(facts.project, goal, files[::-1])
    return Part(
        f"Memories: {briefing.header(chosen)}  ",  # Fewer can save "100%", which is wider.
        [memory.line for memory in chosen],
        "cockpit search WORDS",
        weight=4,
        noun="observation",
        retitle=lambda shown: f"Memories: {briefing.header(chosen[:shown])}",
    )
