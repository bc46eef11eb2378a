"""A repository's default branches, and whether another branch's work has been merged into one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import read_bytes
from cockpit.repo.checkout import Checkout
from cockpit.repo.git import Git

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_COMMITS_COMPARED = 100


def default_branches(checkout: Checkout) -> list[str]:
    return list(dict.fromkeys(filter(None, [checkout.default_branch, *_USUAL_DEFAULTS])))


def is_default_branch(checkout: Checkout, branch: str | None) -> bool:
    """A detached HEAD counts as one: work of every kind passes through it."""
    return branch is None or branch in default_branches(checkout)


def branch_tips(checkout: Checkout) -> dict[str, str]:
    """The commit of each local branch and each of `origin`, by names such as `origin/main`."""
    refs = ("--format=%(objectname) %(refname:lstrip=2)", "refs/heads", "refs/remotes/origin")
    lines = (Git(checkout.root).ask("for-each-ref", *refs) or "").splitlines()
    return {name: commit for commit, _, name in (line.partition(" ") for line in lines)}


def worked_tip(checkout: Checkout, branch: str) -> str | None:
    """The branch's last commit by its reflog, if one was ever made on it."""
    moves = list(_reflog(checkout, f"refs/heads/{branch}"))
    return moves[-1][1] if any(why.startswith("commit") for *_, why in moves) else None


def last_tip(checkout: Checkout, branch: str) -> str | None:
    """Like `worked_tip` for a deleted branch, from the reflog of a worktree that left it."""
    for worktree in checkout.worktrees:
        tip, worked, committed = None, False, False
        for old, _, why in _reflog(worktree, "HEAD"):
            if why.startswith(f"checkout: moving from {branch} to "):
                tip, worked = old, worked or committed
            committed = why.startswith("commit") or (committed and not why.startswith("checkout"))
        if worked:
            return tip
    return None


class MergeCheck:
    """Whether work reached the branch `target` after the time `since`."""

    def __init__(self, checkout: Checkout, target: str, since: float) -> None:
        self._git, self._target = Git(checkout.root), target
        self._since = f"{int(since) - 1} +0000"  # git's times are in whole seconds

    def took(self, tip: str, *, has_own_commits: bool) -> bool:
        """By a merge, a squash or a rebase. A branch with no commits is in `target` all along."""
        if not self._holds(self._target, tip, has_own_commits=has_own_commits):
            return False
        before = self._git.ask("rev-parse", "--verify", "-q", f"{self._target}@{{{self._since}}}")
        return not (before and self._holds(before, tip, has_own_commits=True))

    def names(self, branch: str) -> bool:
        """Whether a merge commit's subject gives the branch as its source, as git and forges do."""
        search = ("--merges", "--first-parent", f"--since={self._since}", "--format=%s")
        subjects = (self._git.ask("log", *search, self._target, "--") or "").splitlines()
        source = (
            rf"(?:branch '(?:origin/)?|from [^/\s]+/|^Merged in ){re.escape(branch)}(?:['\s]|$)"
        )
        return any(re.search(source, each.partition(" into ")[0]) for each in subjects)

    def has(self, tip: str) -> bool:
        return self._git.ask("merge-base", tip, self._target) == tip

    def _holds(self, commit: str, tip: str, *, has_own_commits: bool) -> bool:
        base = self._git.ask("merge-base", tip, commit)
        if not base or base in (tip, commit):
            return base == tip and has_own_commits
        # Only commits that touch the branch's first file can be its squash.
        changed = self._git.ask("diff", "--name-only", "--no-renames", "-z", base, tip) or ""
        first = f":(literal){changed.partition(chr(0))[0]}"
        search = (f"-{_COMMITS_COMPARED}", "--no-merges", f"{base}..{commit}", "--", first)
        if not changed or not (candidates := self._git.ask("rev-list", *search)):
            return False
        whole = self._patch_ids(self._git.ask("diff", "-U0", base, tip))
        each = self._git.ask("show", "-U0", "--format=commit %H", *candidates.split())
        if whole & self._patch_ids(each):
            return True
        picked = self._git.ask("cherry", commit, tip, base)
        return bool(picked) and "+" not in (picked or "")

    def _patch_ids(self, patches: str | None) -> set[str]:
        lines = self._git.ask("patch-id", "--stable", stdin=f"{patches or ''}\n") or ""
        return {line.split()[0] for line in lines.splitlines()}


def _reflog(checkout: Checkout, ref: str) -> Iterator[tuple[str, str, str]]:
    """Each move, oldest first: the commit before, the commit after, and why."""
    if checkout.has_reftable:
        log = Git(checkout.root).ask("log", "--walk-reflogs", "--format=%H %gs", ref, "--") or ""
        before = ""
        for after, _, why in (line.partition(" ") for line in reversed(log.splitlines())):
            yield before, after, why
            before = after
        return
    folder = checkout.git_dir if ref == "HEAD" else checkout.common_dir
    for line in _text_of(folder / "logs" / ref).splitlines():
        commits, _, why = line.partition("\t")
        if found := re.match(r"([0-9a-f]{40,64}) ([0-9a-f]{40,64}) ", commits):
            yield found[1], found[2], why


def _text_of(path: Path) -> str:
    with suppress(Refused, OSError):
        return (read_bytes(path) or b"").decode(errors="replace")
    return ""
