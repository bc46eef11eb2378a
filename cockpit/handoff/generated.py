"""The parts of a handoff that would rot if people wrote them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.redact import scrub
from cockpit.base.text import listed, one_line, plural
from cockpit.carry.item import Item
from cockpit.carry.state import Carry
from cockpit.decisions.lines import Decision
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.store import other_changes
from cockpit.repo.state import Change, Worktree

NEWEST_ITEMS = 10
_LISTED = 12
_ITEMS_LISTED = 40


def block_lines(facts: Facts, name: str, *, stored: bool = False) -> list[str] | None:
    """What belongs in a block, or None for a name that a later release may know.

    A `stored` block outlives its moment and may be public, so it is dated and names no folders.
    """
    return _BLOCKS[name](facts, stored) if name in _BLOCKS else None


def safe_line(text: str, limit: int | None = None) -> str:
    return one_line(scrub(text), limit)


def item_line(item: Item) -> str:
    marks: list[str] = [item.priority] if item.priority != "normal" else []
    marks += [f"{'due since' if item.due else 'after'} {item.after}"] if item.after else []
    marked = f" ({', '.join(marks)})" if marks else ""
    return f"- {item.id}{marked} {safe_line(item.text)}"


def carry_counts(carry: Carry) -> str:
    high = sum(item.priority == "high" for item in carry.open)
    others = {"high": high, "due": len(carry.due), "in the backlog": len(carry.backlog)}
    counts = [f"{count:,} {word}" for word, count in others.items() if count]
    return ", ".join([f"{len(carry.open):,} open", *counts])


def pressing_items(carry: Carry) -> list[Item]:
    """The newest open items, then the others that are high or due."""
    items = carry.newest
    newest, others = items[:NEWEST_ITEMS], items[NEWEST_ITEMS:]
    return [*newest, *(item for item in others if item.priority == "high" or item.due)]


def decision_line(decision: Decision) -> str:
    date = f"{decision.date} " if decision.date else ""
    remark = f"({decision.remark}) " if decision.remark else ""
    why = f" — {decision.why}" if decision.why else ""
    return safe_line(f"- {date}{remark}{decision.statement}{why}")


def changes_line(changes: Sequence[Change]) -> str:
    names = [
        f"`{change.path}`" + ("" if change.kind == "modified" else f" ({change.kind})")
        for change in changes
    ]
    return scrub(listed(names, _LISTED)) or "none"


def _header(facts: Facts, stored: bool) -> list[str]:
    parts = []
    if at := facts.written_at:
        age = "" if stored else f" ({clock.age(at)} ago)"
        parts.append(f"Updated: {clock.stamp(at)}{age}")
    if (repo := facts.repo) and not repo.problem:
        where = repo.branch if stored and repo.branch else repo.where
        parts.append(f"Branch: {where}")
        if repo.head:
            parts.append(f"Last commit: {repo.head.sha} {one_line(repo.head.subject, 100)}")
    note = ["", "_Git as it stood when this block was generated._"] if stored and repo else []
    return [*(f"- {part}" for part in parts), *note]


def _decisions(facts: Facts, stored: bool) -> list[str]:
    since = clock.local(facts.written_at or 0).date()
    new = [each for each in facts.decisions if each.date and each.date >= since]
    lines = [
        f"{decision_line(each)} (new: {Path(each.path).name} line {each.line})"
        for each in new[:_ITEMS_LISTED]
    ]
    if not stored:
        earlier = [each for each in facts.decisions if not each.date or each.date < since]
        lines += map(decision_line, earlier[:_LISTED])
    if left := len(facts.decisions) - len(lines):
        lines.append(f"- {plural(left, 'earlier decision')}: `cockpit decisions`")
    fresh = [adr for adr in facts.adrs if adr.date and adr.date >= since]
    lines += [f"- ADR {adr.number}: {safe_line(adr.title)} (new)" for adr in fresh[-_LISTED:]]
    if older := [str(adr.number) for adr in facts.adrs if adr not in fresh]:
        earliest = "… " if len(older) > _LISTED else ""
        lines.append(f"- ADRs: {earliest}{', '.join(older[-_LISTED:])}")
    return lines


def _repo(facts: Facts, stored: bool) -> list[str]:
    if not (repo := facts.repo):
        return []
    if repo.problem:
        return [] if stored else [f"- {repo.problem}"]
    # The page is about to be committed, and must be true afterwards.
    changes = other_changes(facts.project, facts.page, repo) if stored else repo.uncommitted
    commits = [f"  - {commit.sha} {one_line(commit.subject, 100)}" for commit in repo.commits]
    return [
        *_worktrees(repo.worktrees, stored),
        f"- Uncommitted{' at the time' if stored else ''}: {changes_line(changes)}",
        *(["- Last commits:", *commits] if commits else ["- No commits yet"]),
    ]


def _worktrees(trees: Sequence[Worktree], stored: bool) -> list[str]:
    if len(trees) < 2:
        return []
    lines = [f"- Worktrees ({len(trees)}):"]
    for tree in trees[:_LISTED]:
        place = safe_line(tree.path.name if stored else tilde(tree.path))
        mark = " (this one)" if tree.current and not stored else ""
        lines.append(f"  - {place} on {tree.branch or 'a detached HEAD'}{mark}")
    return lines


def _carry(facts: Facts, stored: bool) -> list[str]:
    if isinstance(carry := facts.carry, Refused):
        if stored:
            raise carry
        return [f"- {safe_line(str(carry))}"]
    items = carry.newest if len(carry.open) <= _ITEMS_LISTED else pressing_items(carry)
    if not (items := items[:_ITEMS_LISTED]):
        return []
    rest = "; all of them: `cockpit carry list`" if len(items) < len(carry.open) else ""
    return [f"{carry_counts(carry)}{rest}", "", *map(item_line, items)]


def _snapshot(facts: Facts, stored: bool) -> list[str]:
    if not (snapshot := facts.snapshot):
        return []
    thread = f"Thread {snapshot.thread}: " if snapshot.thread else ""
    return [f"{thread}{snapshot.source}", *snapshot.lines()]


_BLOCKS: dict[str, Callable[[Facts, bool], list[str]]] = {
    "header": _header,
    "decisions": _decisions,
    "repo": _repo,
    "carry": _carry,
    "snapshot": _snapshot,
}
