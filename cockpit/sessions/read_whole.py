"""Sessions with what only their whole transcript tells: damage, and where they compacted."""

from cockpit.sessions.find import find_session
from cockpit.sessions.model import Session
from cockpit.sessions.monitor import Monitor
from cockpit.sessions.story import Story, read_story, with_story

_QUICK_TO_READ = 16 << 20


def read_whole(session: Session) -> tuple[Session, Story]:
    story = read_story(session)
    if story.compactions:  # reading has noted where, and the limit follows that
        session = find_session(session.id)
    return with_story(session, story), story


def survey(*, everything: bool) -> list[Session]:
    """The waiting first, and the ended last. A live one is read whole if that is quick."""
    monitor = Monitor(everything=everything)
    sessions = monitor.refresh()
    if worth_reading := list(filter(_is_worth_reading, sessions)):
        for session in worth_reading:
            monitor.story(session)
        sessions = monitor.refresh(())
    return sorted(sessions, key=lambda each: (not each.live, each.state != "waiting"))


def _is_worth_reading(session: Session) -> bool:
    return session.live and bool(session.transcript and session.transcript.size <= _QUICK_TO_READ)
