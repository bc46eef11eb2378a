"""What a session's last compaction lost, less what the digest and the notes bring back."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from cockpit.base import records, stores
from cockpit.base.files import stamp
from cockpit.base.text import plural
from cockpit.carry.state import Carry
from cockpit.clients import registry
from cockpit.clients.api.dialect import Door
from cockpit.clients.api.reader import EDITION
from cockpit.digest.build import build_digest
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.snapshots.take import session_to_save
from cockpit.loss.compare import Comparison, Lost, Missing, compare, without_delivered
from cockpit.prose.similar import SimilarTexts
from cockpit.repo.project import Project
from cockpit.said.store import said_path, struck_ids
from cockpit.sessions.find import current_session_id, project_sessions
from cockpit.sessions.folds import events
from cockpit.sessions.forgotten import forgotten_in
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import file_stem
from cockpit.sessions.story import read_story
from cockpit.threads.log import read_threads
from cockpit.threads.model import Offer

LEADING = 5
"""The most messages to put first, so that they do not hide the rest."""

NEVER_COMPACTED = "This session has not been compacted."

_NOUNS = {"instruction": "message", "choice": "answer", "failure": "failing check"}
_RULES = 3  # raise it when the comparison changes, so that cached ones are made anew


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
    made_from: list[int]  # the rules, the readers' edition, compactions, forgotten messages
    comparison: Comparison
    said_stamp: str = ""  # how the user's stored words stood when `missing` was worked out
    missing: list[Missing] = []


def read_loss(project: Project, session: Session) -> Loss | None:
    """None if the session was never compacted. Only a new compaction reads the transcript."""
    if not (cached := _compared(project, session)):
        return None
    comparison, noted, struck = cached.comparison, _noted(Facts(project)), struck_ids(project)
    lost = [
        each.lost
        for each in cached.missing
        if each.said_id not in struck and as_note(each.lost) not in noted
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


def _compared(project: Project, session: Session) -> _Cached | None:
    if not (compactions := read_story(session).compactions):
        return None
    path = stores.LOSSES.path(project.id, file_stem(session.id))
    made_from = [_RULES, EDITION, compactions, forgotten_in(project).count]
    stored = cached = records.load_cached(path, _Cached)
    if not (cached and cached.made_from == made_from):
        if not (comparison := compare(events(session), Path(session.cwd or project.root))):
            return None
        cached = _Cached([*made_from[:2], comparison.compaction, made_from[3]], comparison)
    if (said_stamp := str(stamp(said_path(project, session.id)))) != cached.said_stamp:
        missing = _beyond_the_digest(project, session, cached.comparison)
        cached = _Cached(cached.made_from, cached.comparison, said_stamp, missing)
    if cached != stored:
        records.save_cached(path, cached)
    return cached


def _beyond_the_digest(project: Project, session: Session, comparison: Comparison) -> list[Missing]:
    """If the transcript shows no digest yet, the one that the session would get now stands in."""
    if comparison.digest_arrived or not any(each.said_id for each in comparison.missing):
        return comparison.missing
    traits = registry.dialect(session.client).TRAITS
    offer = Offer(Door.COMPACT, read_threads(project).of_session(session.id), certain=True)
    text = build_digest(project, offer, limit=traits.limit, size=traits.size, session_id=session.id)
    return without_delivered(comparison.missing, text)


def _noted(facts: Facts) -> SimilarTexts:
    """What the digest delivers again after every compaction."""
    items = facts.carry.open if isinstance(facts.carry, Carry) else []
    limits = [text for part in facts.page.parts(Topic.LIMITS) for text in part.listed]
    texts = [each.text for each in items] + [each.text for each in facts.decisions]
    return SimilarTexts([*texts, *limits])
