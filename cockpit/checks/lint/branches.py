"""Branches that the page sends its reader to, and that no ref has."""

import re
from collections.abc import Iterator

from cockpit.base.findings import Finding
from cockpit.checks.lint.elsewhere import is_elsewhere
from cockpit.checks.lint.evidence import Evidence
from cockpit.checks.lint.passages import Mention, Passage, find_all, limited
from cockpit.checks.lint.wording import (
    ABSENT,
    FINISHED,
    GONE,
    TO_BE_MADE,
    UNSHARED,
    Wording,
    nearest,
)

_NAME = r"([A-Za-z0-9](?:[./+-]?+[A-Za-z0-9_]){0,120}+)(?![/<{$…-]|\*(?!\*)|\.\.)"
_WORD = (
    r"(?:(?<![a-z/_-])(?:branche?|ram[ao]|zweig|gałąź|ветк[аеуи])(?![a-z-])|分支|ブランチ|브랜치)"
)
_GAP = r"""(?: is| name| actual| atual|[^\x00-\x7f]{1,3})?+[\s*`'":：=|]{0,10}+"""
_CALLED_BRANCH = re.compile(rf"(?i){_WORD}{_GAP}{_NAME}")
_BEFORE_THE_WORD = re.compile(rf"(?i)(?<![a-z0-9_./+-]){_NAME}(?=[`*\s]{{0,4}}+{_WORD})")
_HEADED_BRANCH = re.compile(rf"(?i){_WORD}[ .:]*+$")
_OPENS_WITH_NAME = re.compile(rf"\A(?:[-*] )?`{_NAME}`")
_GIT_TAKES_A_BRANCH = r"\bgit (?:switch|checkout|merge|rebase|(?:pull|push|fetch)(?: -u)?+ origin) "
_USED_AS_BRANCH = re.compile(rf"(?:{_GIT_TAKES_A_BRANCH}|(?<![\w./-])(?=origin/)){_NAME}")
_WORKED_ON = re.compile(rf"(?i)\b(?:continue|resume|stay|work|working|currently) on `{_NAME}`")
_SENT_TO = re.compile(
    r"(?i)\b(?:(?:continue|resume|stay|work|working|currently|is|are|lives) on|switch to|check out)"
    rf" `?(?=(?:feat|feature|fix|bugfix|hotfix|chore|refactor|wip)/){_NAME}"
    r"(?! (?!and|then|until|for|first|to|with|where)\w)"
)
_MADE = re.compile(rf"(?:checkout -[bB]|switch -[cC]|worktree add .{{0,80}}?-b|git branch) {_NAME}")
_PLACEHOLDER = re.compile(
    r"(?i)(?:^|/)(?:x+|n+|foo|(?:feature-)?name|your\S*|my-\S*|branch\S*|slug)$|x\.y"
)
_USUAL_NAME = re.compile(r"main|master|trunk|dev|develop|staging|release|.*[\d-].*")
_LEADS_TO_BRANCH = re.compile(rf"(?i)(?:\b(?:on|to|use|out) (?:the )?|{_WORD}{_GAP})[`*]{{0,3}}+$")
_ANY_NAME = re.compile(_NAME)
_STARTED = Wording("new branch, neuen branch, open a, start a, cut a, make a")
_NOT_A_CLAIM = FINISHED | GONE | ABSENT | TO_BE_MADE | UNSHARED | _STARTED
_STILL_OPEN = re.compile(r"(?i)(?:not|n't|to be|once|until|after)(?: yet| been| it's| is)* merged")


def check_branches(passages: list[Passage], evidence: Evidence) -> Iterator[Finding]:
    named = limited(mention for passage in passages for mention in _mentions(passage))
    missing = [mention for mention in named if not _exists(mention.token, evidence)]
    if not missing or not evidence.sees_all_branches:
        return
    made = {mention.token for mention in find_all(passages, _MADE)}
    for mention in missing:
        name = mention.token
        excused = _NOT_A_CLAIM.is_in(_clause(mention))
        if name in made or excused or is_elsewhere(mention, evidence):
            continue
        near = nearest(name, evidence.branches, likeness=0.75)
        yield Finding(
            "missing-branch",
            "error",
            mention.line,
            name,
            f"there is no branch {name}, here or on a remote",
            f"Did you mean {near}?" if near else "Name the branch that holds the work now.",
        )


def branch_near(mention: Mention, evidence: Evidence) -> str | None:
    """The existing branch that a sentence names closest to a mention."""
    names = [*_ANY_NAME.findall(mention.before)[::-1], *_ANY_NAME.findall(mention.after)[:4]]
    words = (part for name in names for part in (name, name.lower().removesuffix("-head")))
    return next((word for word in words if word in evidence.branches), None)


def _mentions(passage: Passage) -> Iterator[Mention]:
    for mention in (*passage.find(_CALLED_BRANCH), *passage.find(_BEFORE_THE_WORD)):
        if "/" in mention.token or _is_set_apart(mention):
            yield mention
    if _HEADED_BRANCH.search(passage.lead):
        yield from passage.find(_OPENS_WITH_NAME)
    for mention in passage.find(_USED_AS_BRANCH):
        if mention.in_code or "/" in mention.token:
            yield mention
    yield from (mention for mention in passage.find(_WORKED_ON) if "/" in mention.token)
    yield from passage.find(_SENT_TO)


def _is_set_apart(mention: Mention) -> bool:
    """Whether a name with no slash is git's, unlike "branch protection" or "the `else` branch"."""
    before = mention.before[-20:]
    is_quoted = mention.passage.code_span_at(mention.start) == (mention.start, mention.end)
    is_field = re.search(r"[:：][*\s]*+$", before) and not mention.after.strip(" *.")
    is_coined = re.search(r"[\d_-]", mention.token) and before.lower().endswith("on branch ")
    is_gits = _USUAL_NAME.fullmatch(mention.token) or _LEADS_TO_BRANCH.search(before)
    return bool((is_quoted and is_gits) or is_field or is_coined)


def _exists(name: str, evidence: Evidence) -> bool:
    """Or is something else: a tag, a commit, a file, a remote or a placeholder."""
    if name.startswith("origin/") and not evidence.remote_tips:
        return True
    checkout = evidence.facts.project.checkout
    return (
        name in evidence.branches
        or name.removeprefix("origin/") in evidence.branches
        or (checkout is not None and name == checkout.branch)
        or f"refs/tags/{name}" in evidence.refs
        or bool(re.fullmatch(r"(?i)[0-9a-f]{7,40}|v?[\d.]+|(?:\w+[_/])?HEAD|origin|none|n/a", name))
        or bool(_PLACEHOLDER.search(name) or evidence.tree.ending_with(name))
        or any(each.endswith(f"/{name}") for each in evidence.branches)
    )


def _clause(mention: Mention) -> str:
    """What is said of the branch, as opposed to the work to do on it: "… and add the tests"."""
    after = re.split(r" (?:and|to|then) |: |&&|, where ", mention.after)[0]
    after = re.sub(r"(?<=\w )(?:was|were)\b", "", after)  # "(the tests were green)"
    return _STILL_OPEN.sub("", f"{mention.before[-80:]} … {after[:80]}")
