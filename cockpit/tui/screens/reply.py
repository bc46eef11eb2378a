"""The reply box. It stays bound to the session that it was opened on."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static, TextArea

from cockpit.answers import courier, outbox
from cockpit.answers.outbox import Reply
from cockpit.answers.permissions import decide
from cockpit.base.errors import Refused
from cockpit.base.text import clean, one_line
from cockpit.clients.api.channel import Permission, Verdict
from cockpit.fleet.attention import SessionRow
from cockpit.fleet.jump import go_to
from cockpit.prose.questions import last_passage
from cockpit.sessions.find import find_session
from cockpit.sessions.signals.write import note_seen
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import MUTED, WARN, ink

_CONTEXT_LINES = 6
_OWN_DIALOG = "Only its own dialog takes an answer to this question, and a reply waits behind it."


class ReplySheet(Sheet[None]):
    """`drafts` keeps unsent text by session. With a `question`, the text is its answer."""

    DEFAULT_CLASSES = "-compact"
    DEFAULT_CSS = """
    ReplySheet {
        align: center bottom;
        background: $background 25%;
        &.-compact > #sheet { width: 112; padding: 0 1; }
        &.-compact #body { margin-bottom: 0; }
        & ToastRack { dock: top; align: right top; }
        & #about { max-height: 8; }
        & #outlook { display: none; }
        & TextArea { height: auto; min-height: 2; max-height: 7; }
    }
    """
    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", "send", priority=True),
        Binding("ctrl+j,shift+enter", "new_line", "new line", priority=True),
        Binding("ctrl+y", "copy", "copy", priority=True),
    ]

    is_for_its_dialog = False  # the agent asks a question that only the client can take

    def __init__(
        self,
        row: SessionRow,
        question: Permission | None,
        drafts: dict[str, str],
        on_change: Callable[[], None],
    ) -> None:
        super().__init__()
        self._row, self._session, self._question = row, row.session, question
        self._drafts, self._on_change = drafts, on_change
        name = f"{row.project} › {row.name or row.thread or row.session.title or row.session.id}"
        self.title = f"Reply to {row.session.client}: {one_line(name, 44)}"
        stored = outbox.replies(row.session.id)
        self._returned: list[Reply] = [reply for reply, stage in stored if stage == "returned"]
        text = drafts.get(row.session.id) or "\n\n".join(each.text for each in self._returned)
        self._box = TextArea(text, compact=True, highlight_cursor_line=False)
        self._is_sending = False

    def body(self) -> ComposeResult:
        if about := self._about():
            yield Static(ink((about, MUTED)), id="about")
        yield self._box
        yield Static(id="outlook")

    def on_mount(self) -> None:
        self._box.move_cursor(self._box.document.end)
        if not self._question:
            attempt(self, self._find_a_way, self._say)

    def action_new_line(self) -> None:
        self._box.insert("\n")

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._box.text)

    def action_send(self) -> None:
        if (text := clean(self._box.text).strip()) and not self._is_sending:
            self._is_sending = self._box.read_only = True
            attempt(self, lambda: self._send(text), self._sent, self._unsent)

    def action_close(self) -> None:
        """A reply that came back is kept until its box is closed empty."""
        if self._is_sending:
            return
        self._drafts[self._session.id] = self._box.text
        if not self._box.text.strip():
            self._forget_returned()
        self._on_change()
        self.dismiss(None)

    def _about(self) -> str:
        if self._question:
            return self._question.text
        story = self._row.story
        if self._row.question and story and story.last_reply:
            return "\n".join(last_passage(story.last_reply.text)[-_CONTEXT_LINES:])
        return ""

    def _find_a_way(self) -> str:
        """The box stays open either way, or the words being typed would run as commands."""
        problem = _OWN_DIALOG if self.is_for_its_dialog else courier.obstacle(self._session)
        if problem and self._session.live and not self._returned:
            return f"{problem} Answer in its terminal. {go_to(self._session)}"
        return problem or ""

    def _send(self, text: str) -> str:
        try:
            session = find_session(self._session.id)  # as it is by now
        except Refused:
            raise Refused("That session has ended.") from None
        if self._question:
            decide(session, self._question, Verdict(allow=True, words=text))
        else:
            courier.send(session, text)
        self._forget_returned()
        note_seen(session.id)
        return "Answered." if self._question else ""

    def _sent(self, news: str) -> None:
        self._drafts.pop(self._session.id, None)
        self._on_change()
        if news:
            toast(self, news)
        self.dismiss(None)

    def _unsent(self, problem: str) -> None:
        self._is_sending = self._box.read_only = False
        self._say(f"Not sent. {problem}")

    def _say(self, text: str) -> None:
        outlook = self.query_one("#outlook", Static)
        outlook.update(ink((text, WARN)))
        outlook.display = bool(text)

    def _forget_returned(self) -> None:
        for reply in self._returned:
            outbox.discard(reply, "returned")
