"""What git can tell of a change to a file: whether someone made it, or git put the file back."""

from pathlib import Path

from cockpit.repo.checkout import find_checkout
from cockpit.repo.git import Git


def is_as_committed(path: Path) -> bool:
    """Whether git tracks the file and it has no unstaged change."""
    if not find_checkout(path.parent):
        return False
    # Each line begins with H if the file is tracked, and with C if it was changed.
    listed = Git(path.parent).ask("ls-files", "-tcm", "--", f":(literal){path.name}") or ""
    return {line[0] for line in listed.splitlines()} == {"H"}


def committed_change_at(path: Path, text: str, *, added: bool) -> float | None:
    """When a commit of this branch added `text` to the file, or took it out, for good."""
    if not (checkout := find_checkout(path.parent)) or not text or "\0" in text:
        return None
    git, name = Git(checkout.root), path.relative_to(checkout.root).as_posix()
    if (text in (git.ask("show", f"HEAD:{name}") or "")) != added:
        return None
    at = git.ask("log", "-1", "--format=%ct", f"-S{text}", "--", f":(literal){name}")
    return float(at) if at else None


def committed_lines(path: Path) -> set[str]:
    """Every line that the file has held in a commit of the current branch."""
    if not (checkout := find_checkout(path.parent)):
        return set()
    patches = Git(checkout.root).ask("log", "-p", "-U0", "--format=", "--", f":(literal){path}")
    return {line[1:].rstrip("\r") for line in (patches or "").split("\n") if line[:1] == "+"}


def first_committed_at(path: Path) -> float | None:
    search = ("-1", "--diff-filter=A", "--format=%ct", "--", f":(literal){path.name}")
    return float(at) if (at := Git(path.parent).ask("log", *search)) else None
