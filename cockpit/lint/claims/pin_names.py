"""Picking out the hashes that say where a branch stands, from those that tell its history."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile

from cockpit.lint.claims.intent import GONE
from cockpit.lint.claims.mentions import HEX_WORD, Mention
from cockpit.lint.git_facts import GitFacts
from cockpit.lint.rules.branches import branch_near
from cockpit.prose.word_list import WordList

_HEAD = WordList("head, tip, head commit, head sha")
_LATEST = WordList("""
    last, latest, current, newest, most recent, último, ultimo, dernier, letzter, aktueller,
    neuester, laatste, ostatni, son, senaste, seneste, siste, viimeisin, последний, текущий,
    останній, 最新, 最后, 最後, 最終, 当前, 當前, 最近, 現在, 최신, 마지막, 최근, 현재
""")
_COMMIT = WordList("commit, sha, revision, rev, коммит, коміт, 提交, コミット, 커밋")
_STILL_THE_TIP = WordList("pushed, local, lokal*, git, code, implementation")
_COMMIT_LATEST = WordList("""
    commit actual, commit atual, commit attuale, commit actuel, commit terakhir, commit mới nhất,
    commit cuối
""")
_SAYS_AT = WordList("""
    at, is, sits, stands, points, pointing, sitting, remains, stays, rests, parked, auf,
    bei, steht, stehen, ist, liegt, zeigt, en, em, no, está, es, é, è, su, apunta, aponta, est, à,
    sur, pointe, staat, op, jest, na, на, стоит, находится, 是, 为, 在, 于, 指向, は, が, 은, 는,
    =, @
