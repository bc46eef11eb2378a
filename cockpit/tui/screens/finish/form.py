"""The boxes that "Finish the shift" is filled in with."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static, TextArea
from textual.widgets.text_area import Selection

from cockpit.base import clock
from cockpit.base.text import one_line
from cockpit.finish.draft import Field
from cockpit.finish.shift import Shift
from cockpit.finish.threads import ShiftThread
from cockpit.handoff.page.model import NOW_LIMIT
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.sessions.labels import state_text
from cockpit.tui.kit.styled_text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    STRONG,
    WARN,
    Piece,
    dotted,
    fit,
    ink,
    stacked,
    wrapped,
)

_HINTS = {
    Topic.GOAL: "What done means",
    Topic.STATE: "Where it stopped",
    Topic.NEXT: "The single next action",
    Topic.NOW: "The whole project, for someone with half a minute",
    Topic.BLOCKERS: "What waits on someone else, one to a line",
    Topic.RULED_OUT: "What was tried, and why it failed",
    Topic.VERIFY: "A command, and what passing looks like",
    Topic.DECISIONS: "What was decided | why, one to a line",
}
_DOUBTS_SHOWN = 3


class Edited(Message):
    """The draft has changed."""


class Stepped(Message):
    """The person moves on to the next box, or back to the one before."""

    def __init__(self, by: int) -> None:
        super().__init__()
        self.by = by


class Box(TextArea):
    """A field's text, which grows as it is typed. The arrows leave it at its top and bottom."""

    DEFAULT_CSS = """
    Box { height: auto; width: 1fr; max-height: 9; padding: 0 1; }
    Box.-suggested { color: $warning; }
    Box > .text-area--selection { background: $primary 30%; }
    """

    def __init__(self, field: Field) -> None:
        super().__init__(compact=True, placeholder=_HINTS[field.topic], highlight_cursor_line=False)
        self._field = field

    def fill(self) -> None:
        field = self._field
        # A list ends with an empty line, so that typing adds an entry.
        self.load_text(
            field.shown + "\n" * bool(field.is_list and field.text and not field.suggestion)
        )
        self.move_cursor(self.document.end)
        if self.has_focus:
            self.on_focus()

    def on_focus(self) -> None:
        """Select the suggestion, so that typing replaces it."""
        if self._field.suggestion:
            kept = self._field.kept
            self.selection = Selection((kept.count("\n") + bool(kept), 0), self.document.end)

    def on_blur(self) -> None:
        self.selection = Selection.cursor(self.selection.end)

    def action_cursor_up(self, select: bool = False) -> None:
        if not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.post_message(Stepped(-1))
        else:
            super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        if not select and self.navigator.is_last_wrapped_line(self.cursor_location):
            self.post_message(Stepped(1))
        else:
            super().action_cursor_down(select)


class FieldRow(Horizontal):
    """A field of the draft, over what lint said of it. That goes once the text changes."""

    DEFAULT_CSS = """
    FieldRow, FieldRow > Vertical { height: auto; }
    FieldRow > Static { width: 15; padding-left: 1; color: $text-muted; }
    FieldRow.-active > Static { color: $accent; text-style: bold; }
    FieldRow .remarks { padding-left: 1; }
    .-narrow FieldRow { layout: vertical; }
    """
    SCOPED_CSS = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", "accept", priority=True),
        Binding("ctrl+x", "reject", "reject", priority=True),
        Binding("ctrl+j", "new_line", "new line", priority=True),
    ]

    def __init__(self, shift: Shift, thread: str, topic: Topic) -> None:
        super().__init__()
        self.shift, self.field = shift, shift.draft.field(thread, topic)
        self.box = Box(self.field)
        self._label, self._remarks = Static(), Static(classes="remarks")
        self._doubts: list[str] = []

    def compose(self) -> ComposeResult:
        yield self._label
        yield Vertical(self.box, self._remarks)

    def on_mount(self) -> None:
        self.show_field()

    def on_descendant_focus(self) -> None:
        self.add_class("-active")

    def on_descendant_blur(self) -> None:
        self.remove_class("-active")

    def on_resize(self) -> None:
        self._draw()

    def show_field(self) -> None:
        """Call it when something other than typing has changed the field."""
        if self.box.text.strip() != self.field.shown:
            self._doubts = []
            self.box.fill()
        elif self.box.has_focus and (self.field.suggestion or self.box.has_class("-suggested")):
            self.box.fill()
        self._draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        suggested = self.field.suggestion is not None
        return {"accept": suggested, "reject": suggested, "new_line": not suggested}.get(
            action, True
        )

    def action_new_line(self) -> None:
        self.box.insert("\n")

    def action_accept(self) -> None:
        self.take_text()
        self.field.accept()
        self.show_field()
        self.post_message(Edited())
        self.post_message(Stepped(1))

    def action_reject(self) -> None:
        self.field.reject()
        self.show_field()
        self.post_message(Edited())

    def show_doubts(self, doubts: list[str]) -> None:
        self._doubts = doubts[:_DOUBTS_SHOWN]
        self._draw()

    @on(TextArea.Changed)
    def take_text(self) -> None:
        if (text := self.box.text.strip()) != self.field.shown:
            self.field.write(text)
            self._doubts = []
            self._draw()
            self.post_message(Edited())

    def _draw(self) -> None:
        field, length = self.field, len(self.field.text)
        count = (f"{length}/{NOW_LIMIT}", BAD if length > NOW_LIMIT else MUTED)
        self._label.update(stacked(field.topic.value, count if field.topic is Topic.NOW else None))
        self.box.set_class(field.suggestion is not None, "-suggested")
        hint = wrapped(_HINTS[field.topic], self.box.size.width or 80)
        self.box.styles.min_height = 1 if self.box.text else len(hint)
        origin = self._origin()
        lines = [*([origin] if origin else []), *(ink((f"! {each}", BAD)) for each in self._doubts)]
        self._remarks.update(stacked(*lines))
        self._remarks.display = bool(lines)

    def _origin(self) -> Content | None:
        """Whose words the box holds, unless they are the page's or the person's."""
        field = self.field
        if not (suggestion := field.suggestion):
            return ink(("✓ the agent's, accepted", MUTED)) if field.from_agent else None
        whose = "the agent's" if field.is_answered else "the client's recap"
        added = f", from line {len(field.kept.splitlines()) + 1}" if field.kept else ""
        replaced = field.text if not field.kept and field.text != suggestion.text else ""
        line = dotted(
            (f"~ {whose}{added}, {clock.age(suggestion.at)} old", MUTED),
            (f"replaces: {one_line(replaced)}", MUTED) if replaced else None,
        )
        return line.truncate(max(self.box.size.width, 30), ellipsis=True)


