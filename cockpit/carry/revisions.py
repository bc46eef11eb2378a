"""Guards on a write of the whole note: it is based on the present one, and it loses nothing."""

import re
from contextlib import suppress

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.files import read_text, write_bytes
from cockpit.base.text import one_line, plural
from cockpit.carry.document import CarryText
from cockpit.carry.entry import ItemEntry
from cockpit.repo.project import Project

_KEPT = 20
_SHOWN = 40


def remember(project: Project, document: CarryText) -> None:
    """Cache a revision that someone was told of, to show them later what has changed since."""
    with suppress(OSError):
        path = stores.CARRY_REVISIONS.path(project.id, document.revision)
        write_bytes(path, document.text.encode(), durable=False)
        oldest_first = sorted(path.parent.glob("[!.]*"), key=lambda each: each.stat().st_mtime)
        for old in oldest_first[:-_KEPT]:
            old.unlink()


def refuse_stale(project: Project, current: CarryText, base: str, proposed: CarryText) -> None:
    if base == current.revision:
        return
    earlier = None
    if re.fullmatch(r"[0-9a-f]{12}", base):
        with suppress(OSError, Refused):
            earlier = read_text(stores.CARRY_REVISIONS.path(project.id, base))
    old, new = (earlier or proposed.text).split("\n"), current.text.split("\n")
    changes = [*_only_in(old, new, "- "), *_only_in(new, old, "+ ")]
    remember(project, current)
    raise Refused(
        f"The note is at revision {current.revision}, not {base}. "
        f"{'Changed since' if earlier else 'It differs from your file in'}:\n"
        f"{_listed(changes or ['the order of its lines'])}\n"
        f"Take that into your file, then write it with --base {current.revision}."
    )


def refuse_losses(current: CarryText, proposed: CarryText) -> None:
    if lost := losses(current.entries, proposed.entries):
        lines = [f"{entry.id}  {one_line(entry.line.text)}" for entry in lost]
        raise Refused(
            f"The new note would lose {plural(len(lost), 'item')}:\n{_listed(lines)}\n"
            "Keep each line, tick it, or mark it [-] with a [reason:: why]."
        )


def losses(before: dict[str, ItemEntry], after: dict[str, ItemEntry]) -> list[ItemEntry]:
    """The items that were still to be done, and are now gone or newly dropped with no reason."""

    def is_lost(old: ItemEntry, new: ItemEntry | None) -> bool:
        if new is None:
            return old.live
        if new.block == old.block or not new.live:
            return False
        return new.line.box == "-" and old.line.box != "-"

    return [entry for entry in before.values() if is_lost(entry, after.get(entry.id))]


def _only_in(lines: list[str], others: list[str], sign: str) -> list[str]:
    shared = set(others)
    return [sign + line for line in lines if line not in shared]


def _listed(lines: list[str]) -> str:
    more = [f"… and {len(lines) - _SHOWN:,} more"] if len(lines) > _SHOWN else []
    return "\n".join(f"  {line}" for line in lines[:_SHOWN] + more)
