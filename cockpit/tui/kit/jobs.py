"""Work off the screen's thread. No failure of it takes the dashboard down."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from textual.widget import Widget

from cockpit.base.errors import explain
from cockpit.base.progress import Cancelled
from cockpit.base.text import clean

Result = TypeVar("Result")


def attempt(
    widget: Widget,
    work: Callable[[], Result],
    then: Callable[[Result], object] | None = None,
    otherwise: Callable[[str], object] | None = None,
) -> None:
    """Run `work` in a thread, and `then` on the screen's. A failure is a toast, or `otherwise`."""

    def finish(outcome: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the dashboard closed meanwhile
            widget.call_later(outcome)

    def run() -> None:
        try:
            result = work()
        except Cancelled:
            return
        except Exception as error:  # noqa: BLE001
            problem = explain(error)
            finish(lambda: otherwise(problem) if otherwise else warn(widget, problem))
        else:
            if then:
                finish(lambda: then(result))

    widget.run_worker(run, thread=True, group="jobs")


def toast(widget: Widget, message: str) -> None:
    widget.notify(clean(message), markup=False)


def warn(widget: Widget, message: str) -> None:
    widget.notify(clean(message), severity="error", timeout=10, markup=False)


class Job:
    """The `Progress` of one piece of slow work, which the screen reads and can cancel."""

    def __init__(self, doing: str) -> None:
        self.latest = (doing, 0, 0)
        self.cancelled = threading.Event()

    def __call__(self, doing: str, done: int, total: int) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.latest = (doing, done, total)
