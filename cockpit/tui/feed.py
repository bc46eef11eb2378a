"""The threads that follow files and tell the dashboard."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from threading import Thread
from typing import TYPE_CHECKING

from textual.message import Message
from textual.message_pump import MessagePump

from cockpit.base.errors import explain
from cockpit.fleet.view import Fleet, View
from cockpit.repo.project import Project
from cockpit.tui.watch import Watch

if TYPE_CHECKING:
    from cockpit.tui.project_watch import ProjectWatch

_TICK = 3.0  # a killed process, or a client's first folder, changes nothing that is watched
_FIRST_WAIT = 0.08
_POLLING = "The system is out of file watches, so the dashboard polls, which is a little slower."


@dataclass
class Viewed(Message):
    view: View


@dataclass
class Troubled(Message):
    problem: str


class ProjectChanged(Message):
    """The notes, page or git state of the project that is followed."""


class Feed:
    def __init__(self, screen: MessagePump) -> None:
        self._screen = screen
        self._fleet: Fleet | None = None
        self._sessions = Watch(
            lambda: self._fleet.folders() if self._fleet else (),
            recursive=True,
            step_ms=60,
            tick=_TICK,
            on_polling=lambda: screen.post_message(Troubled(_POLLING)),
        )
        self._project_watch: ProjectWatch | None = None
        self._last: View | str | None = None
        self._threads: list[Thread] = []

    def first_view(self) -> None:
        """It waits a moment, so that the first frame can have the sessions in it."""
        self._start("first view", lambda: self._refresh(None, deep=False)).join(_FIRST_WAIT)

    def follow_sessions(self) -> None:
        def follow() -> None:
            self._refresh(set())
            for changed in self._sessions:
                self._refresh(changed)
                if changed and self._project_watch:
                    self._project_watch.expect_edits()

        self._start("sessions", follow)

    def follow_project(self, project: Project) -> None:
        from cockpit.tui.project_watch import ProjectWatch

        if self._project_watch:
            self._project_watch.stop()
        watch = self._project_watch = ProjectWatch(project)

        def follow() -> None:
            for _ in watch:
                self._screen.post_message(ProjectChanged())

        self._start("project", follow)

    def stop(self) -> None:
        self._sessions.stop()
        if self._project_watch:
            self._project_watch.stop()
        # The loop waits for its executor as it closes, by when the terminal is the user's again.
        for thread in self._threads:
            asyncio.get_running_loop().run_in_executor(None, thread.join)

    def _start(self, name: str, follow: Callable[[], None]) -> Thread:
        thread = Thread(target=follow, name=name)
        self._threads = [*filter(Thread.is_alive, self._threads), thread]
        thread.start()
        return thread

    def _refresh(self, changed: set[str] | None, *, deep: bool = True) -> None:
        news: View | str
        try:
            self._fleet = self._fleet or Fleet()
            news = self._fleet.refresh(changed, deep=deep)
        except Exception as error:  # noqa: BLE001 - the next change may mend it
            news = explain(error)
        if news != self._last:
            self._screen.post_message(Troubled(news) if isinstance(news, str) else Viewed(news))
        self._last = news if deep else None
