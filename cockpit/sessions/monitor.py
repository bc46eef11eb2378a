"""Following all sessions as their files change, at a cost that the ended ones do not change."""

import os
import time
from collections.abc import Container, Hashable, Iterable
from math import inf
from pathlib import Path

from cockpit.base import stores
from cockpit.base.errors import explain
from cockpit.base.settings import load_settings
from cockpit.clients import registry
from cockpit.clients.api.reader import Transcript
from cockpit.sessions.find import DAY, newest_first
from cockpit.sessions.model import Session
from cockpit.sessions.profile import Profile, profiles_in_use, watched_folders
from cockpit.sessions.story import Story, continued, read_story, with_story

_SURVEY_SECONDS = 300  # a survey drops what has grown too old, and makes up for a missed change
_Key = tuple[Hashable, str]  # a profile, and the id of a session in it


class SortedSessions:
    """The session list. Ended ones are cached, so a live one's change re-sorts only the live."""

    def __init__(self) -> None:
        self._live: dict[_Key, Session] = {}
        self._ended: dict[_Key, Session] = {}
        # None once it has to be put in order again.
        self._ended_in_order: list[Session] | None = None
        self._in_order: list[Session] | None = None

    @property
    def live(self) -> Iterable[Session]:
        return self._live.values()

    def ids(self, profile: Hashable) -> set[str]:
        return {session_id for owner, session_id in self._live | self._ended if owner == profile}

    def replace(self, profile: Hashable, session_ids: set[str], sessions: list[Session]) -> None:
        """Take out the profile's sessions of these ids, and put in those that are given."""
        found = {each.id: each for each in sessions}
        for session_id in session_ids | found.keys():
            self._put((profile, session_id), found.get(session_id))

    def keep_only(self, profiles: Container[Hashable]) -> None:
        for key in self._live | self._ended:
            if key[0] not in profiles:
                self._put(key, None)

    def sessions(self) -> list[Session]:
        if self._ended_in_order is None:
            live = {each.id for each in self.live}
            self._ended_in_order = newest_first(s for s in self._ended.values() if s.id not in live)
        if self._in_order is None:
            self._in_order = newest_first(self.live) + self._ended_in_order
        return self._in_order

    def _put(self, key: _Key, session: Session | None) -> None:
        before = self._live.get(key) or self._ended.get(key)
        if session == before:
            return
        self._in_order = None
        if not (before and before.live and session and session.live):
            self._ended_in_order = None
        self._live.pop(key, None)
        self._ended.pop(key, None)
        if session:
            (self._live if session.live else self._ended)[key] = session


