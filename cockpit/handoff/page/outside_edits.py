"""Changes to the hard limits that an editor, an agent's own tools or git made, and which count.

The file does not say who changed it. A limit that a person set by a command therefore stays in
force unless its removal looks like that person's own, informed edit.
"""

from contextlib import suppress

from cockpit.base.errors import Refused
from cockpit.base.files import MIB
from cockpit.handoff.page.history import History, Version
from cockpit.handoff.page.limits import Ledger, Limit, limits_of
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.parts import entry_key, entry_text
from cockpit.handoff.page.topics import Topic
from cockpit.repo.edits import committed_change_at, is_as_committed
from cockpit.repo.project import Project

_TRANSCRIPT_TAIL = 2 * MIB


def follow_edit(project: Project, history: History, after: Page) -> None:
    """Record in the ledger which limits went or came back since the page's last version."""
    ledger, new = Ledger(project), limits_of(after)
    before, same_branch = Page(after.path, ""), True
    if last := history.latest_of(after.path):
        origin, before = last.read()
        same_branch = origin.branch == (project.checkout and project.checkout.branch)
    old = limits_of(before)
    lost = [key for key in old if key not in new and not ledger.was_removed(key)]
    back = [new[key] for key in new if key not in old and ledger.is_withdrawn(key)]
    if not lost and not back:
        return
    by_hand = same_branch and not is_as_committed(after.path)
    meant = [each for each in back if by_hand or _committed_since(ledger, after, each)]
    ledger.record(meant, "set", "person")
    if not (lost and last):
        return
    # Without its heading for limits, the page was written over whole.
    in_place = by_hand and bool(after.parts(Topic.LIMITS))
    by_agent = any(map(ledger.is_persons, lost)) and _agent_wrote(project, after, since=last.at)
    for key in lost:
        is_meant = in_place or _committed_since(ledger, after, old[key])
        if is_meant and ledger.is_persons(key):
            is_meant = not (by_agent or (in_place and _is_from_before(history, last, after, key)))
        if is_meant:
            ledger.record([old[key]], "deleted", "person")
        elif same_branch and key not in ledger.in_force:
            ledger.record([old[key]], "deleted", "edit")


def _committed_since(ledger: Ledger, page: Page, limit: Limit) -> bool:
    """Whether a commit has changed the limit on this branch since the ledger's last word on it."""
    if not (entry := ledger.latest.get(entry_key(limit.text))):
        return False
    is_back = entry.status == "withdrawn"
    at = committed_change_at(page.path, entry_text(limit.lines[:1]), added=is_back)
    # Commits are timed to the second. In a tie, a withdrawal stands and a removal was meant.
    return at is not None and (at > entry.at if is_back else at + 1 > entry.at)


def _is_from_before(history: History, last: Version, after: Page, key: str) -> bool:
    """Whether an editor may have saved a text that it loaded before the limit was added.

    Not if the save only takes limits away or rewords them, or has a line that is as new as this.
    """
    before = last.read()[1]
    had, has = _lines(before), _lines(after)
    in_limits = {line.text.strip() for part in after.parts(Topic.LIMITS) for line in part.body} | {
        line.text.strip() for part in before.parts(Topic.LIMITS) for line in part.body
    }
    if had ^ has <= in_limits:
        return False
    earlier = (each.read()[1] for each in history.versions if each.place == last.place)
    without = next((page for page in earlier if key not in limits_of(page)), None)
    return without is not None and has.isdisjoint(had - _lines(without))


def _lines(page: Page) -> set[str]:
    return {line.text.strip() for line in page.outline.prose} - {""}


def _agent_wrote(project: Project, page: Page, *, since: float) -> bool:
    from cockpit.base.system.paths import real_path
    from cockpit.clients import events as ev
    from cockpit.sessions.find import recent_sessions
    from cockpit.sessions.folds import cursor_near_end, events, open_call

    def changes_it(event: ev.Event) -> bool:
        match event:
            case ev.Edit(path=path) | ev.FileUse(path=path, changed=True):
                return event.at >= since and real_path(path) == real_path(page.path)
        return False

    with suppress(Refused, OSError):
        for session in recent_sessions(project, since):
            if any(map(changes_it, events(session, cursor_near_end(session, _TRANSCRIPT_TAIL)))):
                return True
            # The dashboard sees the file change before the transcript has the call's result.
            call = open_call(session)
            if call and call.at >= since and call.kind != "read" and page.path.name in call.target:
                return True
    return False
