"""The boxes and lists that "Finish the shift" is filled in with."""

from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static, TextArea

from cockpit.base.text import one_line
from cockpit.handoff.page import NOW_LIMIT
from cockpit.handoff.topics import BRIEF, Topic
from cockpit.sessions.wording import state_text
from cockpit.tui.kit.ink import (
    BAD,
    FAINT,
    GOOD,
    MUTED,
    STRONG,
    WARN,
    dotted,
    fit,
    ink,
    spread,
    stacked,
)
from cockpit.tui.kit.rows import Rows
from cockpit.workflows.finish.draft import LISTS, Draft, Field
from cockpit.workflows.finish.shift import Shift, Strand

_HINTS = {
    Topic.GOAL: "What done means",
    Topic.STATE: "Where it stopped",
    Topic.NEXT: "The single next action",
    Topic.NOW: "The whole project, for someone with half a minute",
    Topic.BLOCKERS: "What waits on someone else, one to a line",
    Topic.RULED_OUT: "What was tried, and why it failed",
    Topic.VERIFY: "A command, and what passing looks like",
}


class Edited(Message):
    """The draft has changed."""


class Stepped(Message):
    """The person moves on to the next box, or back to the one before."""

    def __init__(self, by: int) -> None:
        super().__init__()
        self.by = by


class Box(TextArea):
    """Text that grows as it is typed. Enter moves on; in a list, once the last line is empty."""

    DEFAULT_CSS = "Box { height: auto; width: 1fr; max-height: 9; padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+j", "new_line", "new line", show=False)]

    def __init__(self, text: str, hint: str, *, is_list: bool = False) -> None:
        super().__init__(text, compact=True, placeholder=hint, highlight_cursor_line=False)
        self._is_list = is_list
        self._opened_with = text

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def fill(self, text: str) -> None:
        self.load_text(text)
        self.move_cursor(self.document.end)

    def on_focus(self) -> None:
        self._opened_with = self.text

    def on_key(self, event: events.Key) -> None:
        location, is_typing = self.cursor_location, self.text != self._opened_with
        adds_entry = self._is_list and is_typing and self.document[location[0]].strip()
        if event.key == "up" and self.navigator.is_first_wrapped_line(location):
            step = -1
        elif (event.key == "enter" and not adds_entry) or (
            event.key == "down" and self.navigator.is_last_wrapped_line(location)
        ):
            step = 1
        else:
            return
        event.stop()
        event.prevent_default()
        self.post_message(Stepped(step))

    def action_new_line(self) -> None:
        self.insert("\n")


class Labelled(Horizontal):
    DEFAULT_CSS = """
    Labelled { height: auto; }
    Labelled > Static { width: 15; padding-left: 1; color: $text-muted; }
    Labelled:focus-within > Static { color: $accent; text-style: bold; }
    """


class FieldRow(Labelled):
    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field = field
        self.box = Box(field.text, _HINTS[field.topic], is_list=field.topic in LISTS)

    def compose(self) -> ComposeResult:
        yield Static(self._label())
        yield self.box

    @on(TextArea.Changed)
    def _take_text(self) -> None:
        if self.box.text != self.field.text:
            self.field.text, self.field.typed = self.box.text, True
            self.post_message(Edited())
        self.query_one(Static).update(self._label())

    def _label(self) -> Content:
        field = self.field
        name = ink(field.topic.value, (" ~", WARN) if field.guessed else None)
        if field.topic is not Topic.NOW:
            return name
        length = len(field.text.strip())
        return stacked(name, (f"{length}/{NOW_LIMIT}", BAD if length > NOW_LIMIT else MUTED))


class DecisionsRow(Labelled):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft

    def compose(self) -> ComposeResult:
        yield Static("Decisions")
        yield Box(self._draft.decisions, "What was decided | why, one to a line", is_list=True)

    @on(TextArea.Changed)
    def _take_text(self, event: TextArea.Changed) -> None:
        self._draft.decisions = event.text_area.text
        self.post_message(Edited())


class StrandForm(Vertical):
    """One thread: who is on it, and its goal, state and next step."""

    DEFAULT_CSS = """
    StrandForm { height: auto; margin-bottom: 1; }
    StrandForm > Static { padding-left: 1; }
    StrandForm.-finished FieldRow { opacity: 45%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "take", "from snapshot"),
        Binding("ctrl+g", "finish", "thread done"),
    ]

    def __init__(self, strand: Strand, draft: Draft) -> None:
        super().__init__(classes="-finished" if strand.name in draft.finished else "")
        self.strand, self._draft = strand, draft

    def compose(self) -> ComposeResult:
        yield Static(self._heading())
        yield from (FieldRow(self._draft.field(self.strand.name, topic)) for topic in BRIEF)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "take" or bool(self.strand.guesses)

    def action_take(self) -> None:
        for row in self.query(FieldRow):
            if row.box.has_focus and (guess := self.strand.guesses.get(row.field.topic)):
                row.box.replace(guess, (0, 0), row.box.document.end)

    def action_finish(self) -> None:
        _toggle(self._draft.finished, self.strand.name)
        self.toggle_class("-finished")
        self.query_one(Static).update(self._heading())
        self.post_message(Edited())

    def _heading(self) -> Content:
        strand, session = self.strand, self.strand.session
        if strand.name in self._draft.finished:
            return dotted((strand.name, STRONG), ("✓ done, and leaves the page", GOOD))
        return dotted(
            (strand.name, STRONG),
            (f"{session.client}, {state_text(session)}" if session else "no session today", MUTED),
            ("has worked since this was written", WARN) if strand.behind else None,
        )


class LooseEnds(Rows[tuple[str, str, str]]):
    """What may be adopted or closed. A row is a verb, what it is known by, and its text."""

    DEFAULT_CSS = "LooseEnds { margin: 1 0; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("space,x", "tick", "tick")]

    def __init__(self, shift: Shift) -> None:
        super().__init__(self._row, empty=" No open todos to adopt, and no items to close.")
        self._ticked = {"adopt": shift.draft.adopt, "close": shift.draft.close}
        self._ends = [
            *(("adopt", each.text, each.text) for each in shift.proposals),
            *(("close", item.id, item.text) for item in shift.items),
        ]

    def on_mount(self) -> None:
        self.show(self._ends)

    def action_tick(self) -> None:
        if self.current:
            verb, key, _ = self.current
            _toggle(self._ticked[verb], key)
            self.action_move(1)
            self.post_message(Edited())

    def action_choose(self) -> None:
        self.post_message(Stepped(1))

    def _row(self, end: tuple[str, str, str], width: int) -> Content:
        verb, key, text = end
        ticked = key in self._ticked[verb]
        box = fit((f"[✓] {verb}", GOOD) if ticked else (f"[ ] {verb}", MUTED), 11)
        origin = ("a session left it open", FAINT) if verb == "adopt" else (key, FAINT)
        return spread(ink(box, one_line(text, width)), origin, width)


def _toggle(chosen: list[str], key: str) -> None:
    if key in chosen:
        chosen.remove(key)
    else:
        chosen.append(key)
