"""The weekly pass: which items to look at, and whether it is overdue."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Literal, get_args

from msgspec import Struct

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.carry.item import Item
from cockpit.carry.note import CarryNote
from cockpit.carry.state import Carry
from cockpit.repo.project import Project

OLDEST_PER_PASS = 10

Ground = Literal["due", "oldest", "backlog"]


class ReviewItem(Struct, frozen=True):
    project: Project
    ground: Ground
    item: Item


def gather_cases(projects: Iterable[Project]) -> tuple[list[ReviewItem], list[str]]:
    """What to look at, and what is wrong with any note that cannot be read."""
    cases, unreadable = [], []
    for project in projects:
        try:
            cases += _cases(project, CarryNote(project).check())
        except Refused as error:
            unreadable.append(str(error))
    return sorted(cases, key=lambda case: get_args(Ground).index(case.ground)), unreadable


def days_overdue(project: Project, carry: Carry) -> int | None:
    """The days since the last pass, if they are too many and there is something to look at."""
    today = date.today()
    oldest = min((item.created or today for item in carry.items if item.live), default=today)
    looks = [clock.local(at).date() for at in carry.reviewed.values()]
    days = (today - max([oldest, *looks])).days
    return days if days >= project.settings.review_days and _cases(project, carry) else None


def _cases(project: Project, carry: Carry) -> list[ReviewItem]:
    """Due items, those that have gone longest without a look, then the backlog."""
    today = date.today()
    looked_at = {key: clock.local(at).date() for key, at in carry.reviewed.items()}

    def wants_a_look(item: Item) -> bool:
        last = looked_at.get(item.id, date.min)
        if item.after and item.after > last:
            return item.due
        return today - last >= timedelta(project.settings.review_days)

    wanting = [item for item in carry.items if item.live and wants_a_look(item)]
    others = [item for item in wanting if item.status == "open" and not item.due]
    others.sort(key=lambda item: looked_at.get(item.id) or item.created or today)
    return [
        *(ReviewItem(project, "due", item) for item in wanting if item.due),
        *(ReviewItem(project, "oldest", item) for item in others[:OLDEST_PER_PASS]),
        *(
            ReviewItem(project, "backlog", i)
            for i in wanting
            if i.status == "backlog" and not i.due
        ),
    ]
