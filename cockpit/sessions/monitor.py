"""Following all sessions as their files change, for a screen that stays open."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from cockpit.base.errors import explain
from cockpit.base.settings import load_settings
from cockpit.clients.reading import Transcript
from cockpit.sessions.hints import HintBook
from cockpit.sessions.listing import DAY, newest_first
from cockpit.sessions.model import Session
from cockpit.sessions.profile import find_profiles
from cockpit.sessions.signals import signals_folder
from cockpit.sessions.story import Story, continued, read_story, stories_folder

_KEPT_DAYS = 45  # longer than clients keep a transcript


class Monitor:
    """Use it from one thread at a time. What it returns never changes, and can be shared."""

    def __init__(self, *, everything: bool = False) -> None:
        self.everything = everything
        self.settings = load_settings()
        self._profiles = find_profiles(self.settings)
        self._stories: dict[str, tuple[Transcript | None, Story]] = {}

    def folders(self) -> list[Path]:
        """To be watched with all below them. Some may not exist yet."""
        watched = (each.reader.folders(each.folder) for each in self._profiles)
        return [*(folder for folders in watched for folder in folders), Path(signals_folder())]

    def refresh(self, changed: Iterable[str | Path] | None = None) -> list[Session]:
        """All sessions, newest first, given the paths that changed; with None, anything may have.

        A killed process changes no file, so call it with None every few seconds.
        """
        paths = None if changed is None else {str(path) for path in changed}
        if paths is None and (settings := load_settings()) != self.settings:
            self.settings, self._profiles = settings, find_profiles(settings)
        book = HintBook()
        for profile in self._profiles:
            if paths is None:
                profile.find_transcripts()
            elif own := {path for path in paths if path.startswith(f"{profile.folder}{os.sep}")}:
                profile.update_transcripts(own)
            else:
                continue
            profile.find_running(book)
        since = float("-inf") if self.everything else time.time() - DAY
        sessions = newest_first(s for each in self._profiles for s in each.sessions(book, since))
        self._forget_stories(sessions, paths)
        return [self._with_story_problem(each) for each in sessions]

    def story(self, session: Session) -> Story:
        """The first call for a session may read its whole transcript; later ones, what is new."""
        read_from, story = self._stories.get(session.id, (None, None))
        if story is None or read_from != session.transcript:
            try:
                story = read_story(session) if story is None else continued(story, session)
            except Exception as error:  # noqa: BLE001 - one odd transcript must not hide the others
                story = Story(damage=explain(error))
            self._stories[session.id] = session.transcript, story
        return story

    def _forget_stories(self, sessions: list[Session], paths: set[str] | None) -> None:
        """A subagent writes to files of its own, so a story can grow while its transcript rests."""
        transcripts = {each.transcript.path for each in sessions if each.transcript}
        delegated = paths is None or any(path.endswith(".jsonl") for path in paths - transcripts)
        stories = {}
        for session in sessions:
            if session.id in self._stories:
                read_from, story = self._stories[session.id]
                is_stale = story.unreadable or (delegated and session.state == "working")
                stories[session.id] = (None if is_stale else read_from, story)
        self._stories = stories

    def _with_story_problem(self, session: Session) -> Session:
        _, story = self._stories.get(session.id, (None, None))
        if story and story.problem and not session.problem:
            return structs.replace(session, problem=story.problem)
        return session


def prune_traces() -> None:
    """Delete the signals and cached stories that have outlived their transcripts."""
    oldest = time.time() - _KEPT_DAYS * DAY
    for folder in (signals_folder(), stories_folder()):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.stat().st_mtime < oldest and not entry.name.endswith(".hidden"):
                    os.unlink(entry.path)
