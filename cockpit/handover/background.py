"""The detached process that `capture.in_background` starts, for work that no agent waits for."""

import sys
import time
from pathlib import Path

from cockpit.base import stores
from cockpit.base.log import log_error
from cockpit.digest.receipts import missing_notes, settle
from cockpit.handover.capture import snapshot
from cockpit.handover.hook_state import as_the_hooks_know_it
from cockpit.memory import update_index
from cockpit.messages.inbox import changing_inbox
from cockpit.repo.project import Project, find_project
from cockpit.said.capture import WordReader, keep_words
from cockpit.sessions.find import session_at
from cockpit.sessions.model import Session
from cockpit.sessions.story import read_story

_TRANSCRIPT_TRAILS = 0.5  # seconds behind the hook that ends a turn


def main(folder: str, reason: str, *sessions: str) -> None:
    """Each session is three arguments: its client, its id and its transcript."""
    project = find_project(Path(folder))
    if not project.settings.enabled:
        return
    for client, session_id, path in zip(sessions[::3], sessions[1::3], sessions[2::3], strict=True):
        if reason:
            snapshot(project, session_at(client, session_id, path), reason)
        else:
            time.sleep(_TRANSCRIPT_TRAILS)
            _after_the_turn(project, session_at(client, session_id, path))


def _after_the_turn(project: Project, session: Session) -> None:
    began = time.time()
    stores.prune()
    words = WordReader(project, session.id)
    read_story(session, words)  # so that the next snapshot has little left to read
    keep_words(project, as_the_hooks_know_it(session), words)
    settle(session)
    # A note that was printed just now may not be on record yet.
    if missing := missing_notes(session.id, sent_before=began - _TRANSCRIPT_TRAILS):
        with changing_inbox(project) as inbox:
            inbox.mark_lost(missing, session.id)
    update_index.capture(project, session)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:  # noqa: BLE001 - nobody reads this process's output
        log_error("capture", error)
