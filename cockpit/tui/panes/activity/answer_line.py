"""The line that says what became of a reply, and the watch for a request that can be answered."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from textual.widgets import Static

from cockpit.answers.courier import Progress, Tracker
from cockpit.answers.folder import dashboard_open
from cockpit.answers.permissions import open_permission
from cockpit.base import clock
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.clients.api.channel import Permission
from cockpit.sessions.model import Session
from cockpit.tui.kit.jobs import attempt, toast, warn
from cockpit.tui.kit.styled_text import BAD, GOOD, MUTED, WARN, Piece, ink

_TICK = 0.4
_LONGEST_PAUSE = 4.0  # between two looks for a request, which may each be a call to the client
_ARRIVAL_SHOWS_FOR, _REMARK_SHOWS_FOR = 60, 5


class AnswerLine(Static):
    DEFAULT_CSS = (
        "AnswerLine { height: 1; text-wrap: nowrap; text-overflow: ellipsis; display: none; }"
    )

    def __init__(self, on_permission: Callable[[], None]) -> None:
        super().__init__()
        self._on_permission = on_permission
        self._presence, self._tracker = ExitStack(), Tracker()
        self._sessions: list[Session] = []
        self._selected: Session | None = None
        self._progress: dict[str, Progress] = {}  # by reply
        self._permission: tuple[str, Permission | None] = ("", None)  # with its session
        self._remark: Piece = None
        self._looked_at = self._pause = 0.0
        self._is_tracking = self._is_looking = self._has_news = False

    def on_mount(self) -> None:
        self._presence.enter_context(dashboard_open())
        self._ticker = self.set_interval(_TICK, self._tick)

    def on_unmount(self) -> None:
        self._presence.close()

    def permission_of(self, session: Session) -> Permission | None:
        asker, permission = self._permission
        return permission if (asker, "waiting") == (session.id, session.state) else None

    def follow(self, sessions: Sequence[Session]) -> None:
        self._sessions = list(sessions)
        self.track()

    def select(self, session: Session | None) -> None:
        before, self._selected = self._selected, session
        if (before and before.id) != (session and session.id):
            self._remark = None
        if _wait_of(before) != _wait_of(session):
            self._permission = ("", None)
            self.look_for_permission()
        self._draw()

    def say(self, text: str, style: str = WARN) -> None:
        """For a few seconds. A toast would cover the request, or the one that follows it."""
        remark = self._remark = (text, style)

        def fade() -> None:
            if self._remark is remark:
                self._remark = None
                self._draw()

        self.set_timer(_REMARK_SHOWS_FOR, fade)
        self._draw()

    def track(self) -> None:
        self._has_news = True
        self._ticker.resume()

    def look_for_permission(self) -> None:
        self._pause = 0
        self._ticker.resume()
        self._tick()

    def _tick(self) -> None:
        """It runs only while something is under way, so that an idle dashboard stays idle."""
        session = self._selected if self._selected and self._selected.state == "waiting" else None
        if session and not self._is_looking and time.monotonic() - self._looked_at >= self._pause:
            self._is_looking = True
            attempt(
                self,
                lambda: open_permission(session),
                lambda permission: self._found(session, permission),
                lambda _: self._found(session, None),
            )
        is_moving = any(each.stage in ("waiting", "sent") for each in self._progress.values())
        if (self._has_news or is_moving) and not self._is_tracking:
            self._is_tracking, self._has_news, sessions = True, False, self._sessions
            attempt(self, lambda: self._tracker.look(sessions), self._tracked, self._untracked)
        elif not (session or self._is_tracking):
            self._ticker.pause()

    def _found(self, session: Session, permission: Permission | None) -> None:
        self._is_looking = False
        if _wait_of(session) != _wait_of(self._selected):
            return
        self._looked_at = time.monotonic()
        self._pause = min(self._pause + _TICK, _LONGEST_PAUSE)
        if (session.id, permission) != self._permission:
            self._permission = session.id, permission
            self._on_permission()

    def _tracked(self, found: list[Progress]) -> None:
        self._is_tracking, before = False, self._progress
        self._progress = {
            key: each
            for key, each in before.items()
            if each.stage == "arrived" and time.time() - each.at < _ARRIVAL_SHOWS_FOR
        } | {each.reply.id: each for each in found}
        for each in found:
            if each.reply.id not in before or before[each.reply.id].stage != each.stage:
                self._announce(each)
        self._draw()

    def _untracked(self, problem: str) -> None:
        self._is_tracking = False
        if self._progress:
            warn(self, problem)
        self._progress = {}

    def _announce(self, progress: Progress) -> None:
        reader = next((each for each in self._sessions if each.id == progress.reply.session), None)
        name = one_line((reader and reader.title) or "a session", 40)
        is_selected = self._selected and self._selected.id == progress.reply.session
        if progress.stage == "returned":
            warn(self, f"Your reply to “{name}” has not arrived. R on that session shows it.")
        elif progress.stage == "arrived" and not (is_selected and self.is_on_screen):
            toast(self, f"Your reply to “{name}” arrived.")

    def _draw(self) -> None:
        session = self._selected
        own = [
            each for each in self._progress.values() if session and each.reply.session == session.id
        ]
        latest = max(own, key=lambda each: (each.stage != "arrived", each.reply.at), default=None)
        self.display = bool(self._remark or latest)
        if self._remark:
            self.update(ink(self._remark))
        elif latest and session:
            words = one_line(scrub(latest.reply.text), 200)
            self.update(ink(_fate(latest, session), (f"  {words}", MUTED)))


def _wait_of(session: Session | None) -> object:
    return session and (session.id, session.state, session.since, session.asking)


def _fate(progress: Progress, session: Session) -> Piece:
    if progress.stage == "arrived":
        return f"✓ reply arrived {clock.local(progress.at):%H:%M:%S}", GOOD
    if progress.stage == "returned":
        return "× reply has not arrived, R shows it", BAD
    if session.state == "waiting":
        return "◌ reply follows once this request is answered", WARN
    if session.state == "working":
        return "◌ reply goes with the next tool call", WARN
    return "◌ waking the agent", WARN
