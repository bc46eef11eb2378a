"""Copying the user's new messages from a session's transcript into the notes."""

from pathlib import Path

import msgspec
from msgspec import Struct

from cockpit.base import records, stores
from cockpit.base.files import locked, stamp
from cockpit.base.ids import id_from
from cockpit.base.text import one_line
from cockpit.clients import events as ev
from cockpit.clients.api.reader import EDITION, Cursor
from cockpit.repo.project import Project
from cockpit.said.store import ID_PREFIX, Said, read_said, said_path, write_said
from cockpit.sessions.folds import Unreadable, events
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import file_stem
from cockpit.threads.openings import name_in_opening

_NEEDS_ITS_QUESTION = 80  # characters; a longer message can be understood alone
_LONGEST_QUESTION = 300
_KEPT_BY_THE_CLIENT = 40_000  # characters; half of what Codex keeps of the latest prompts


class _Progress(Struct):
    """How far a transcript has been read, and which messages the model can still see."""

    edition: int = EDITION
    cursor: Cursor = msgspec.field(default_factory=Cursor)
    has_words: bool = False
    last_reply: str = ""  # its end, until the user answers
    prompts: dict[str, int] = {}  # the length of each in the context, by id
    answers: list[str] = []  # those in the context
    compacted: dict[str, int] = {}  # the prompts that the last compaction took away
    just_compacted: bool = False


def keep_words(project: Project, session: Session, ahead: "WordReader | None" = None) -> None:
    """Bring a session's file up to date. What its transcript no longer holds stays in it.

    `ahead` has listened while the session's story was read.
    """
    if session.scripted or not session.transcript or not project.settings.enabled:
        return
    with locked(said_path(project, session.id)):
        reading = ahead if ahead and ahead.can_go_on() else WordReader(project, session.id)
        for event in events(session, reading.cursor):
            if isinstance(event, Unreadable):
                return
            reading.add(event)
        if reading.new or reading.gone:
            stored = read_said(project, [session.id])
            if (messages := reading.merged_into(stored)) != stored:
                write_said(project, session.id, messages)
            reading.progress.has_words = bool(messages)
        records.save_cached(_progress_path(project, session.id), reading.progress)


def was_read_before(project: Project, session_id: str) -> bool:
    """Whether `keep_words` can go on from an earlier reading."""
    return _progress_path(project, session_id).exists()


def still_in_context(project: Project, session_id: str, *, after_compaction: bool) -> set[str]:
    """The ids of the messages that the client itself still shows its model."""
    progress = _load_progress(project, session_id)
    # Some clients record a compaction only after the hook that follows it.
    if after_compaction and not progress.just_compacted:
        return set()
    return {*progress.prompts, *progress.answers}


class WordReader:
    """The user's messages among the events since they were last stored. A `folds.Listener`."""

    def __init__(self, project: Project, session_id: str) -> None:
        self._files = said_path(project, session_id), _progress_path(project, session_id)
        self._stamps = [*map(stamp, self._files)]
        self._has_caught_up = False
        progress = _load_progress(project, session_id)
        is_lost = progress.has_words and self._stamps[0] is None
        self.session_id, self.progress = session_id, _Progress() if is_lost else progress
        self.new: dict[str, Said] = {}
        self.gone: set[str] = set()

    @property
    def cursor(self) -> Cursor:
        return self.progress.cursor

    def move_to(self, cursor: Cursor) -> None:
        self.progress.cursor, self._has_caught_up = cursor, True

    def can_go_on(self) -> bool:
        """It listened with no lock, so another process may have stored or removed words since."""
        return self._has_caught_up and self._stamps == [*map(stamp, self._files)]

    def merged_into(self, stored: list[Said]) -> list[Said]:
        known = {each.id: each for each in stored} | self.new
        kept = (each for each in known.values() if each.id not in self.gone)
        return sorted(kept, key=lambda each: each.at)

    def add(self, event: ev.Event) -> None:
        progress = self.progress
        match event:
            case ev.Prompt() if not name_in_opening(event.text):  # which the cockpit wrote
                self._prompt(event)
            case ev.Answer() if event.text:
                question = one_line(event.question, _LONGEST_QUESTION)
                said = Said(
                    _id(event.id),
                    event.at,
                    self.session_id,
                    event.text,
                    (),
                    question,
                    event.refusal,
                )
                self.new[said.id] = said
                progress.answers.append(said.id)
            case ev.Plan(fresh_context=True) if progress.prompts:
                # The client wrote the prompt that carries a plan into a new context.
                self.gone.add(progress.prompts.popitem()[0])
            case ev.Undone():
                self.gone.update(map(_id, event.ids))
            case ev.Relayed():
                progress.last_reply = ""
            case ev.Reply():
                progress.last_reply, progress.just_compacted = event.text[-2000:], False
            case ev.ToolCall():
                progress.last_reply, progress.just_compacted = "", False
            case ev.Restart():
                self.new, self.progress = (
                    {},
                    _Progress(cursor=progress.cursor, has_words=progress.has_words),
                )
            case _:
                self._follow_context(event)

    def _prompt(self, prompt: ev.Prompt) -> None:
        progress, question, picked = self.progress, None, None
        if progress.last_reply and _may_be_an_answer(prompt):
            from cockpit.prose.questions import closing_question, picked_entries

            picked = picked_entries(progress.last_reply, prompt.text)
            question = picked or closing_question(progress.last_reply)
        asked = one_line(question or "", _LONGEST_QUESTION)
        pasted = tuple(text for text, is_pasted in prompt.parts if is_pasted)
        said = Said(
            _id(prompt.id),
            prompt.at,
            self.session_id,
            prompt.typed,
            pasted,
            asked,
            picked=bool(picked),
        )
        self.new[said.id] = said
        progress.prompts[said.id] = len(prompt.text)
        progress.last_reply, progress.just_compacted = "", False

    def _follow_context(self, event: ev.Event) -> None:
        progress = self.progress
        match event:
            case ev.Compaction():
                progress.compacted, progress.prompts, progress.answers = progress.prompts, {}, []
                progress.just_compacted = True
            case ev.Summary(kept_prompts=True):
                progress.prompts = _latest_within(progress.compacted, _KEPT_BY_THE_CLIENT)
            case ev.KeptTurn() if progress.compacted:
                progress.prompts = dict([progress.compacted.popitem()]) | progress.prompts


def _may_be_an_answer(prompt: ev.Prompt) -> bool:
    """Short, and neither a question of its own nor a skill call."""
    is_short = not prompt.pasted and len(prompt.text) <= _NEEDS_ITS_QUESTION
    return is_short and not prompt.text.startswith("/") and not prompt.text.endswith(tuple("?？؟"))


def _latest_within(lengths: dict[str, int], room: int) -> dict[str, int]:
    latest = {}
    for said_id, length in reversed(lengths.items()):
        if (room := room - length) < 0:
            break
        latest[said_id] = length
    return dict(reversed(latest.items()))


def _id(event_id: str) -> str:
    return id_from(ID_PREFIX, event_id)


def _load_progress(project: Project, session_id: str) -> _Progress:
    progress = records.load_cached(_progress_path(project, session_id), _Progress)
    return progress if progress and progress.edition == EDITION else _Progress()


def _progress_path(project: Project, session_id: str) -> Path:
    return stores.SAID_CURSORS.path(project.id, file_stem(session_id))
