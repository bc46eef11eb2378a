"""Branches that the page sends its reader to, and that no ref has."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from cockpit.base.findings import Finding
from cockpit.checks.lint.elsewhere import is_elsewhere
from cockpit.checks.lint.evidence import Evidence
from cockpit.checks.lint.passages import Mention, Passage
from cockpit.checks.lint.wording import ABSENT, FINISHED, GONE, PLANNED

_NAME = r"([A-Za-z0-9](?:[./+-]?+[A-Za-z0-9_]){0,120}+)(?![/<{*$…-]|\.\.)"
_BRANCH = (
    r"(?:(?<![a-z/_-])(?:branch|branche|rama|ramo|zweig|gałąź|ветк[аеуи])|分支|ブランチ|브랜치)"
)
_CALLED_BRANCH = re.compile(
    rf"(?i){_BRANCH}(?: is| name| actual| atual)?+(?:[\s*`'\":：=|]{{1,10}}+|(?<![a-z])){_NAME}"
    rf"|(?<![A-Za-z0-9_./+-]){_NAME}(?=[`*\s]{{0,4}}+{_BRANCH}(?![a-z-]))"
)
_USED_AS_BRANCH = re.compile(
    r"\bgit (?:switch|checkout|merge|rebase|(?:pull|push|fetch)(?: -u)?+ origin) " + _NAME
    + r"|(?<![\w./-])(?=origin/)" + _NAME
)  # fmt: skip
_WORKED_ON = re.compile(r"(?i)\b(?:continue|resume|stay|work|working|currently) on `" + _NAME + "`")
_MADE = re.compile(
    r"(?:checkout -[bB]|switch -[cC]|worktree add [^\n]{0,80}?-b|git branch) " + _NAME
)
_PLACEHOLDER = re.compile(
    r"(?i)(?:^|[/_-])(?:x{1,3}|n{1,3}|foo|name|your|my|branch|slug)(?:$|[/_-])"
)
_ANY_NAME = re.compile(_NAME)


def check_branches(passages: list[Passage], evidence: Evidence) -> Iterator[Finding]:
    named = [mention for passage in passages for mention in _mentions(passage)]
    missing = [mention for mention in named if not _exists(mention.token, evidence)]
    if not missing or not evidence.sees_all_branches:
        return
    made = {mention.token for passage in passages for mention in passage.find(_MADE)}
    for mention in missing:
        name = mention.token
        excused = (FINISHED | GONE | ABSENT | PLANNED).is_in(_clause(mention))
        if name in made or excused or is_elsewhere(mention, evidence):
            continue
        near = get_close_matches(name, list(evidence.branches)[:500], n=1, cutoff=0.75)
        yield Finding(
            "missing-branch",
            "error",
            mention.line,
            name,
            f"there is no branch {name}, here or on a remote",
            f"Did you mean {near[0]}?" if near else "Name the branch that holds the work now.",
        )


def branch_near(mention: Mention, evidence: Evidence) -> str | None:
    """The existing branch that a sentence names closest to a mention."""
    names = [*_ANY_NAME.findall(mention.before)[::-1], *_ANY_NAME.findall(mention.after)[:4]]
    words = (part for name in names for part in (name, name.removesuffix("-HEAD").lower()))
    return next((word for word in words if word in evidence.branches), None)


def _mentions(passage: Passage) -> Iterator[Mention]:
    for mention in passage.find(_CALLED_BRANCH):
        span = passage.code_span_at(mention.start)
        is_field = re.search(r"[:：][*\s]*+$", mention.before) and not mention.after.strip(" *.")
        if "/" in mention.token or span == (mention.start, mention.end) or is_field or (re.search(r"[\d_-]", mention.token) and re.search(r"(?i)on branch $", mention.before)):
            yield mention
    for mention in passage.find(_USED_AS_BRANCH):
        if mention.in_code or "/" in mention.token:
            yield mention
    yield from (mention for mention in passage.find(_WORKED_ON) if "/" in mention.token)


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
        or bool(re.fullmatch(r"(?i)[0-9a-f]{7,40}|\d+|(?:\w+[_/])?HEAD|origin|none|n/a", name))
        or bool(_PLACEHOLDER.search(name) or evidence.tree.ending_with(name))
        or any(each.endswith(f"/{name}") for each in evidence.branches)
    )


def _clause(mention: Mention) -> str:
    """What is said of the branch, as opposed to the work to do on it: "… and add the tests"."""
    after = re.split(r" (?:and|to|then) |: |&&", mention.after)[0]
    return f"{mention.before} … {after}"
