"""A framed part of the dashboard that shows something about the selected session."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from msgspec import Struct
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Static

from cockpit.fleet.attention import SessionRow
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.styled_text import BAD, STRONG, Piece, dotted, ink

Data = TypeVar("Data")
Hint = tuple[str, str]  # a key, and what it does


class Selection(Struct, frozen=True):
    project: Project
    row: SessionRow | None  # None when no session is listed: the project is the current folder's
    thread: str | None = None  # the name of one that was selected itself, and may have no session

    @property
    def session(self) -> Session | None:
        return self.row.session if self.row else None

    def is_same_session(self, other: "Selection | None") -> bool:
        ids = {each.session and each.session.id for each in (self, other) if each}
        return other is not None and len(ids) == 1


class NotesChanged(Message):
    """Something was written, so every pane should look again."""


class FrameChanged(Message):
    """A frame wants other room, or other keys in the footer."""


class Frame(Vertical):
    """A border with a title. The footer shows its `hints` while it has the focus."""

    TITLE: ClassVar[str]
    HINTS: ClassVar[tuple[Hint, ...]] = ()
    DEFAULT_CSS = """
    Frame {
        border: round $frame;
        border-title-color: $foreground;
        padding: 0 1 0 0;
        &:focus-within { border: round $primary; border-title-color: $primary; }
        & > Static { padding-left: 1; }
        & > .problem { display: none; }
        &.-failed > .problem { display: block; }
    }
    """

    _shown_title = ink()

    def on_mount(self) -> None:
        self.entitle()

    def take_focus(self) -> None:
        for widget in self.query("*"):
            if widget.focusable and widget.display:
                self.screen.set_focus(widget)
                return

    def entitle(self, *facts: Piece) -> None:
        title = dotted((self.TITLE, STRONG), *facts)
        if not title.is_same(self._shown_title):
            self.border_title = self._shown_title = title

    def hints(self) -> Sequence[Hint]:
        return self.HINTS


class Pane(Frame, Generic[Data]):
    """`load` runs in a worker and only reads. `draw` gets its result, and only a new one."""

    FOLLOWS_SESSION: ClassVar[bool] = False  # whether each step of the session reloads it

    selection: Selection | None = None
    is_zoomed = False
    rows_needed = 0  # the height of something that the user must see whole
    data: Data | None = None
    _loading = _outdated = False

    def load(self, selection: Selection) -> Data:
        raise NotImplementedError

    def draw(self, data: Data) -> None:
        raise NotImplementedError

    def zoom_changed(self) -> None:
        """Called when `is_zoomed` has."""

    def answer_hints(self) -> list[Hint]:
        """The keys that answer the selected session. They show wherever the focus is."""
        return []

    def watch_sessions(self, sessions: Sequence[Session]) -> None:
        """Called with every project's sessions, whenever one changes."""

    def on_mount(self) -> None:
        self.mount_all([Static(classes="problem")], before=0)

    def show(self, selection: Selection) -> None:
        self.selection = selection
        self.reload()

    def reload(self) -> None:
        """Calls that come during a load become one more load."""
        self._outdated = self._loading
        if (selection := self.selection) and not self._loading:
            self._loading = True
            attempt(
                self,
                lambda: self.load(selection),
                lambda data: self._finish(selection, lambda: self._accept(data)),
                lambda problem: self._finish(selection, lambda: self.fail(problem)),
            )

    def fail(self, problem: str) -> None:
        self.data = None
        self._set_problem(problem)
        self.entitle(("cannot be read", BAD))

    def change(self, write: Callable[[Project], str]) -> None:
        """Run `write` in a worker, toast what it returns, and have every pane look again."""

        def done(message: str) -> None:
            if message:
                toast(self, message)
            self.post_message(NotesChanged())

        if selection := self.selection:
            attempt(self, lambda: write(selection.project), done)

    def _finish(self, loaded_for: Selection, outcome: Callable[[], None]) -> None:
        is_current = self.selection and self.selection.project == loaded_for.project
        if is_current and (loaded_for.is_same_session(self.selection) or not self.FOLLOWS_SESSION):
            outcome()
        self._loading = False
        if self._outdated:
            self.reload()

    def _accept(self, data: Data) -> None:
        if data != self.data:
            self.data = data
            if self.has_class("-failed"):
                self._set_problem(None)
            self.draw(data)

    def _set_problem(self, problem: str | None) -> None:
        self.set_class(problem is not None, "-failed")
        self.query_one(".problem", Static).update(ink((problem or "", BAD)))
        for child in self.children:
            if not child.has_class("problem"):
                child.visible = problem is None
