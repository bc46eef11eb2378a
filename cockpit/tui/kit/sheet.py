"""A screen that opens over the dashboard: a title, a body, progress, and its keys."""

import time
from collections.abc import Callable
from typing import ClassVar, TypeVar

from textual._styles_cache import StylesCache
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from cockpit.base.progress import Progress
from cockpit.tui.kit.jobs import Job, attempt, toast, warn
from cockpit.tui.kit.sheet_keys import SheetKeys
from cockpit.tui.kit.styled_text import (
    FAINT,
    MUTED,
    PRIMARY,
    STRONG,
    Piece,
    dotted,
    ink,
    keys,
    spread,
)

Answer = TypeVar("Answer")
Result = TypeVar("Result")

_BAR = 16


class Sheet(ModalScreen[Answer | None]):
    """Give it a `TITLE`, a `body` and `BINDINGS`. Escape cancels a job, or else closes it.

    It fills most of the screen; one with the class `-compact` is as high as its body, and
    one with `-large` is as high as the screen.
    """

    DEFAULT_CSS = """
    Sheet {
        align: center middle;
        background: $background 65%;
        & > #sheet {
            width: 100%; max-width: 112; height: 100%; max-height: 34;
            padding: 0 1;
            background: $surface;
            border: round $primary;
            border-title-color: $primary;
            border-subtitle-align: right;
        }
        & #body { height: 1fr; }
        &.-large > #sheet { max-width: 160; max-height: 100%; }
        &.-compact > #sheet { width: 76; max-width: 100%; height: auto; padding: 1 2 0 2; }
        &.-compact #body { height: auto; max-height: 70vh; margin-bottom: 1; }
        & #progress { display: none; height: 1; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "close", show=False)]

    _job: Job | None = None

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="sheet") as frame:
            frame.border_title = dotted((self.title or "", STRONG))
            frame.border_subtitle = keys(("esc", "close"))
            with Vertical(id="body"):
                yield from self.body()
            yield Static(id="progress")
            yield SheetKeys()

    def entitle(self, *facts: Piece) -> None:
        self.query_one("#sheet").border_title = dotted((self.title or "", STRONG), *facts)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def run_job(
        self,
        doing: str,
        work: Callable[[Progress], Result],
        then: Callable[[Result], object],
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        """Slow work with a progress line. It cancels the job before it."""
        self._stop_job()
        job = self._job = Job(doing)
        started = time.monotonic()
        self._ticker = self.set_interval(0.2, lambda: self._draw_progress(job, started))

        def unless_cancelled(outcome: Callable[[], object]) -> None:
            if job is self._job:
                self._stop_job()
                outcome()

        fail = otherwise or (lambda problem: warn(self, problem))
        attempt(
            self,
            lambda: work(job),
            lambda result: unless_cancelled(lambda: then(result)),
            lambda problem: unless_cancelled(lambda: fail(problem)),
        )

    def action_close(self) -> None:
        if self.query_one("#progress").display:
            self._stop_job()
            toast(self, "Cancelled.")
        else:
            self.dismiss(None)

    def on_unmount(self) -> None:
        # Textual caches this method by instance, which keeps 50 MB of closed sheets' lines alive.
        StylesCache.get_inner_outer.cache_clear()
        if self._job:
            self._job.cancelled.set()

    def _stop_job(self) -> None:
        if self._job:
            self._job.cancelled.set()
            self._job = None
            self._ticker.stop()
            self.query_one("#progress").display = False

    def _draw_progress(self, job: Job, started: float) -> None:
        doing, done, total = job.latest
        filled = min(_BAR * done // total, _BAR) if total else 0
        bar = ink(("━" * filled, PRIMARY), ("━" * (_BAR - filled), FAINT), " ") if total else None
        elapsed = ink((f"{time.monotonic() - started:.0f}s  ", MUTED), keys(("esc", "cancel")))
        line = self.query_one("#progress", Static)
        line.update(spread(ink(bar, doing), elapsed, self.query_one("#body").size.width))
        line.display = True