class ThreadForm(Vertical):
    """One thread: who is on it, its goal, state and next step, and its last words to quote."""

    DEFAULT_CSS = """
    ThreadForm { height: auto; margin-bottom: 1; }
    ThreadForm > Static { padding-left: 1; }
    ThreadForm > .quote { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    ThreadForm.-finished FieldRow { opacity: 45%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+g", "toggle_done", "done", priority=True),
        Binding("ctrl+o", "quote('request')", "quote request", show=False, priority=True),
        Binding("ctrl+t", "quote('reply')", "quote reply", show=False, priority=True),
    ]

    def __init__(self, shift: Shift, thread: ShiftThread) -> None:
        super().__init__()
        self.shift, self.thread = shift, thread
        self.problem = ""  # why its agent gave no answer
        self.status: Literal["", "asking", "answered", "failed"] = ""

    @property
    def mark(self) -> tuple[str, str]:
        """Its tick, once it has been asked."""
        marks = {"asking": ("…", MUTED), "answered": ("✓", GOOD), "failed": ("×", BAD)}
        return marks.get(self.status, ("", ""))

    def compose(self) -> ComposeResult:
        yield Static()
        yield from (FieldRow(self.shift, self.thread.name, topic) for topic in BRIEF)
        quotes = (("^o", "request", self.thread.request), ("^t", "reply", self.thread.reply))
        for key, name, quote in quotes:
            if quote:
                label = fit(ink((key, ACCENT), (f" {name}", MUTED)), 15)
                said = (f"{clock.age(quote.at)} ago: {quote.text}", MUTED)
                yield Static(ink(label, said), classes="quote")

    def on_mount(self) -> None:
        self.show_heading()

    def action_quote(self, kind: str) -> None:
        quote = self.thread.request if kind == "request" else self.thread.reply
        if quote and isinstance(box := self.screen.focused, Box):
            gap = " " if box.selection.is_empty and box.cursor_location[1] else ""
            box.replace(gap + quote.text, *box.selection, maintain_selection_offset=False)

    def action_toggle_done(self) -> None:
        toggle(self.shift.draft.finished, self.thread.name)
        self.show_heading()
        self.post_message(Edited())

    def show_heading(self) -> None:
        is_done = self.thread.name in self.shift.draft.finished
        facts = [("✓ done, and leaves the page", GOOD)] if is_done else self._facts()
        problem = (f"× {self.problem}", BAD) if self.status == "failed" and not is_done else None
        self.set_class(is_done, "-finished")
        self.query_one(Static).update(stacked(dotted((self.thread.name, STRONG), *facts), problem))

    def _facts(self) -> Iterator[Piece]:
        thread, session = self.thread, self.thread.session
        answered = self.shift.draft.answered.get(thread.name, 0)
        yield f"{session.client}, {state_text(session)}" if session else "no session", MUTED
        if thread.merged_into:
            yield f"merged into {thread.merged_into}; ^g closes it", WARN
        elif self.status == "asking":
            yield "asking…", ACCENT
        elif answered > thread.worked_at:
            yield "✓ answered", GOOD
        elif thread.is_behind or answered:
            yield "has worked since this was written", WARN


def toggle(chosen: list[str], key: str) -> None:
    if key in chosen:
        chosen.remove(key)
    else:
        chosen.append(key)
