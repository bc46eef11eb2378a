"""Pins: a hash given as where a branch stands, when the code has moved past it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from cockpit.base.findings import Finding
from cockpit.base.text import plural
from cockpit.checks.lint.branches import branch_near
from cockpit.checks.lint.evidence import Evidence
from cockpit.checks.lint.mentions import Mention
from cockpit.checks.lint.vocabulary import OLD, REMOVED
from cockpit.checks.lint.wording import Wording

_Pin = tuple[Mention, str, str]  # with its branch and its commit

_PINS_IN_A_LOG = 3
_PIN = Wording("""
    head, tip, head commit, head sha, last commit, latest commit, current commit, newest commit,
    most recent commit, last pushed commit, current sha, latest sha, current revision, current rev,
    último commit, ultimo commit, commit actual, commit atual, commit attuale, commit actuel,
    dernier commit, letzter commit, aktueller commit, neuester commit, laatste commit,
    ostatni commit, son commit, commit terakhir, commit mới nhất, commit cuối, последний коммит,
    текущий коммит, останній коміт, 最新提交, 最后提交, 当前提交, 最近提交, 一次提交, 最新 commit,
    当前 commit, 最新コミット, 最終コミット, 最新のコミット, 最後のコミット, 現在のコミット,
    최신 커밋, 마지막 커밋, 최근 커밋, 현재 커밋, senaste commit, seneste commit, siste commit,
    viimeisin commit
