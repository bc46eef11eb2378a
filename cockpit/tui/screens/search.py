"""Search as you type, over memories, past exchanges and notes."""

import re
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Input, Static

from cockpit.base.progress import Progress
from cockpit.base.text import one_line, plural
from cockpit.memory.filters import Filters
from cockpit.memory.forget import forget
from cockpit.memory.freshness import describe
from cockpit.memory.fts_terms import query_terms
from cockpit.memory.hits import Hit, Recalled, facts_of, label
from cockpit.memory.recall import recall
from cockpit.memory.record import KINDS, MemoryKind
from cockpit.memory.search import Found, Query, every_project, search
from cockpit.repo.project import Project, find_project
from cockpit.tui.kit.dialogs import Confirm, ask
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.line_input import LineInput
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import ACCENT, MUTED, PRIMARY, WARN, dotted, ink, spread, stacked

_RESULTS = 50
_PAUSE = 0.15  # between the last key and the search
_KINDS: tuple[MemoryKind | None, ...] = (None, *KINDS)


class SearchSheet(Sheet[None]):
    TITLE = "Search"
    DEFAULT_CSS = "SearchSheet Input { margin-bottom: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", "next", show=False),
        Binding("up", "move(-1)", "previous", show=False),
        Binding("enter", "open", "open", priority=True),
        Binding("tab", "kind(1)", "kind", priority=True),
        Binding("shift+tab", "kind(-1)", "kind", show=False, priority=True),
        Binding("ctrl+o", "scope", "all projects", priority=True),
        Binding("ctrl+x", "forget", "forget", priority=True),
    ]

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._indexed: list[Project] = []  # those in scope, once their indexes are up to date
        self._everywhere = False
        self._kind: MemoryKind | None = None
        self._pause: Timer | None = None
        self._input = LineInput(hint="Words, a path, a name or an error")
        self._rows: Rows[Hit] = Rows(self._draw, key=lambda hit: hit.id, height=3, steady=True)
        self._rows.can_focus = False

    def body(self) -> ComposeResult:
        yield self._input
        yield self._rows

    def on_mount(self) -> None:
        self._search()

    @on(Input.Changed)
    def _typed(self) -> None:
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(_PAUSE, self._search)

    def action_move(self, rows: int) -> None:
        self._rows.action_move(rows)

    def action_kind(self, step: int) -> None:
        self._kind = _KINDS[(_KINDS.index(self._kind) + step) % len(_KINDS)]
        self._search()

    def action_scope(self) -> None:
        self._everywhere, self._indexed = not self._everywhere, []
        self._search()

    @on(Rows.Chosen)
    def action_open(self) -> None:
        if hit := self._rows.current:
            # Not the sheet's one job, which a search that is still due would cancel.
            attempt(
                self,
                lambda: recall([find_project(hit.root)], hit.id),
                lambda recalled: self.app.push_screen(RecalledSheet(recalled)),
            )

    def action_forget(self) -> None:
        if not (hit := self._rows.current):
            return

        def confirmed(_: bool) -> None:
            self.run_job(
                "Forgetting",
                lambda progress: forget(find_project(hit.root), hit.id, progress),
                lambda _: self._search(),
            )

        ask(self, Confirm("Forget this for good?", hit.text), confirmed)

    def _search(self) -> None:
        if self._pause:
            self._pause.stop()
        indexed, everywhere = self._indexed, self._everywhere
        filters = Filters(kinds=(self._kind,) if self._kind else ())
        # The first search waits for the index, and need not also wait for the embedding model.
        query = Query(self._input.text, filters, _RESULTS, by_meaning=bool(indexed))

        def work(progress: Progress) -> tuple[list[Project], Found]:
            scope = indexed or (every_project(self._project) if everywhere else [self._project])
            return scope, search(scope, query, progress, fresh=not indexed)

        self.run_job("Searching", work, lambda result: self._show(query, *result))

    def _show(self, query: Query, scope: list[Project], found: Found) -> None:
        self._indexed = scope
        where = "all projects" if self._everywhere else self._project.name
        count = plural(len(found.results), "result") if query.text else "newest"
        self.entitle(where, self._kind and f"only {self._kind}", (count, MUTED))
        self._rows.empty = (
            "Nothing found. Try other words, another kind (tab) or all projects (ctrl+o)."
            if query.text or self._kind
            else "No memories yet. They come from your agents' sessions, `cockpit remember` and "
            "`cockpit learn`. Type to search past exchanges and notes."
        )
        self._rows.show(found.results)
        self._rows.action_jump(0)
        for notice in found.notices:
            toast(self, notice)

    def _draw(self, hit: Hit, width: int) -> Content:
        facts = dotted(
            (label(hit), MUTED if hit.speaker else PRIMARY),
            (hit.at[:10], MUTED),
            (hit.project, MUTED) if self._everywhere else None,
            (describe(hit.stale), WARN) if hit.stale else None,
        )
        text = ink(one_line(hit.text))
        for word in {term.split()[0] for term in query_terms(self._input.text)}:
            text = text.highlight_regex(re.compile(re.escape(word), re.IGNORECASE), style=ACCENT)
        first, *rest = text.wrap(max(width, 1))
        return stacked(spread(facts, (hit.id, MUTED), width), first, Content(" ").join(rest))


class RecalledSheet(Sheet[None]):
    """One record whole, and the exchanges around it."""

    def __init__(self, recalled: Recalled) -> None:
        super().__init__()
        self.title = f"{label(recalled).capitalize()} {recalled.id}"
        self._recalled = recalled

    def body(self) -> ComposeResult:
        facts = (
            ink((f"{name:11}", MUTED), fact) for name, fact in facts_of(self._recalled).items()
        )
        around = (
            stacked("", (label(each), PRIMARY), (each.text, MUTED))
            for each in self._recalled.around
        )
        with Scroll():
            yield Static(stacked(self._recalled.text, "", *facts, *around))
