"""Leaving out the turns that the person rewound or undid.

A rewind shows only after its turns were read. So the reading goes on in silence, to learn of any
other rewinds, and then starts over once without them. No fold needs to take anything back itself.
"""

from collections.abc import Callable, Generator

from cockpit.clients import events as ev
from cockpit.clients.api.reader import Cursor

# These stay true when the turn that they came in is taken back.
_LASTING = (ev.Branch, ev.Title, ev.HookText, ev.JobEnd, ev.Damage)
# A subagent's events are read after the session's own, so only their time places them in a turn.
_DELEGATED = (ev.Edit, ev.FileUse, ev.CheckRun, ev.Commit, ev.QuietCommit)


def without_undone(read: Callable[[], ev.Events], cursor: Cursor) -> ev.Events:
    """`read` gives the reader's events after the cursor, and moves it."""
    gone: list[str] = []
    if (yield from _one_pass(read(), cursor, gone)):
        gone += cursor.said
        cursor.state.clear()
        cursor.said.clear()
        yield ev.Restart(0, rewound=True)
        yield from _one_pass(read(), cursor, gone)
    kept = set(cursor.said) if gone else set()
    if ids := tuple(each for each in dict.fromkeys(gone) if each not in kept):
        yield ev.Undone(0, ids)


def _one_pass(
    events: ev.Events, cursor: Cursor, gone: list[str]
) -> Generator[ev.Event, None, bool]:
    """The events outside the known rewinds, up to a new one; returns whether there was one.

    `gone` gains the ids that were left out.
    """
    skipping: str | None = None
    is_silent = False
    for event in events:
        if isinstance(event, ev.Rewind):
            if event.prompt not in cursor.undone:
                cursor.undone[event.prompt], is_silent = (event.at, event.at), True
            skipping = None if event.prompt == skipping else skipping
            continue
        if isinstance(event, ev.Restart):
            gone += cursor.said if event.rewound else ()
            cursor.said.clear()
            cursor.undone.clear()
        elif isinstance(event, ev.Prompt | ev.Relayed) and event.id in cursor.undone:
            cursor.undone[event.id] = event.at, cursor.undone[event.id][1]
            skipping = skipping or event.id
        if isinstance(event, ev.Prompt | ev.Answer):
            (gone if skipping else cursor.said).append(event.id)
        if not is_silent and _still_counts(event, cursor, is_skipped=bool(skipping)):
            yield event
    return is_silent


def _still_counts(event: ev.Event, cursor: Cursor, *, is_skipped: bool) -> bool:
    if is_skipped:
        return isinstance(event, _LASTING)
    if cursor.undone and isinstance(event, _DELEGATED):
        return not any(start < event.at < end for start, end in cursor.undone.values())
    return True