""")
_IS_AT = Wording("""
    at, is, now, sits, stands, points, pointing, to, currently, still, on, sitting, remains, stays,
    rests, parked, auf, bei, steht, ist, liegt, zeigt, aktuell, derzeit, jetzt, en, em, no, está,
    es, é, è, a, su, apunta, aponta, ahora, agora, actualmente, est, à, sur, pointe, actuellement,
    staat, op, jest, na, на, сейчас, стоит, находится, 是, 为, 在, 于, 指向, は, が, 은, 는, 현재,
    :, ：, =, @, (, （, |, -, —, –, →, >
""")
_WE_ARE_AT = (
    r"(?:^\W*+(?:currently|we are|we're|you are|(?:the |this )?(?:repo|repository|checkout|branch"
    r"|code|tree) is)(?: now| currently)? (?:at|on)(?: commit)?"
    r"|\bbranch\W{1,6}+[\w./-]{1,120}+\W{1,4}(?:at )?commit)\W*+$"
)
_BARE_LABEL = (
    r"\W*+(?:git )?(?:commit|sha|rev|revision|коммит|提交|コミット|커밋)(?: hash| id| sha)?"
)
_WHERE_IT_STANDS = Wording("""
    git, repo*, branch, state, status, now, current, snapshot, updated, context, metadata, estado,
    état, stand, 状态, 状態, 상태
""")
_OF_THE_PAST = Wording("""
    was, were, before, since, until, base*, off, from, start*, began, then, previous*, prior, fixed,
    landed, shipped, rebased, introduced, merged, deploy*, prod, production, live, rollback,
    revert*, tag*, good, green, verified, tested, audited, reviewed, at least, ancestor, parent,
    substantive, against, saw, used to, vorher, antes, avant, 之前, 基于, 基线, 部署, 以降,
    이전, 배포
""")
_NOT_NOW = _OF_THE_PAST | OLD | REMOVED


def check_pins(commits: dict[Mention, str], evidence: Evidence) -> Iterator[Finding]:
    """`commits` has the full id of each hash on the page that git knows."""
    by_tip: defaultdict[str | None, list[_Pin]] = defaultdict(list)
    for mention, branch in _pins(list(commits), evidence):
        if not _is_history(mention):
            tip = evidence.branches.get(branch) or evidence.refs.get("HEAD")
            by_tip[tip].append((mention, branch, commits[mention]))
    pins = [
        (mention, branch, sha, tip)
        for tip, own in by_tip.items()
        for mention, branch, sha in _current(own, evidence)
        if tip and sha != tip and sha in evidence.ancestors(tip)
    ]
    differences = evidence.differences((sha, tip) for _, _, sha, tip in pins)
    for mention, branch, sha, tip in pins:
        if changed := sum(not evidence.is_doc(each.path) for each in differences[sha, tip]):
            token, since = mention.token, plural(evidence.count_between(sha, tip), "commit")
            message = f"{branch} is {since} past {token}, with {plural(changed, 'file')} changed"
            fix = f"Read `git log {token}..{branch}`, update the page, and leave the pin out."
            yield Finding("stale-head", "warning", mention.line, token, message, fix)


def _current(pins: list[_Pin], evidence: Evidence) -> list[_Pin]:
    """A page that puts one branch at many commits is logging its progress. The newest counts."""
    commits = {sha for _, _, sha in pins}
    if len(commits) < _PINS_IN_A_LOG:
        return pins
    newest = next((sha for sha in evidence.history if sha in commits), None)
    return [pin for pin in pins if pin[2] == newest]


def _pins(hashes: list[Mention], evidence: Evidence) -> Iterator[tuple[Mention, str]]:
    """Each hash at which a branch, or `HEAD`, is said to stand or to have stood."""
    labelled = [each for each in hashes if _has_bare_label(each)]
    page_pin = labelled[0] if len(labelled) == 1 and _heads_page(labelled[0]) else None
    for mention in hashes:
        words = _subject_words(mention, evidence)
        if words and words[-1] in evidence.branches:
            # "The fix is on main (5d1e0aa)" says where one commit is.
            holds_a_commit = words[-2:-1] in (["on"], ["to"]) and "at " not in mention.before[-6:]
            is_listed = len(re.findall(r"\b[0-9a-f]{7,40}\b", mention.after)) > 1
            if not (holds_a_commit or is_listed) or _PIN.is_in(mention.before[-60:]):
                yield mention, words[-1]
        elif mention is page_pin or _is_called_a_pin(mention, words):
            yield mention, branch_near(mention, evidence) or "HEAD"


def _is_history(mention: Mention) -> bool:
    before, after = mention.before, mention.after
    is_range = after.startswith(("..", "^", "~")) or before.endswith("..")
    is_a_minimum = re.match(r"\W*+(?:or|and) (?:later|newer|a desc)", after)
    clause = re.split(r"[,·|(]", before.rstrip("(（|`* "))[-1][-60:].rpartition("（")[2]
    # In a heading, a hash dates the work below, unless that is the state now.
    heading = mention.before if mention.passage.text.startswith("##") else ""
    is_a_date = bool(heading) and not (_WHERE_IT_STANDS.is_in(heading) or _PIN.is_in(heading))
    return is_range or bool(is_a_minimum) or _NOT_NOW.is_in(clause) or is_a_date


def _subject_words(mention: Mention, evidence: Evidence) -> list[str]:
    """The words before it, up to whatever is said to be at it."""
    words = [word if word in evidence.branches else word.lower() for word in mention.words_before]
    while words and _IS_AT.ends(words[-1]):
        words.pop()
    if len(words) > 1 and words[-1] in ("branch", "commit"):
        shorter = words[:-1]
        while shorter[1:] and _IS_AT.ends(shorter[-1]) and shorter[-1].isalpha():
            shorter.pop()
        if shorter[-1] in evidence.branches:
            return shorter
    return words


def _is_called_a_pin(mention: Mention, words: list[str]) -> bool:
    label = re.sub(r"\([^()]*+\)$", "", " ".join(words[-8:])).replace("-", " ")
    return (
        _PIN.ends(label.removesuffix(" at commit").removesuffix(" is"))
        or (_ends_a_field(mention) and _PIN.is_in(" ".join(words[-7:])))
        or bool(re.match(r"[`* ]*+\((?:HEAD|tip)\b", mention.after))
        or bool(re.search(_WE_ARE_AT, mention.before.lower()))
    )


def _ends_a_field(mention: Mention) -> bool:
    return mention.before.rstrip("`* ").endswith((":", "：", "|"))


def _has_bare_label(mention: Mention) -> bool:
    """`Commit: 5d1e0aa`. A page with several such fields is listing what it did."""
    if not _ends_a_field(mention):
        return False
    label = re.split(r"[|·,]|  ", mention.before.rstrip("`* :：|"))[-1]
    return bool(re.fullmatch(_BARE_LABEL, label.lower()))


def _heads_page(mention: Mention) -> bool:
    """Whether it is among the facts at the top, or in a section on where things stand."""
    leads = mention.passage.leads
    return not leads or _WHERE_IT_STANDS.is_in(leads[-1])
