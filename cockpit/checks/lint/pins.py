"""Pins: a hash given as where a branch stands, when the code has moved past it."""

import re
from collections.abc import Iterator

from cockpit.base.findings import Finding
from cockpit.base.text import plural
from cockpit.checks.lint.branches import branch_near
from cockpit.checks.lint.evidence import Evidence
from cockpit.checks.lint.passages import Mention
from cockpit.checks.lint.wording import GONE, HISTORY, Wording

_PIN = Wording("""
    head, tip, head commit, head sha, last commit, latest commit, current commit, newest commit,
    most recent commit, last pushed commit, último commit, ultimo commit, commit actual,
    commit atual, dernier commit, letzter commit, aktueller commit, neuester commit, laatste commit,
    ostatni commit, son commit, commit terakhir, последний коммит, текущий коммит, 最新提交,
    最后提交, 当前提交, 最近提交, 最新 commit, 最新コミット, 最終コミット, 최신 커밋, 마지막 커밋,
    최근 커밋, 현재 커밋, senaste commit, seneste commit, siste commit, viimeisin commit
""")
_IS_AT = Wording("""
    at, is, now, sits, stands, points, to, currently, still, on, auf, bei, steht, ist, en, em, está,
    sitting, remains, stays, est, à, на, 是, 为, 在, は, :, ：, =, @, (, （, |, -, —, –, →, >
""")
_WE_ARE_AT = re.compile(
    r"(?i)(?:^\W*+(?:currently|we are|we're|(?:the |this )?(?:repo|repository|checkout|branch) is)"
    r"(?: now| currently)? at(?: commit)?|\bbranch\W{1,6}+[\w./-]++\W{0,3}, (?:at )?commit)\W*+$"
)
_OF_THE_PAST = HISTORY | GONE


def check_pins(commits: dict[Mention, str], evidence: Evidence) -> Iterator[Finding]:
    """`commits` has the full id of each hash on the page that git knows."""
    pins = []
    for mention, sha in commits.items():
        if branch := _pinned_branch(mention, evidence):
            tip = evidence.branches.get(branch) or evidence.refs.get("HEAD")
            if tip and sha != tip and sha in evidence.ancestors(tip):
                pins.append((mention, branch, sha, tip))
    differences = evidence.differences((sha, tip) for _, _, sha, tip in pins)
    for mention, branch, sha, tip in pins:
        if changed := sum(not evidence.is_doc(each.path) for each in differences[sha, tip]):
            token, since = mention.token, plural(evidence.count_between(sha, tip), "commit")
            message = f"{branch} is {since} past {token}, with {plural(changed, 'file')} changed"
            fix = f"Read `git log {token}..{branch}`, update the page, and leave the pin out."
            yield Finding("stale-head", "warning", mention.line, token, message, fix)


def _pinned_branch(mention: Mention, evidence: Evidence) -> str | None:
    """The branch that is said to stand at this hash, or `HEAD`. None if it is no pin."""
    before, after = mention.before, mention.after
    if after.startswith(("..", "^", "~")) or before.endswith(".."):
        return None
    words = [word if word in evidence.branches else word.lower() for word in mention.words_before]
    while words and _IS_AT.ends(words[-1]):
        words.pop()
    if len(words) > 1 and words[-1] in ("branch", "commit") and words[-2] in evidence.branches:
        words.pop()
    named = words[-1] if words and words[-1] in evidence.branches else None
    if named and "on" in words[-2:-1] and not _PIN.is_in(before[-60:]) and "at " not in before[-6:]:
        return None  # "The fix is on main (5d1e0aa)" says where one commit is.
    label = re.sub(r"\([^()]*+\)$", "", " ".join(words[-8:])).replace("-", " ")
    is_decorated = re.match(r"[`* ]*+\((?:HEAD|tip)\b", after)
    is_field = re.search(r"[:：][`*\s]*+$", before) and _PIN.is_in(" ".join(words[-7:]))
    if not (named or is_decorated or is_field or _PIN.ends(label) or _WE_ARE_AT.search(before)):
        return None
    clause = re.split(r"[,·|(（]", before.rstrip("(（|`* "))[-1][-60:]
    if _OF_THE_PAST.is_in(clause) or re.match(r"\W*+(?:or|and) (?:later|newer|a desc)", after):
        return None
    return named or branch_near(mention, evidence) or evidence.stated_branch or "HEAD"
