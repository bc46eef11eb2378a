"""Whether the commit that is being made would drop a carry item."""

import os
from functools import partial
from pathlib import Path

from cockpit.base.folders import is_inside
from cockpit.carry.document import FORMAT_MARK, CarryText
from cockpit.carry.entry import ItemEntry
from cockpit.carry.item import Problem, vanished
from cockpit.carry.line import unescape
from cockpit.carry.note import CarryNote
from cockpit.carry.revisions import losses
from cockpit.carry.state import CarryState
from cockpit.carry.store import NOTE_FILE
from cockpit.prose.similar import SimilarTexts
from cockpit.repo.checkout import find_checkout
from cockpit.repo.git import Git
from cockpit.repo.project import all_projects, find_project


def check_staged(folder: Path) -> list[Problem]:
    """Check every note in the repository around `folder`, and the project's own, wherever it is."""
    folders = [folder.resolve()]
    # Inside a git hook the environment names one repository's index, so no other can be asked.
    if "GIT_INDEX_FILE" not in os.environ:
        folders.append(find_project(folder).notes.resolve())
    roots = {checkout.root for each in folders if (checkout := find_checkout(each))}
    return [problem for root in sorted(roots) for problem in _check_repository(root)]


def _check_repository(root: Path) -> list[Problem]:
    git = Git(root)
    pattern = f":(glob)**/{NOTE_FILE}"
    listed = git.run("diff", "--cached", "--name-only", "--no-renames", "-z", "--", pattern)
    committed: dict[str, ItemEntry] = {}
    staged: dict[str, ItemEntry] = {}
    for name in filter(None, listed.split("\0")):
        old, new = (_blob(git, f"{revision}:{name}") for revision in ("HEAD", ":0"))
        if not (FORMAT_MARK.search(old + new) or " ^c-" in old + new):
            continue  # someone else's file of the same name
        before = _owed(root, name, old)
        committed |= before
        staged |= CarryText(new, name, partial(_blocks, before)).entries
    lost = losses(committed, staged)
    return [_problem(entry, staged) for entry in _unexplained(lost, committed, staged, root)]


def _blocks(entries: dict[str, ItemEntry]) -> dict[str, str]:
    return {key: entry.block for key, entry in entries.items()}


def _owed(root: Path, name: str, committed_text: str) -> dict[str, ItemEntry]:
    """What the last commit and the ledger hold, less what the ledger saw being closed."""
    has_conflict = "\n<<<<<<<" in committed_text  # the commit that mends it must get through
    entries = {} if has_conflict else CarryText(committed_text, name).entries
    if not is_inside(root / name, root):
        return entries
    state = CarryState(root / name)
    closed = {key for key, record in state.ledger.latest.items() if not record.entry.live}
    entries |= {entry.id: entry for entry in state.absent()}
    return {key: entry for key, entry in entries.items() if key not in closed}


def _unexplained(
    lost: list[ItemEntry], committed: dict[str, ItemEntry], staged: dict[str, ItemEntry], root: Path
) -> list[ItemEntry]:
    """Less the lines that were reworded before they had an id, and items whose notes moved away."""
    if not lost:
        return []
    new = SimilarTexts(entry.line.text for key, entry in staged.items() if key not in committed)
    elsewhere = (each for each in all_projects() if not is_inside(each.notes, root))
    moved = {item.id for each in elsewhere for item in CarryNote(each).read().items}
    return [
        entry
        for entry in lost
        if entry.id not in moved and (entry.adopted or not new.matches(entry.line.text, 0.5))
    ]


def _problem(entry: ItemEntry, staged: dict[str, ItemEntry]) -> Problem:
    text = unescape(entry.line.text)
    if entry.id not in staged:
        way_out = "Put its line back (`cockpit carry restore`, in its project) and stage the note."
        return vanished(entry.id, text, way_out)
    message = f"{entry.id} ({text}) is marked dropped with no reason. Add [reason:: why] to it."
    return Problem("no-reason", entry.id, None, message)


def _blob(git: Git, name: str) -> str:
    return (git.ask("cat-file", "blob", name) or "").removeprefix("\ufeff").replace("\r\n", "\n")
