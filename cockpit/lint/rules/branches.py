"""Branches that the page sends its reader to, and that no ref has."""

import re
from collections.abc import Iterator

from cockpit.base.findings import Finding
from cockpit.lint.claims.branch_names import NAME, branches_named
from cockpit.lint.claims.intent import is_called, is_called_absent
from cockpit.lint.claims.intent_words import LOCAL, NEW
from cockpit.lint.claims.mentions import Mention, Passage, find_all, holding, limited
from cockpit.lint.claims.other_repos import is_elsewhere
from cockpit.lint.git_facts import GitFacts
from cockpit.prose.word_list import WordList, nearest

_MADE = rf"(?:checkout -[bB]|switch -[cC]|worktree add .{{0,80}}?-b|git branch) {NAME}"
_NO_BRANCH = (
    r"(?i)^(?:[0-9a-f]{7,40}|v?[\d.]+|(?:\w+[_/])?HEAD|origin|none|n/a|tbd|unknown|detached)$"
    r"|^(?!origin/)\w++/(?:main|master)$"  # on a remote that this clone lacks
    r"|(?:^|/)(?:x+|n+|foo|(?:feature-)?name|your\S*|my-\S*|branch\S*|slug)$|x\.y|^(?-i:[A-Z_]++)$"
)
_FINISHED = WordList("""
    merged, landed, shipped, squash*, closed, abandoned, resolved, released, stale, was, were,
    rebased, deleted, backup, open a, start a, cut a, gemergt, gemerged, mergead*, fusion*,
    mesclad*, смерж*, влит*, слит*, 已合, 已完成, マージ済, 병합, 머지
""")
_NOT_SHARED_YET = NEW | LOCAL | WordList("anlegen, erstellen, 新建, 创建, 作成, 생성, 만들")
_STILL_OPEN = r"(?i)(?:not|n't|to be|once|until|after)(?: yet| been| it's| is)* merged"


def check_branches(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    named = limited(mention for passage in passages for mention in branches_named(passage))
    missing = [mention for mention in named if not _exists(mention.token, evidence)]
    if not missing or not evidence.sees_all_branches:
        return
    # A branch that the page itself creates is no fault, and one finding for a name is enough.
    settled = {mention.token for mention in find_all(holding(passages, "git "), _MADE)}
    for mention in missing:
        name = mention.token
        if name in settled or _is_past_or_planned(mention) or is_elsewhere(mention, evidence):
            continue
        settled.add(name)
        message = f"there is no branch {name}, here or on a remote"
        fix = "Name the branch that holds the work now."
        if merge := evidence.merges.get(name.removeprefix("origin/")):
            message += f"; {merge[:7]} merged it"
        elif near := nearest(name, evidence.branches, likeness=0.75):
            fix = f"Did you mean {near}?"
        yield Finding("missing-branch", "error", mention.line, name, message, fix)


def branch_near(mention: Mention, evidence: GitFacts) -> str | None:
    """The existing branch that a sentence names closest to a mention, or else the page's own."""
    names = [*re.findall(NAME, mention.before)[::-1], *re.findall(NAME, mention.after)[:4]]
    words = (part for name in names for part in (name, name.lower().removesuffix("-head")))
    return next((word for word in words if word in evidence.branches), evidence.stated_branch)


def _exists(name: str, evidence: GitFacts) -> bool:
    """Or is something else: a tag, a commit, a file, the repository or a placeholder."""
    if name.startswith("origin/") and not evidence.remote_tips:
        return True
    checkout = evidence.facts.project.checkout
    return (
        name in evidence.branches
        or name.removeprefix("origin/") in evidence.branches
        or (checkout is not None and name == checkout.branch)
        or name.rpartition("/")[2].lower() in evidence.own_names  # "pushed to acme/shop"
        or f"refs/tags/{name}" in evidence.refs
        or bool(re.search(_NO_BRANCH, name) or evidence.tree.ending_with(name))
        or any(each.endswith(f"/{name}") for each in evidence.branches)
    )


def _is_past_or_planned(mention: Mention) -> bool:
    """By what is said of the branch, as opposed to the work to do on it: "… and add the tests"."""
    after = re.split(r" (?:and|to|then) |: |&&|, where |，|, rebased", mention.after)[0]
    after = re.sub(r"(?<=\w )(?:was|were)\b", "", after)  # "(the tests were green)"
    clause = re.sub(_STILL_OPEN, "", f"{mention.before[-80:]} … {after[:80]}")
    return (
        _FINISHED.is_in(clause) or is_called_absent(mention) or is_called(_NOT_SHARED_YET, mention)
    )
