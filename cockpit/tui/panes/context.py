"""The Context pane: how full the selected session is, how it got there, and what it was given."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from cockpit.activity.breakdown import Breakdown
from cockpit.base import clock
from cockpit.base.figures import thousands
from cockpit.base.text import plural
from cockpit.digest.receipts import Receipt, read_receipts
from cockpit.repo.project import Project
from cockpit.sessions.labels import plan_limit_text
from cockpit.sessions.model import Context, Session
from cockpit.sessions.story import read_story
from cockpit.tui.gauges import bar, chart, heat, turns_left
from cockpit.tui.kit.pane import Hint, Pane, Selection
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.styled_text import (
    BAD,
    GOOD,
    MUTED,
    WARN,
    dotted,
    fit,
    ink,
    keys,
    spread,
    stacked,
)
from cockpit.tui.panes.context_details import (
    ContextDetails,
    breakdown,
    digest_heading,
    read_details,
)

_RECEIPTS = {
    "whole": ("✓ digest delivered whole", GOOD),
    "cut": ("× digest was cut", BAD),
    "missing": ("× digest is missing", BAD),
    "pending": ("… digest pending", MUTED),
}


class ContextFacts(Struct, frozen=True):
    session: Session | None = None
    warn_at: float = 0
    history: list[int] = []
    compactions: int = 0
    turns_left: int | None = None
    receipt: Receipt | None = None
    loss: Content | None = None
    problem: str | None = None
    details: ContextDetails | None = None  # only while the pane is zoomed


class Dial(Widget, can_focus=True):
    """The chart takes whatever height the lines of text leave."""

    DEFAULT_CSS = "Dial { height: 1fr; padding-left: 1; text-wrap: nowrap; }"

    facts = ContextFacts()

    def render(self) -> Content:
        facts, (width, height) = self.facts, self.size
        if not (session := facts.session):
            return ink(("A session's gauge shows here.", MUTED))
        context = session.context
        above = [_headline(facts, context, width), bar(context.fill, facts.warn_at, width)]
        below = _lines_below(facts, session, width)[: max(height - 3, 0)]
        room = height - len(above) - len(below)
        history = chart(facts.history, context.limit or 0, facts.warn_at, width, room)
        return stacked(*above, history if room > 0 else None, *below)


class ContextPane(Pane[ContextFacts]):
    TITLE: ClassVar[str] = "Context"
    FOLLOWS_SESSION = True
    HINTS = (("z", "what fills it"), ("l", "what compaction lost"), ("t", "timeline"))
    DEFAULT_CSS = """
    ContextPane > #details { display: none; height: 1fr; padding-left: 1; }
    ContextPane.-detailed > Dial { height: 7; max-height: 30%; }
    ContextPane.-detailed > #details { display: block; }
    """

    def compose(self) -> ComposeResult:
        self._dial, self._fill = Dial(), Breakdown()
        self._details, self._details_text = Scroll(id="details"), Static()
        yield self._dial
        with self._details:
            yield self._details_text

    def hints(self) -> Sequence[Hint]:
        return [("↑↓", "scroll"), *self.HINTS[1:]] if self.is_zoomed else self.HINTS

    def zoom_changed(self) -> None:
        self.reload()

    def show(self, selection: Selection) -> None:
        """The gauge shows at once. Its history may take the reading of a long transcript."""
        if not selection.is_same_session(self.selection):
            self.data = None
            self.draw(ContextFacts(selection.session, selection.project.settings.warn_at))
        super().show(selection)

    def load(self, selection: Selection) -> ContextFacts:
        if not (session := selection.session):
            return ContextFacts()
        story = (selection.row and selection.row.story) or read_story(session)
        receipts = read_receipts(session)
        return ContextFacts(
            session,
            selection.project.settings.warn_at,
            story.history,
            story.compactions,
            story.turns_left(session.context) if session.live else None,
            receipts[-1] if receipts else None,
            _loss(selection.project, session) if story.compactions else None,
            session.problem or story.problem,
            read_details(selection.project, session, self._fill) if self.is_zoomed else None,
        )

    def draw(self, data: ContextFacts) -> None:
        self._dial.facts = data
        self._dial.refresh()
        self._draw_details(data.details)
        self.entitle(
            (data.session.model, MUTED) if data.session and data.session.model else None,
            plural(data.compactions, "compaction") if data.compactions else None,
        )

    def _draw_details(self, details: ContextDetails | None) -> None:
        was_detailed, had_focus = self.has_class("-detailed"), self.has_focus_within
        self.set_class(details is not None, "-detailed")
        if had_focus and was_detailed != bool(details):
            self.screen.set_focus(self._details if details else self._dial)
        if details:
            shares = breakdown(details.shares, self.size.width - 2)
            self._details_text.update(stacked(shares, "", digest_heading(details), details.digest))

    def on_resize(self) -> None:
        self._draw_details(self.data.details if self.data else None)


def _headline(facts: ContextFacts, context: Context, width: int) -> Content:
    if context.used is None:
        return fit(("Unknown until the next reply", MUTED), width)
    used = thousands(context.used)
    if context.fill is None or context.limit is None:
        return fit(ink(used, (" of an unknown limit", MUTED)), width)
    percent = (f"{context.fill:.0%}", f"bold {heat(context.fill, facts.warn_at)}")
    left = None if facts.turns_left is None else turns_left(facts.turns_left)
    return spread(
        ink(percent, f"  {used}", (f" of {thousands(context.limit)}", MUTED)), left, width
    )


def _lines_below(facts: ContextFacts, session: Session, width: int) -> list[Content]:
    """The most pressing first, since a low pane cuts the last."""
    receipt = facts.receipt
    lines = (
        (_limit(session.context), MUTED),
        ink(_RECEIPTS[receipt.status], (f", {clock.local(receipt.at):%H:%M}", MUTED))
        if receipt
        else None,
        facts.loss,
        dotted(*((plan_limit_text(limit), MUTED) for limit in session.plan_limits)),
    )
    problem = ink((f"! {facts.problem}", BAD)).wrap(width) if facts.problem else []
    return [*problem, *(fit(line, width) for line in lines if line)]


def _loss(project: Project, session: Session) -> Content | None:
    from cockpit.loss.report import read_loss  # slow to import, and most sessions never compact

    if not (loss := read_loss(project, session)):
        return None
    if not loss.lost:
        return ink((loss.headline, MUTED))
    return ink((f"! {loss.headline}  ", WARN), keys(("l", "see")))


def _limit(context: Context) -> str:
    if not context.limit:
        return "no limit is known: set `limits` in the settings"
    about, source = (
        "~" if context.estimated else "",
        f" ({context.source})" if context.source else "",
    )
    if not context.compacts_at:
        return f"window {about}{thousands(context.limit)}, no compaction point{source}"
    window = f" of {thousands(context.window)}" if context.window else ""
    return f"compacts at {about}{thousands(context.compacts_at)}{window}{source}"
