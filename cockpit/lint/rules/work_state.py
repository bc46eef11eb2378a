"""Claims about where the work stands: all committed, and all pushed."""

import os
import re
from collections.abc import Iterator

from cockpit.base.findings import Finding, Severity
from cockpit.base.text import plural
from cockpit.handoff.page.store import other_changes
from cockpit.lint.claims.branch_names import NAME
from cockpit.lint.claims.mentions import Mention, Passage, find_all, holding
from cockpit.lint.claims.other_repos import is_elsewhere
from cockpit.lint.git_facts import GitFacts
from cockpit.lint.rules.branches import branch_near
from cockpit.prose.word_list import WordList

_ALL = r"\b(?:everything|all(?: (?:the |my )?(?:work|changes|commits|code))?|alles|todo|tudo|tout)"
_IS = r"(?:'s| is| are| has been| have been| ist| está| est)?+(?: now)?+"
_COMMITTED = r"(?:committed|committet|eingecheckt|commiteado|commitado|commité)"
_PUSHED = r"(?:pushed|gepusht|pusheado|poussé)"
_CLEAN = (
    rf"(?i){_ALL}{_IS} {_COMMITTED}|\b(?:working (?:tree|directory|copy)|work ?tree|git status)"
    r"[:*`]{0,4}(?: is)?+[ *]{1,3}clean\b|\bclean (?:working |work)?tree\b|\bnothing (?:is |left )?"
    r"uncommitted|\bno uncommitted (?:changes|work|files)|工作区干净|全部已提交|すべてコミット済み?"
)
_ALL_PUSHED = (
    rf"(?i){_ALL}{_IS} (?:{_COMMITTED}(?: and| und| y| e| et| &|,) )?{_PUSHED}"
    r"|\bcommitted (?:and|&|\+) pushed|\b(?:is|fully) pushed|\bnothing (?:to push|unpushed)"
    r"|\b(?:in sync|up[ -]to[ -]date) with `?origin|\bno unpushed \w++|全部已推送|プッシュ済み?"
)
_OPENS_CLAUSE = r"(?i)(?:^|[^\w\s*`'’]|\b(?:and|so|with))[\s*`]*+(?:(?:the|an?|git) )?[*`]*+$"
_CLEAN_CUES = (
    *("committe", "commitea", "commitad", "commité", "eingecheckt"),
    *("clean", "干净", "已提交", "コミット済"),
)
_PUSHED_CUES = ("push", "pouss", "origin", "已推送", "プッシュ済")
_UNSURE = WordList("""
    not, never, no, if, when, once, until, unless, before, after, must, should, ensure, sure,
    verify, check, confirm, expect*, keep, require*, need*, except, was, were, will, always, nicht,
    kein*, não, pas, не, 未, 不, 没, 确认, 确保, ない, 않
""")


def check_progress(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    clean = find_all(holding(passages, *_CLEAN_CUES), _CLEAN)
    pushed = find_all(holding(passages, *_PUSHED_CUES), _ALL_PUSHED)
    yield from _false_clean(_statements(clean, evidence), evidence)
    yield from _false_pushed(_statements(pushed, evidence), evidence)


def _statements(mentions: list[Mention], evidence: GitFacts) -> list[Mention]:
    """As opposed to denials, conditions, instructions and pasted output."""
    return [
        mention
        for mention in mentions
        if not mention.in_code
        and not _UNSURE.is_in(re.split(r",|—", mention.before)[-1], *mention.passage.leads)
        and not re.search(r"(?i)\b(?:except|but|apart|besides|other than|before)\b", mention.after)
        and "[ ]" not in mention.before
        and not is_elsewhere(mention, evidence)
    ]


def _uncommitted(evidence: GitFacts) -> list[str]:
    facts = evidence.facts
    changes = other_changes(facts.project, facts.page, facts.repo) if facts.repo else ()
    files = [each.path for each in changes]
    if files and "GIT_INDEX_FILE" in os.environ:
        # Git sets it for a commit's hooks. What is staged then is about to be committed.
        left = evidence.git.run("ls-files", "-zmo", "--exclude-standard").split("\0")
        return [path for path in files if path in left or path.endswith("/")]
    return files


def _false_clean(claims: list[Mention], evidence: GitFacts) -> Iterator[Finding]:
    if claims and (files := _uncommitted(evidence)):
        claim = next((each for each in claims if _covers_this_tree(each, evidence)), None)
        severity: Severity = "error" if claim else "warning"
        claim = claim or claims[0]
        message = f"not everything is committed: {plural(len(files), 'file')}, such as {files[0]}"
        fix = "Commit them, or say in the page what they are."
        yield Finding("not-committed", severity, claim.line, claim.token, message, fix)


def _covers_this_tree(claim: Mention, evidence: GitFacts) -> bool:
    """Whether it is a clause of its own, and about no other branch.

    "Leave the working tree clean" is an order, and "VAT, tips (all committed)" is about those two.
    """
    is_an_aside = claim.before.endswith("(") and re.match(r"(?i)all committed", claim.token)
    if is_an_aside or not re.search(_OPENS_CLAUSE, claim.before[-80:]):
        return False
    named = {word for word in re.findall(NAME, claim.sentence) if word in evidence.branches}
    return not named or evidence.branch in {name.removeprefix("origin/") for name in named}


def _false_pushed(claims: list[Mention], evidence: GitFacts) -> Iterator[Finding]:
    if not claims or not evidence.remote_tips or evidence.is_shallow:
        return
    claim = claims[0]
    checkout = evidence.facts.project.checkout
    named = branch_near(claim, evidence) or (checkout and checkout.branch)
    branch = (named or "").removeprefix("origin/")
    if not (tip := evidence.refs.get(f"refs/heads/{branch}")):
        return
    unpushed = evidence.ancestors(tip) - evidence.ancestors(*evidence.remote_tips.values())
    changed = _files_changed_by(unpushed, evidence)
    if count := sum(not all(map(evidence.is_note, files)) for files in changed.values()):
        message = f"{branch} has {plural(count, 'commit')} that no remote has"
        fix = "Push them, or say that they are local."
        yield Finding("not-pushed", "warning", claim.line, claim.token, message, fix)


def _files_changed_by(commits: set[str], evidence: GitFacts) -> dict[str, list[str]]:
    """Of the newest few hundred, and leaving out merges."""
    own = [each for each in evidence.history.values() if each.sha in commits][:300]
    pairs = [(each.parents[0], each.sha) for each in own if len(each.parents) == 1]
    differences = evidence.differences(pairs)
    return {sha: [each.path for each in changes] for (_, sha), changes in differences.items()}
