"""The digest that a running session would get, without waiting for its context to end."""

from cockpit.clients import registry
from cockpit.clients.api.dialect import Door
from cockpit.digest.build import build_digest
from cockpit.handoff.snapshots.take import describe
from cockpit.repo.project import Project
from cockpit.said.capture import keep_words
from cockpit.sessions.model import Session
from cockpit.sessions.story import read_story
from cockpit.threads.offers import NewContext, preview


def digest_if_compacted(project: Project, session: Session, *, spare: int = 0) -> str:
    """It keeps the user's latest words, as the turn's end would, but stores no snapshot."""
    keep_words(project, session)
    traits = registry.dialect(session.client).TRAITS
    return build_digest(
        project,
        preview(project, NewContext(session, Door.COMPACT), others=[]),
        limit=traits.limit - spare,
        size=traits.size,
        session_id=session.id,
        snapshot=describe(project, session, read_story(session)),
    )
