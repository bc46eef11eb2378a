"""Changes made by key: done in the order of the keys, off the screen's thread, and undoable."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct
from textual.widget import Widget

from cockpit.base.errors import Refused
from cockpit.tui.kit.jobs import attempt


class Undoable(Struct, frozen=True):
    verb: str
    subject: str
    undo: Callable[[], object] | None = None


class UndoStack:
    def __init__(self, widget: Widget, report: Callable[[Undoable], object]) -> None:
        self._widget, self._report = widget, report
        self._queue = ThreadPoolExecutor(max_workers=1)
        self._undoable: list[tuple[str, Callable[[], object]]] = []

    def take(self, work: Callable[[], Undoable]) -> None:
        def run() -> Undoable:
            step = work()
            if step.undo:
                self._undoable.append((f"{step.verb.lower()} {step.subject}", step.undo))
            return step

        attempt(self._widget, self._queue.submit(run).result, self._report)

    def undo(self) -> None:
        self.take(self._undo_last)

    def _undo_last(self) -> Undoable:
        if not self._undoable:
            raise Refused("There is nothing to undo.")
        subject, undo = self._undoable.pop()
        undo()
        return Undoable("Undone", subject)
