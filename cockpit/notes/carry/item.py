"""A carry item, and what its line says about it."""

from datetime import date
from typing import Literal

import msgspec

from cockpit.notes.carry.line import Line, unescape
from cockpit.notes.dates import read_date

Status = Literal["open", "backlog", "done", "dropped"]
Priority = Literal["high", "normal", "low"]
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


class Item(msgspec.Struct, frozen=True):
    id: str
    text: str
    status: Status = "open"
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
    kind: Literal["vanished", "no-reason", "bad-field"]
    id: str
    line: int | None
    message: str


def status_of(line: Line, section: str | None) -> Status:
    if line.box in _TICKS:
        return "done"
    if line.box == "-" and line.fields.get("reason"):
        return "dropped"
    return "backlog" if section == "Backlog" else "open"


def read_item(item_id: str, line: Line, status: Status, today: date) -> Item:
    fields = line.fields
    after = read_date(fields["scheduled"]) if "scheduled" in fields else None
    return Item(
        id=item_id,
        text=unescape(line.text),
        status=status,
        priority=_PRIORITY_WORDS.get(fields.get("priority", "").lower(), "normal"),
        after=after,
        reason=unescape(fields["reason"]) if status == "dropped" and "reason" in fields else None,
        created=read_date(fields["created"]) if "created" in fields else None,
        due=status in ("open", "backlog") and after is not None and after <= today,
    )


def problems_of(item: Item, line: Line) -> list[Problem]:
    """What a hand edit left unclear about an item that is still to be done."""
    if not item.live:
        return []
    if item.vanished:
        return [vanished(item.id, item.text, "Put it back: cockpit carry restore")]
    where = f"Line {item.line}: {item.id} ({item.text})"
    problems = []
    if line.box == "-":
        fix = f"cockpit carry drop {item.id} --reason TEXT"
        message = f"{where} is marked dropped with no reason, so it stays open. Give one: {fix}"
        problems.append(Problem("no-reason", item.id, item.line, message))
    if (written := line.fields.get("scheduled")) and item.after is None:
        message = f"{where} has the unclear date {written!r}. Write it as YYYY-MM-DD."
        problems.append(Problem("bad-field", item.id, item.line, message))
    if (written := line.fields.get("priority")) and written.lower() not in _PRIORITY_WORDS:
        message = f"{where} has the unknown priority {written!r}. Use high, normal or low."
        problems.append(Problem("bad-field", item.id, item.line, message))
    return problems


def vanished(item_id: str, text: str, way_out: str) -> Problem:
    message = f"{item_id} ({text}) left the note without being done or dropped. {way_out}"
    return Problem("vanished", item_id, None, message)
