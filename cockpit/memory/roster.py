"""The sessions on disk, without opening a transcript that is as it was at the last search."""

from math import inf

from cockpit.base import records
from cockpit.base.folders import cache_dir
from cockpit.base.settings import load_settings
from cockpit.sessions.hints import HintBook
from cockpit.sessions.listing import newest_first
from cockpit.sessions.model import Session
from cockpit.sessions.profile import find_profiles


def sessions_on_disk() -> list[Session]:
    """Newest first. One that has ended may come with only its folder, time and transcript."""
    cache, book = cache_dir() / "ended-sessions.json", HintBook()
    cached = records.load_cached(cache, list[Session]) or []
    by_transcript = {each.transcript: each for each in cached}
    sessions = []
    for profile in find_profiles(load_settings()):
        profile.find_transcripts()
        profile.find_running(book)
        for key, transcript in list(profile.transcripts.items()):
            if transcript in by_transcript and key not in profile.running:
                sessions.append(by_transcript[profile.transcripts.pop(key)])
        sessions += profile.sessions(book, since=-inf)
    ended = [
        Session(
            each.id, each.client, each.cwd, active_at=each.active_at, transcript=each.transcript
        )
        for each in newest_first(sessions)
        if each.cwd and not each.live
    ]
    if ended != cached:
        records.save_cached(cache, ended)
    return newest_first(sessions)


def is_between_turns(session: Session) -> bool:
    return session.state not in ("working", "waiting")
