"""What a session's last compaction lost and the notes do not hold either."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from cockpit.base import records, stores
from cockpit.base.text import plural
from cockpit.carry.state import Carry
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.snapshots.forgotten import Forgotten
from cockpit.handoff.snapshots.take import session_to_save
from cockpit.loss.compare import Comparison, Lost, compare
from cockpit.prose.similar import SimilarTexts
from cockpit.repo.project import Project
from cockpit.sessions.find import current_session_id, project_sessions
from cockpit.sessions.folds import events
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import file_stem
from cockpit.sessions.story import read_story

LEADING = 5
"""The most instructions and choices to put first: few of those that are lost matter."""

NEVER_COMPACTED = "This session has not been compacted."

_NOUNS = {"failure": "failing command"}
_RULES = 2  # raise it when the comparison changes, so that cached ones are made anew


class Loss(Struct, frozen=True):
    session: str
    compaction: int
    at: float
    encrypted: bool
    lost: list[Lost]  # what matters most comes first

    @property
    def headline(self) -> str:
        if self.encrypted:
            return "the summary is encrypted, so what it lost is unknown"
        counts = Counter(each.kind for each in self.lost)
        listed = ", ".join(plural(count, _NOUNS.get(kind, kind)) for kind, count in counts.items())
        return f"the summary lacks {listed}" if listed else "no loss found in the summary"


class _Cached(Struct, frozen=True):
    rules: int
    comparison: Comparison


def read_loss(project: Project, session: Session) -> Loss | None:
    """None if the session was never compacted. Only a new compaction reads the transcript."""
    if not (comparison := _comparison(project, session)):
        return None
    noted, withheld = _noted(Facts(project)), Forgotten(project)
    lost = [
        each
        for each in comparison.lost
        if as_note(each) not in noted and not withheld.is_quoted_in(each.context or each.text)
    ]
    said = [each for each in lost if each.is_the_users]
    ordered = [*said[:LEADING], *(each for each in lost if not each.is_the_users), *said[LEADING:]]
    return Loss(session.id, comparison.compaction, comparison.at, comparison.encrypted, ordered)


def session_to_compare(project: Project) -> Session:
    """The session that is asking, or else the latest of the last day that was compacted."""
    recent = [] if current_session_id() else project_sessions(project, days=1)
    compacted = (session for session in recent if read_story(session).compactions)
    return next(compacted, None) or session_to_save(project)


def as_note(lost: Lost) -> str:
    """A lost thing in words that stand by themselves."""
    forms = {"file": "Check the edits to {}", "failure": "Fix the failure of `{}`"}
    return forms.get(lost.kind, "{}").format(lost.text)


def _comparison(project: Project, session: Session) -> Comparison | None:
    if not (compactions := read_story(session).compactions):
        return None
    path = stores.LOSSES.path(project.id, file_stem(session.id))
    cached = records.load_cached(path, _Cached)
    if cached and (cached.rules, cached.comparison.compaction) == (_RULES, compactions):
        return cached.comparison
    if comparison := compare(events(session), Path(session.cwd or project.root)):
        records.save_cached(path, _Cached(_RULES, comparison))
    return comparison


def _noted(facts: Facts) -> SimilarTexts:
    """What the digest delivers again after every compaction."""
    items = facts.carry.open if isinstance(facts.carry, Carry) else []
    limits = [text for part in facts.page.parts(Topic.LIMITS) for text in part.listed]
    texts = [each.text for each in items] + [each.text for each in facts.decisions]
    return SimilarTexts([*texts, *limits])
