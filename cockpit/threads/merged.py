"""Which open threads have had their branch merged since they were last written."""

import shlex
from collections.abc import Iterable

from msgspec import Struct

from cockpit.base import records, stores
from cockpit.base.files import fingerprint
from cockpit.repo import branches
from cockpit.repo.checkout import Checkout
from cockpit.repo.project import Project
from cockpit.threads.model import Thread


class _Cache(Struct):
    """By thread: a hash of all that the answer rests on, and the answer."""

    answers: dict[str, tuple[str, str]] = {}


def merged_threads(project: Project, threads: Iterable[Thread]) -> dict[str, str]:
    """The branch that each merged thread went into, by the thread's id.

    A handoff that was written after the merge speaks of work that is left, so it does not count.
    """
    if not (checkout := project.checkout):
        return {}
    defaults = branches.default_branches(checkout)
    asked = [each for each in threads if not each.ended and each.work_branch not in ("", *defaults)]
    if not asked:
        return {}
    tips, path = branches.branch_tips(checkout), stores.MERGED_THREADS.path(project.id)
    targets = [name for each in defaults for name in (each, f"origin/{each}") if name in tips]
    cached = (records.load_cached(path, _Cache) or _Cache()).answers
    answers = {}
    for thread in asked:
        branch = thread.work_branch
        commits = [tips.get(name) for name in (branch, f"origin/{branch}", *targets)]
        key = fingerprint(repr([branch, thread.tip, _since(thread), commits]))
        known, into = cached.get(thread.id, ("", ""))
        answers[thread.id] = key, into if known == key else _into(checkout, thread, tips, targets)
    if cached | answers != cached:
        records.save_cached(path, _Cache(cached | answers))
    return {thread_id: into for thread_id, (_, into) in answers.items() if into}


def merged_notice(name: str, into: str) -> str:
    closing = f"cockpit thread done {shlex.quote(name)}"
    return f"Thread {name} was merged into {into}. Close it: `{closing}`"


def _since(thread: Thread) -> float:
    return max(thread.written, thread.chosen, thread.began)


def _into(checkout: Checkout, thread: Thread, tips: dict[str, str], targets: list[str]) -> str:
    branch = thread.work_branch
    if tip := tips.get(branch):
        has_own_commits = branches.worked_tip(checkout, branch) is not None
    else:
        tip = branches.last_tip(checkout, branch) or tips.get(f"origin/{branch}") or thread.tip
        has_own_commits = True
    for target in {tips[name]: name for name in reversed(targets)}.values():
        check = branches.MergeCheck(checkout, target, _since(thread))
        if tip and check.took(tip, has_own_commits=has_own_commits):
            return target.removeprefix("origin/")
        if check.names(branch) and (branch not in tips or check.has(tips[branch])):
            return target.removeprefix("origin/")
    return ""
