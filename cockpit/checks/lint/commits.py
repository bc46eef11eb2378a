"""Hashes that name no commit."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from cockpit.base.findings import Finding
from cockpit.base.text import shorten
from cockpit.checks.lint.elsewhere import is_elsewhere
from cockpit.checks.lint.evidence import HISTORY_LIMIT, Evidence, Revision
from cockpit.checks.lint.passages import Mention, Passage, find_all
from cockpit.checks.lint.pins import check_pins
from cockpit.checks.lint.wording import ABSENT, NOT_A_COMMIT, REWRITTEN, UNSHARED, Wording

_HASH = re.compile(
    r"(?a)(?<![\w#$%/\\-])(?<!\w[.=])(?<!sha\d:)(?<!sha\d{3}:)(?<!md5:)"
    r"[0-9a-f]{7,40}+(?![\w/\\-]|\.\w|…|\.\.\.(?!\w))"
)
_TITLE_EDGE = re.compile(r"""[|"“”«»—–…`]| - |\.\.\.|\s\(|\)[,.]?\s|\b[0-9a-f]{7,40}\b""")
_KEY_LENGTH, _SHORTEST_PREFIX = 5, 12

_COMMIT = Wording("""
    commit, commits, committed, head, sha, rev, tip, show, revert, reverted, pick, checkout, коммит,
    коммите, 提交, コミット, 커밋
""")
_LINKING = Wording("""
    in, at, as, by, is, was, to, of, on, and, with, via, see, since, from, after, before, now, sits,
    stands, points, currently, still, hash, en, em, no, im, bei, auf, mit, dans, à, в, на, 是, 为,
    在, は, :, ：, =, @, (, （, [, |, -, —, –, →, >, +, /, ., ·
""")
_LANDED = Wording("landed, shipped, merged, fixed, pushed")
_DEPENDS = Wording("need, needs, requires, require, depends on, uses, bump, bumped")
_MIGRATION = Wording("alembic, migration, migrations, db")  # These have a head and hashes too.
_DISOWNED = ABSENT | REWRITTEN | UNSHARED
_EXAMPLES = ("ed25519", "abc1234", "a1b2c3d")


def check_commits(passages: list[Passage], evidence: Evidence) -> Iterator[Finding]:
    mentions = find_all(passages, _HASH)
    known = evidence.objects(sorted({mention.token for mention in mentions}))
    yield from _stale_refs(mentions, known, evidence)
    commits = {mention: known[mention.token] for mention in mentions if mention.token in known}
    yield from check_pins(commits, evidence)


def _stale_refs(
    mentions: list[Mention], known: dict[str, str], evidence: Evidence
) -> Iterator[Finding]:
    titles: _Titles | None = None
    lengths = {7, *map(len, known)}
    for mention in mentions:
        token = mention.token
        # An amend or a rebase leaves the old commit behind here, but in no clone.
        if token in known and (
            known[token] in evidence.history or len(evidence.history) == HISTORY_LIMIT
        ):
            continue
        titles = titles or _Titles(evidence.history.values())
        if matches := titles.beside(mention):
            sha = matches[0].sha[: len(token)]
            yield Finding(
                "stale-ref",
                "error",
                mention.line,
                token,
                f"{token} is no commit of any branch; {sha} has that title",
                f'Write {sha} ("{shorten(matches[0].title, 60)}").',
                replacement=sha if len(matches) == 1 else None,
            )
        elif token not in known and _claims_a_commit(mention, lengths, evidence):
            fix = "Find the commit with `git log`, or say which repository it is in."
            message = f"{token} is no commit in this repository"
            yield Finding("stale-ref", "warning", mention.line, token, message, fix)


class _Titles:
    """Commits by their titles, which people shorten, quote and punctuate in their own ways."""

    def __init__(self, revisions: Iterable[Revision]) -> None:
        self._by_start: defaultdict[str, list[tuple[str, Revision]]] = defaultdict(list)
        for revision in revisions:
            title = _letters(revision.title)
            self._by_start[title[:_KEY_LENGTH]].append((title, revision))

    def beside(self, mention: Mention) -> list[Revision]:
        """Those whose title stands next to the hash, the closest matches only."""
        text = mention.passage.text
        after = text[mention.end : mention.end + 200].partition("\n")[0]
        before = text[max(mention.start - 200, 0) : mention.start].rpartition("\n")[2]
        first = next(filter(None, map(_letters, _TITLE_EDGE.split(after))), "")
        last = next(filter(None, map(_letters, _TITLE_EDGE.split(before)[::-1])), "")
        unlabelled = _letters(before.partition(": ")[2])
        for written in (_letters(after), first, _letters(before), last, unlabelled):
            candidates = self._by_start.get(written[:_KEY_LENGTH], ())
            shared = [(_shared(title, written), revision) for title, revision in candidates]
            if best := max((length for length, _ in shared), default=0):
                return [revision for length, revision in shared if length == best]
        return []


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _shared(title: str, written: str) -> int:
    """How much of a title is written, if that is enough to mean it."""
    shorter, longer = sorted((title, written), key=len)
    if title == written and len(title) >= _KEY_LENGTH:
        return len(title) + 1
    enough = len(shorter.encode()) >= _SHORTEST_PREFIX
    return len(shorter) if enough and longer.startswith(shorter) else 0


def _claims_a_commit(mention: Mention, lengths: set[int], evidence: Evidence) -> bool:
    """Whether a hex word that git doesn't know is meant as a commit of this repository."""
    token = mention.token
    if evidence.is_shallow or token.isalpha() or token in _EXAMPLES:
        return False
    words = mention.words_before
    links: list[str] = []
    while words and _is_link(words[-1]):
        links.append(words.pop())
    is_set_off = any(map(_COMMIT.ends, links)) and not {"and", "see"}.isdisjoint(links)
    owner = words[-1] if words and not is_set_off else ""
    on_a_branch = owner in evidence.branches
    is_a_name = re.fullmatch(
        r"[a-z\d.]++(?:[/_-][\w.]++)++|\S+/\S+", owner
    ) and not evidence.tree.ending_with(owner)
    if owner and not on_a_branch and (is_a_name or not links):
        return False  # The word before a hash says whose it is.
    is_one_of_several = links == [":"] and words[-2:-1] == [","]  # "web: 5d1e0aa, ios: 77c01de"
    if owner and not on_a_branch and (is_one_of_several or _DEPENDS.ends(" ".join(words[:-1]))):
        return False
    if _MIGRATION.is_in(" ".join(words[-2:])):
        return False
    could_be_an_id = (
        token.isdigit()
        or len(token) not in lengths
        or NOT_A_COMMIT.ends(owner)
        or (mention.passage.fenced and bool(owner))
    )
    has_landed = any(map(_LANDED.ends, links)) and not token.isdigit()
    is_called_one = on_a_branch or has_landed or any(map(_COMMIT.ends, links + words[-3:]))
    if could_be_an_id and not is_called_one:
        return False
    return not (is_elsewhere(mention, evidence) or _DISOWNED.is_in(mention.sentence))


def _is_link(word: str) -> bool:
    """Whether it can stand between a hash and what the hash belongs to."""
    is_listed = word in ",#" or word.isdigit() or _HASH.fullmatch(word)
    return bool(is_listed) or any(each.ends(word) for each in (_LINKING, _COMMIT, _LANDED))
