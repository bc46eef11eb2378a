"""Branches that the page sends its reader to, and that no ref has."""

import re
from collections.abc import Iterator

from cockpit.base.findings import Finding, Severity
from cockpit.lint.claims.branch_names import NAME, branches_named, stands_out
from cockpit.lint.claims.intent import is_called_gone, is_claimed
from cockpit.lint.claims.mentions import Mention, Passage, find_all, holding, limited
from cockpit.lint.claims.other_repos import is_elsewhere
from cockpit.lint.git_facts import GitFacts
from cockpit.prose.word_list import WordList, nearest

_MADE = rf"(?:checkout -[bB]|switch -[cC]|worktree add .{{0,80}}?-b|git branch) {NAME}"
_NO_BRANCH = (
    r"(?i)^(?:[0-9a-f]{7,64}|v?[\d.]+|(?:\w+[_/])?HEAD|origin|none|n/a|tbd|unknown|detached)$"
    r"|^(?!origin/)\w++/(?:main|master)$"  # on a remote that this clone lacks
    r"|(?:^|/)(?:x+|n+|foo|(?:feature-)?name|your\S*|my-\S*|branch\S*|slug)$|x\.y|^(?-i:[A-Z_]++)$"
)
_FINISHED = WordList("""
    merged, landed, shipped, squash*, closed, abandoned, deleted, resolved, backup, open a,
    gemergt, mergead*, fusion*, смерж*, 已合, マージ済, 병합, 머지
""")
_STILL_OPEN = r"(?i)\(?(?:not|n't|to be|once|until|after)(?: yet| been| it's| is)* merged(?: yet)?"


def check_branches(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    noted = {name.token for name in evidence.record.names if name.kind == "branch" and name.target}
    # The record knows a branch however the page words it.
    for mention in _mentions_of({it for it in noted if not _exists(it, evidence)}, passages):
        name = evidence.noted("branch", mention)
        if name and name.target and not _is_finished(mention) and not is_called_gone(mention):
            yield _gone(mention, f"it was at {name.target[:7]} when this was written", evidence)
    named = limited(mention for passage in passages for mention in branches_named(passage))
    missing = [mention for mention in named if not _exists(mention.token, evidence)]
    if not missing or not evidence.sees_all_branches:
        return
    # A branch that the page itself creates is no fault, and one finding for a name is enough.
    settled = {mention.token for mention in find_all(holding(passages, "git "), _MADE)}
    for mention in missing:
        token, is_open = mention.token, re.search(_STILL_OPEN, mention.sentence)
        if token in settled or _is_finished(mention) or is_elsewhere(mention, evidence):
            continue
        if is_open or is_claimed(mention, is_a_file=False):
            settled.add(token)
            yield _missing(mention, evidence, was_noted=token in noted)


def resolved_branches(passages: list[Passage], evidence: GitFacts) -> Iterator[tuple[Mention, str]]:
    """Each mention of a branch that exists, with its tip."""
    named = {each.token for passage in passages for each in branches_named(passage)}
    # A thread may be named after its branch, and outlives it.
    titles = {thread.line for thread in evidence.facts.page.threads}
    for mention in _mentions_of(set(evidence.branches), passages):
        if mention.line in titles:
            continue
        if mention.token in named or (stands_out(mention) and not mention.token.isalpha()):
            yield mention, evidence.branches[mention.token]


def branch_near(mention: Mention, evidence: GitFacts) -> str | None:
    """The existing branch that a sentence names closest to a mention, or else the page's own."""
    names = [*re.findall(NAME, mention.before)[::-1], *re.findall(NAME, mention.after)[:4]]
    words = (part for name in names for part in (name, name.lower().removesuffix("-head")))
    return next((word for word in words if word in evidence.branches), evidence.stated_branch)


def _mentions_of(names: set[str], passages: list[Passage]) -> list[Mention]:
    words = (word for passage in passages if names for word in passage.find(NAME))
    return limited(word for word in words if word.token in names)


def _missing(mention: Mention, evidence: GitFacts, *, was_noted: bool) -> Finding:
    name = mention.token.removeprefix("origin/")
    if was_noted or name in evidence.branches_left or _was_merged_since(name, mention, evidence):
        return _gone(mention, "this repository had it", evidence)
    near = nearest(name, evidence.branches, likeness=0.75)
    fix = f"Did you mean {near}?" if near else "Push or fetch it, or correct the name."
    return _finding(mention, "warning", f"git has no branch {mention.token}, local or remote", fix)


def _was_merged_since(name: str, mention: Mention, evidence: GitFacts) -> bool:
    """A line that is newer than the merge may mean a branch that lives on in its writer's clone."""
    if not (merge := evidence.merges.get(name)):
        return False
    return not evidence.is_committed(mention.line) or merge not in evidence.ancestors(
        evidence.written_on(mention.line) or ""
    )


def _gone(mention: Mention, proof: str, evidence: GitFacts) -> Finding:
    if merge := evidence.merges.get(mention.token.removeprefix("origin/")):
        proof = f"{merge[:7]} merged it"
    message = f"the branch {mention.token} is gone; {proof}"
    return _finding(mention, "error", message, "Name the branch that holds the work now.")


def _finding(mention: Mention, severity: Severity, message: str, fix: str) -> Finding:
    return Finding("missing-branch", severity, mention.line, mention.token, message, fix)


def _exists(name: str, evidence: GitFacts) -> bool:
    """Or is something else: a tag, a commit, a file, the repository or a placeholder."""
    if name.startswith("origin/") and not evidence.remote_tips:
        return True
    return (
        name in evidence.branches
        or name.removeprefix("origin/") in evidence.branches
        or name == evidence.branch
        or name.rpartition("/")[2].lower() in evidence.own_names  # "pushed to acme/shop"
        or f"refs/tags/{name}" in evidence.refs
        or bool(re.search(_NO_BRANCH, name) or evidence.tree.ending_with(name))
        or any(each.endswith(f"/{name}") for each in evidence.branches)
    )


def _is_finished(mention: Mention) -> bool:
    """By what is said of the branch, as opposed to the work to do on it: "… and close the PR"."""
    after = re.split(r" (?:and|to|then) |: |&&", mention.after)[0]
    lead = mention.passage.leads[-1:] if not re.search(r"\w", mention.before) else []
    return _FINISHED.is_in(*lead, re.sub(_STILL_OPEN, "", f"{mention.before[-80:]} {after[:80]}"))
