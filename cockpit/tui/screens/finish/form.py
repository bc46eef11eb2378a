"""The boxes and lists that "Finish the shift" is filled in with."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static, TextArea

from cockpit.base.text import one_line
from cockpit.finish.draft import LISTS, Draft
from cockpit.finish.shift import Shift
from cockpit.finish.threads import ShiftThread
from cockpit.handoff.page.model import NOW_LIMIT
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.sessions.labels import state_text
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.styled_text import BAD, GOOD, MUTED, STRONG, WARN, dotted, fit, ink, stacked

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
    """Text that grows as it is typed. The arrows leave it at its top and bottom."""

    DEFAULT_CSS = "Box { height: auto; width: 1fr; max-height: 9; padding: 0 1; }"

    def __init__(self, text: str, hint: str, *, is_list: bool = False) -> None:
        # A list ends with an empty line, so that typing adds an entry.
        self._ending = "\n" if is_list else ""
        text += self._ending if text else ""
        super().__init__(text, compact=True, placeholder=hint, highlight_cursor_line=False)

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def fill(self, text: str) -> None:
        self.load_text(text + self._ending if text else "")
        self.move_cursor(self.document.end)

    def overwrite(self, text: str) -> None:
        """Unlike `fill`, this counts as typed and can be undone."""
        self.replace(text, (0, 0), self.document.end, maintain_selection_offset=False)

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


class Labelled(Horizontal):
    DEFAULT_CSS = """
    Labelled, Labelled > Vertical { height: auto; }
    Labelled > Static { width: 15; padding-left: 1; color: $text-muted; }
    Labelled.-active > Static { color: $accent; text-style: bold; }
    Labelled .doubts { padding-left: 1; }
    """

    def on_descendant_focus(self) -> None:
        self.add_class("-active")

    def on_descendant_blur(self) -> None:
        self.remove_class("-active")


class FieldRow(Labelled):
    """A field of the draft, over what lint said of it. That goes once the text changes."""

    def __init__(self, shift: Shift, thread: str, topic: Topic) -> None:
        super().__init__()
        self.field = shift.draft.field(thread, topic)
        self.box = Box(self.field.text, _HINTS[topic], is_list=topic in LISTS)
        self._doubts = [] if self.field.typed else shift.doubts[self.field.key][:3]

    def compose(self) -> ComposeResult:
        yield Static(self._label())
        with Vertical():
            yield self.box
            yield from (Static(ink((f"! {each}", BAD)), classes="doubts") for each in self._doubts)

    @on(TextArea.Changed)
    def _take_text(self) -> None:
        if (text := self.box.text.strip()) != self.field.text:
            self.field.text, self.field.typed = text, True
            self.post_message(Edited())
        self.query(".doubts").set(display=False)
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
        self._draft.decisions = event.text_area.text.strip()
        self.post_message(Edited())


class ThreadForm(Vertical):
    """One thread: who is on it, and its goal, state and next step."""

    DEFAULT_CSS = """
    ThreadForm { height: auto; margin-bottom: 1; }
    ThreadForm > Static { padding-left: 1; }
    ThreadForm > .said { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    ThreadForm.-finished FieldRow { opacity: 45%; }
    """

    def __init__(self, shift: Shift, strand: ShiftThread) -> None:
        super().__init__(classes="-finished" if strand.name in shift.draft.finished else "")
        self.strand, self._shift, self._draft = strand, shift, shift.draft

    def compose(self) -> ComposeResult:
        yield Static(self._heading())
        yield from (FieldRow(self._shift, self.strand.name, topic) for topic in BRIEF)
        said = self.strand.guesses.get(Topic.STATE)
        if said and said != self._draft.field(self.strand.name, Topic.STATE).text:
            yield Static(ink((f"Last said      {said}", MUTED)), classes="said")

    def suggestion(self) -> str | None:
        """The snapshot's wording for the box in hand, unless that is what it holds."""
        field = self._row_in_hand().field
        guess = self.strand.guesses.get(field.topic)
        return guess if guess != field.text else None

    def suggest(self) -> None:
        if guess := self.suggestion():
            self._row_in_hand().box.overwrite(guess)

    def toggle_done(self) -> None:
        _toggle(self._draft.finished, self.strand.name)
        self.toggle_class("-finished")
        self.query_one(Static).update(self._heading())
        self.post_message(Edited())

    def _row_in_hand(self) -> FieldRow:
        return next(row for row in self.query(FieldRow) if row.box is self.screen.focused)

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

    def _row(self, end: tuple[str, str, str], width: int) -> Content:
        verb, key, text = end
        ticked = key in self._ticked[verb]
        box = fit((f"[✓] {verb}", GOOD) if ticked else (f"[ ] {verb}", MUTED), 11)
        return ink(box, one_line(text, width))


def _toggle(chosen: list[str], key: str) -> None:
    if key in chosen:
        chosen.remove(key)
    else:
        chosen.append(key)