class Monitor:
    """Use it from one thread at a time. What it returns never changes, and can be shared."""

    def __init__(self, *, everything: bool = False) -> None:
        self.everything = everything
        self.settings = load_settings()
        self._profiles: dict[tuple[str, Path], Profile] = {}
        self._sorted = SortedSessions()
        self._stories: dict[str, tuple[Transcript | None, Story]] = {}
        self._cwds: dict[str, bool] = {}  # whether each session's folder was there
        self._surveyed_at = -inf
        self._is_whole = False

    def folders(self) -> list[Path]:
        """To be watched with all below them. Some may not exist yet."""
        return [*watched_folders(self.settings), Path(stores.SIGNALS.folder)]

    def refresh(self, changed: Iterable[str | Path] | None = None) -> list[Session]:
        """The live sessions and then the ended, each newest first, given the paths that changed.

        With None, anything may have. A killed process changes no file, so call it with no paths
        every few seconds. The list, and each session, stays the same object until it changes.
        """
        paths = set(map(str, changed or ()))
        # Should this fail halfway, the next refresh has to make up for the paths that it lost.
        was_whole, self._is_whole = self._is_whole, False
        if self._renew_profiles() or changed is None or not was_whole or self._is_survey_due(paths):
            self._survey()
        else:
            for profile in self._profiles.values():
                self._update(profile, _news(profile, paths) if paths else _pulse(profile))
            self._doubt_stories(any_delegated=self._has_subagent_file(paths))
        self._is_whole = True
        return self._sorted.sessions()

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

    def _renew_profiles(self) -> bool:
        """Whether the settings or the profiles in use have changed."""
        settings = load_settings()
        places = profiles_in_use(settings)
        if settings == self.settings and places == list(self._profiles):
            return False
        self.settings = settings
        self._profiles = {place: Profile(*place, settings) for place in places}
        return True

    def _is_survey_due(self, paths: set[str]) -> bool:
        if time.monotonic() - self._surveyed_at >= _SURVEY_SECONDS:
            return True
        if paths:  # some systems report a path with its links resolved, and we cannot place it
            return _below(self.folders(), paths) != paths
        return any(os.path.isdir(cwd) != was for cwd, was in self._cwds.items())

    def _survey(self) -> None:
        self._surveyed_at = time.monotonic()
        self._cwds.clear()
        self._sorted.keep_only(self._profiles)
        for place, profile in self._profiles.items():
            profile.find_transcripts()
            profile.find_running()
            found = [*profile.live_sessions(), *profile.ended_sessions(self._since)]
            self._enter(profile, self._sorted.ids(place), found)
        live = {each.id for each in self._sorted.live}
        self._stories = {key: read for key, read in self._stories.items() if key in live}
        self._doubt_stories(any_delegated=True)

    def _update(self, profile: Profile, session_ids: set[str]) -> None:
        if session_ids:
            self._enter(profile, session_ids, profile.rows(session_ids, self._since))

    def _enter(self, profile: Profile, session_ids: set[str], found: Iterable[Session]) -> None:
        sessions = list(map(self._with_story, found))
        for cwd in {each.cwd for each in sessions if each.cwd} - self._cwds.keys():
            self._cwds[cwd] = os.path.isdir(cwd)
        self._sorted.replace((profile.client, profile.folder), session_ids, sessions)

    @property
    def _since(self) -> float:
        return -inf if self.everything else time.time() - DAY

    def _has_subagent_file(self, paths: set[str]) -> bool:
        transcripts = {each.transcript.path for each in self._sorted.live if each.transcript}
        return any(path.endswith(".jsonl") for path in paths - transcripts)

    def _doubt_stories(self, *, any_delegated: bool) -> None:
        """A subagent writes to files of its own, so a story can grow while its transcript rests."""
        for session in self._sorted.live:
            _, story = self._stories.get(session.id, (None, None))
            if story and (story.unreadable or (any_delegated and session.state == "working")):
                self._stories[session.id] = None, story

    def _with_story(self, session: Session) -> Session:
        _, story = self._stories.get(session.id, (None, None))
        return with_story(session, story) if story else session


def _below(folders: list[Path], paths: set[str]) -> set[str]:
    prefixes = tuple(f"{folder}{os.sep}" for folder in folders)
    return {path for path in paths if f"{path}{os.sep}".startswith(prefixes)}


def _news(profile: Profile, paths: set[str]) -> set[str]:
    """The profile's sessions that these paths are about."""
    own = _below(registry.home(profile.client).watched(profile.folder), paths)
    signals = _below([Path(stores.SIGNALS.folder)], paths)
    named = (os.path.basename(path).partition(".")[0] for path in signals)
    signalled = {key for key in named if key in profile.transcripts or key in profile.running}
    if not (own or signalled):
        return set()
    return signalled | profile.find_changes(own) | _changed_processes(profile)


def _pulse(profile: Profile) -> set[str]:
    """The sessions that can change with no word from a watch. None comes to life without one."""
    if not (live := set(profile.running)):
        return set()
    paths = {profile.transcripts[key].path for key in live if key in profile.transcripts}
    return live | profile.find_changes(paths) | _changed_processes(profile)


def _changed_processes(profile: Profile) -> set[str]:
    before = set(profile.running.items())
    profile.find_running()
    return {session_id for session_id, _ in before ^ set(profile.running.items())}