""")
_IS_AT = _SAYS_AT | WordList("""
    now, to, currently, still, on, aktuell, derzeit, jetzt, weiterhin, a, ahora, agora, actualmente,
    actuellement, сейчас, 현재, :, ：, (, （, |, -, —, –, →, >
""")
_WE_ARE_AT = (
    r"(?:^\W*+(?:currently|we are|we're|you are|(?:the |this )?(?:repo|repository|checkout|branch"
    r"|code|tree) is)(?: now| currently)? (?:at|on)(?: commit)?"
    r"|\bbranch\W{1,6}+[\w./-]{1,120}+\W{1,4}(?:at )?commit)\W*+$"
)
_BARE_LABEL = (
    r"\W*+(?:git[ _])?(?:commit|sha|rev|revision|коммит|提交|コミット|커밋)(?: hash| id| sha)?"
)
_WHERE_IT_STANDS = WordList("""
    git, repo*, branch, state, status, now, current, snapshot, updated, context, metadata,
    estado, état, stand, 状态, 状態, 상태
""")
_OF_THE_PAST = WordList("""
    was, were, before, since, until, base*, off, from, start*, began, then, previous*, prior, fixed,
    landed, shipped, rebased, introduced, merged, deploy*, prod, production, live, rollback,
    revert*, tag*, good, green, verified, tested, audited, reviewed, at least, ancestor, parent,
    old, former, forked, entered, picked, substantive, against, saw, used to, vorher, antes, avant,
    之前, 基于, 基线, 部署, 以降, 이전, 배포, 当时, 当時, 당시
""")
_OF_THE_PRESENT = _WHERE_IT_STANDS | _HEAD | _LATEST
_NOT_NOW = _OF_THE_PAST | GONE
_MARKED_AS_THE_TIP = r"[`* ]*+\((?:HEAD|tip)\b|[^|]{0,100}?(?:←|<-)-*+ *+(?i:latest|current|head)\b"
_OR_LATER = r"\W*+(?:[^()]{1,60}+\) )?(?:(?:or|and) (?:later|newer|a desc)|is an ancestor)"
_WORDS_IN_A_LABEL = 7


def pins_named(hashes: list[Mention], evidence: GitFacts) -> Iterator[tuple[Mention, str]]:
    """Each hash at which a branch, or `HEAD`, is said to stand."""
    labelled = [each for each in hashes if _has_bare_label(each)]
    page_pin = labelled[0] if len(labelled) == 1 and _heads_page(labelled[0]) else None
    under = Counter(_lead(each) for each in hashes)
    for mention in hashes:
        words = _subject_words(mention, evidence)
        if words and words[-1] in evidence.branches:
            if _is_its_tip(mention, words) and not _is_history(mention):
                yield mention, words[-1]
        elif (
            mention is page_pin
            or _is_called_a_pin(mention, words)
            # "Latest commit" above it. Some languages would write "latest commits" no differently.
            or (not words and under[_lead(mention)] == 1 and _is_a_pins_label(_lead(mention)))
        ) and not _is_history(mention):
            yield mention, branch_near(mention, evidence) or "HEAD"


def _is_its_tip(mention: Mention, words: list[str]) -> bool:
    """Whether the branch before it is at it. "The fix is on main (5d1e0aa)" only holds it."""
    if _says_latest(mention.before[-60:]) or _HEAD.is_in(mention.before[-60:]):
        return True
    if len(re.findall(HEX_WORD, mention.after)) > 1:  # It opens a list.
        return False
    holds_it = words[-2:-1] in (["on"], ["to"], ["in"], ["a"], ["→"])
    return not holds_it or _SAYS_AT.is_in(mention.before.rpartition(words[-1])[2])


def _is_history(mention: Mention) -> bool:
    before, after = mention.before, mention.after
    is_range = after.startswith(("..", "^", "~")) or before.endswith("..")
    clause = re.split(r"[,·|(]", before.rstrip("(（|`* "))[-1][-60:].rpartition("（")[2]
    clause = clause.partition(" before this")[0]  # "… before this handoff"
    # In a heading, a hash dates the work below, unless that is the state now.
    heading = before if mention.passage.text.startswith("##") else ""
    is_a_date = bool(heading) and not _OF_THE_PRESENT.is_in(heading)
    return (
        is_range
        or is_a_date
        or bool(re.match(_OR_LATER, after))
        or _NOT_NOW.is_in(clause or _lead(mention))
    )


def _subject_words(mention: Mention, evidence: GitFacts) -> list[str]:
    """The words before it, up to whatever is said to be at it."""
    words = [word if word in evidence.branches else word.lower() for word in mention.words_before]
    words = _unlinked(words)
    if len(words) > 1 and words[-1] in ("branch", "commit"):
        shorter = _unlinked(words[:-2] if words[-2] == "," else words[:-1])
        if shorter and shorter[-1] in evidence.branches:
            return shorter
    return words


def _unlinked(words: list[str]) -> list[str]:
    return list(dropwhile(_IS_AT.ends, reversed(words)))[::-1]


def _is_called_a_pin(mention: Mention, words: list[str]) -> bool:
    label = re.sub("[_-]", " ", " ".join(words[-14:]))
    field = re.split(r"[|·]", label)[-1] if _ends_a_field(mention) else ""
    label = re.sub(r"\([^()]*+\)$", "", label)
    return (
        _is_a_pins_label(label.removesuffix(" at commit").removesuffix(" is"))
        or _says_latest(field)
        or (_HEAD.is_in(field) and len(re.findall(r"\w+", field)) <= _WORDS_IN_A_LABEL)
        or bool(re.match(_MARKED_AS_THE_TIP, re.split(HEX_WORD, mention.after)[0]))
        or bool(re.search(_WE_ARE_AT, mention.before.lower()))
    )


def _is_a_pins_label(text: str) -> bool:
    """Whether it ends as "HEAD" or "the last pushed commit" do."""
    text = text.rstrip(":： ")
    is_latest = _COMMIT.ends(text) and _says_latest(" ".join(text.split()[-4:]))
    return is_latest or _HEAD.ends(text) or _COMMIT_LATEST.ends(text)


def _says_latest(text: str) -> bool:
    """As "the last pushed commit" does, but not "the last working commit"."""
    following = dropwhile(_STILL_THE_TIP.ends, _LATEST.after(text).split())
    return _LATEST.is_in(text) and _COMMIT.is_in(next(following, ""))


def _lead(mention: Mention) -> str:
    return mention.passage.leads[-1] if mention.passage.leads else ""


def _ends_a_field(mention: Mention) -> bool:
    return mention.before.rstrip("`*\"' ").endswith((":", "：", "|"))


def _has_bare_label(mention: Mention) -> bool:
    """`Commit: 5d1e0aa`. A page with several such fields is listing what it did."""
    if not _ends_a_field(mention):
        return False
    label = re.split(r"[|·,]|  ", mention.before.rstrip("`*\"' :：|"))[-1]
    return bool(re.fullmatch(_BARE_LABEL, label.lower()))


def _heads_page(mention: Mention) -> bool:
    """Whether it is among the facts at the top, or in a section on where things stand."""
    return not _lead(mention) or _WHERE_IT_STANDS.is_in(_lead(mention))
