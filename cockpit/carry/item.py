"""A carry item, and what its line says about it."""

from datetime import date
from typing import Literal

import msgspec

from cockpit.carry.line import ItemLine

ItemStatus = Literal["open", "backlog", "done", "dropped"]
Priority = Literal["high", "normal", "low"]
ProblemKind = Literal["vanished", "no-reason", "bad-field"]
PRIORITIES: tuple[Priority, ...] = ("high", "normal", "low")

# Obsidian's Tasks plugin has five levels.
_PRIORITY_WORDS: dict[str, Priority] = {
    "highest": "high",
    "high": "high",
    "medium": "normal",
    "normal": "normal",
    "low": "low",
    "lowest": "low",
}
_TICKS = frozenset("xX✓✔")


class Item(msgspec.Struct, frozen=True, gc=False):
    id: str
    text: str
    status: ItemStatus = "open"
    priority: Priority = "normal"
    after: date | None = None
    reason: str | None = None
    created: date | None = None
    due: bool = False
    session: str | None = None
    line: int | None = None
    vanished: bool = False

    @property
    def live(self) -> bool:
        """Still to be done, now or from the backlog."""
        return self.status in ("open", "backlog")


class Problem(msgspec.Struct, frozen=True):
    kind: ProblemKind
    id: str
    line: int | None
    message: str


def status_of(line: ItemLine, section: str | None) -> ItemStatus:
    if line.box in _TICKS:
        return "done"
    if line.box == "-" and line.fields.get("reason"):
        return "dropped"
    return "backlog" if section == "Backlog" else "open"


def priority_of(line: ItemLine) -> Priority:
    return _PRIORITY_WORDS.get(line.fields.get("priority", "").lower(), "normal")


def after_of(line: ItemLine) -> str:
    """The date, as written, from which the item is due."""
    fields = line.fields
    return fields.get("scheduled") or fields.get("start") or fields.get("due") or ""


def problems_of(item: Item, line: ItemLine) -> list[Problem]:
    """What a hand edit left unclear about an item that is still to be done."""
    if not item.live:
        return []
    if item.vanished:
        return [vanished(item.id, item.text, "Put it back: cockpit carry restore")]
    problems = []
    if line.box == "-":
        fix = f"cockpit carry drop {item.id} --reason TEXT"
        fault = f"is marked dropped with no reason, so it stays open. Give one: {fix}"
        problems.append(_problem("no-reason", item, fault))
    if (written := after_of(line)) and item.after is None:
        fault = f"has the unclear date {written!r}. Write it as YYYY-MM-DD."
        problems.append(_problem("bad-field", item, fault))
    if (written := line.fields.get("priority", "")) and written.lower() not in _PRIORITY_WORDS:
        fault = f"has the unknown priority {written!r}. Use high, normal or low."
        problems.append(_problem("bad-field", item, fault))
    return problems


def _problem(kind: ProblemKind, item: Item, fault: str) -> Problem:
    return Problem(kind, item.id, item.line, f"Line {item.line}: {item.id} ({item.text}) {fault}")


def vanished(item_id: str, text: str, way_out: str) -> Problem:
    message = f"{item_id} ({text}) left the note without being done or dropped. {way_out}"
    return Problem("vanished", item_id, None, message)
