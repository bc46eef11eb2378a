"""The digest's sections that come from the notes and from git."""

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.files import MIB
from cockpit.base.text import one_line, shorten
from cockpit.behaviour.digest_lines import behaviour_lines
from cockpit.digest.fit import Section
from cockpit.digest.sources import Sources
from cockpit.handoff import generated
from cockpit.handoff.generated import NEWEST_ITEMS, safe_line
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.snapshots.store import SnapshotHeading, bullet
from cockpit.memory import digest_lines
from cockpit.messages.from_operator import sender_of
from cockpit.messages.inbox import Inbox
from cockpit.sessions.find import in_project, live_sessions
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import file_stem

_MOST_ENTRIES = 300  # More than any client's limit has room for.
_LONGEST_ENTRY = 400
_MOST_NEIGHBOURS, _FILES_OF_EACH = 8, 5
_QUICK_TO_READ = 2 * MIB


def unread(sources: Sources) -> Section | None:
    """For a preview only: a real session gets its notes from the hook, exactly once."""
    facts, offer = sources.facts, sources.offer
    if facts.session_id or not offer.thread:
        return None
    waiting = [
        bullet(f"From {sender_of(note)}: {note.text}")
        for note in Inbox(facts.project).unread
        if note.thread == offer.thread.id and note.origin != "cockpit"
    ]
    title = "Unread notes, from other agents and not from the user"
    return Section(title, waiting, "cockpit inbox", keep=3, noun="note")


def carry(sources: Sources) -> Section:
    facts = sources.facts
    if isinstance(note := facts.carry, Refused):
        raise note
    items = generated.pressing_items(note)[:_MOST_ENTRIES]
    lost = sum(item.vanished for item in note.items)
    remark = f" ({lost} left the note unclosed: `cockpit carry restore`)" if lost else ""
    return Section(
        f"Carry: {generated.carry_counts(note)}; newest first{remark}",
        [shorten(generated.item_line(item), _LONGEST_ENTRY) for item in items],
        "cockpit carry list",
        keep=NEWEST_ITEMS,
        total=len(note.open),
        noun="item",
    )


def behaviour(sources: Sources) -> Section:
    facts = sources.facts
    lines = behaviour_lines(facts.project, facts.shown)
    return Section("Behaviour to load", lines, "cockpit behaviour")


def decisions(sources: Sources) -> Section:
    facts = sources.facts
    lines = map(generated.decision_line, facts.decisions[:_MOST_ENTRIES])
    entries = [shorten(line, _LONGEST_ENTRY) for line in lines]
    adrs = [f"{adr.number} {safe_line(adr.title, 60)}" for adr in facts.adrs[:-4:-1]]
    latest = [f"- Latest of {len(facts.adrs)} ADRs: {'; '.join(adrs)}"] if adrs else []
    return Section(
        "Decisions in force, newest first",
        [*latest, *entries],
        "cockpit decisions",
        total=len(latest) + len(facts.decisions),
        noun="decision",
    )


def repo(sources: Sources) -> Section | None:
    facts = sources.facts
    if not (state := facts.repo):
        return None
    entries = [f"- {state.problem}"]
    if not state.problem:
        entries = [
            f"- Branch: {state.where}",
            f"- Uncommitted: {generated.changes_line(state.uncommitted)}",
            *(f"- Commit {each.sha} {one_line(each.subject, 100)}" for each in state.commits),
        ]
    return Section("Repo state", entries, "cockpit status", keep=2)


def neighbours(sources: Sources) -> Section:
    facts = sources.facts
    others = [each for each in live_sessions() if each.id != facts.session_id and each.transcript]
    entries = []
    for session in in_project(facts.project, others)[:_MOST_NEIGHBOURS]:
        if files := _latest_edits(session):
            thread = facts.threads.of_session(session.id)
            who = f"{session.client} on {thread.name}" if thread else session.client
            names = (f"`{path.removeprefix(f'{facts.project.root}/')}`" for path in files)
            entries.append(safe_line(f"- {who}: {', '.join(names)}", _LONGEST_ENTRY))
    return Section("Other live sessions are editing", entries, "cockpit status", noun="session")


def _latest_edits(session: Session) -> list[str]:
    # A long transcript that nothing has read yet would hold up the start.
    is_short = session.transcript and session.transcript.size < _QUICK_TO_READ
    if not (is_short or stores.STORIES.path(f"{session.client}-{file_stem(session.id)}").exists()):
        return []
    from cockpit.sessions.story import read_story

    edited = read_story(session).edited_at
    return sorted(edited, key=lambda path: -edited[path])[:_FILES_OF_EACH]


def memories(sources: Sources) -> Section:
    facts, found = sources.facts, sources.snapshot
    uncommitted = facts.repo.uncommitted if facts.repo else ()
    goal = (sources.prose.work or facts.shown.work).says(Topic.GOAL)
    goal = goal or (found.first(SnapshotHeading.FIRST_REQUEST) if found else "")
    if not goal and len(only := facts.shown.threads) == 1:
        goal = only[0].says(Topic.GOAL)
    chosen = digest_lines.memories(
        facts.project,
        goal,
        [*(found.files_edited[::-1] if found else ()), *(each.path for each in uncommitted)],
        thread_sessions=sources.sessions if sources.continues else (),
        session_id=facts.session_id,
    )
    return Section(
        f"Memories: {digest_lines.header(chosen)}  ",  # Fewer can save "100%", which is wider.
        [memory.line for memory in chosen],
        "cockpit search WORDS",
        noun="observation",
        retitle=lambda shown: f"Memories: {digest_lines.header(chosen[:shown])}",
    )
