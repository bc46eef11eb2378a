"""Hashes that name no commit, and pins that the code has moved past."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from cockpit.base.findings import Finding
from cockpit.base.text import plural, shorten
from cockpit.checks.lint.branches import branch_near
from cockpit.checks.lint.elsewhere import is_elsewhere
from cockpit.checks.lint.evidence import HISTORY_LIMIT, Evidence, Revision
from cockpit.checks.lint.passages import Mention, Passage
from cockpit.checks.lint.wording import ABSENT, GONE, HISTORY, NOT_A_COMMIT, Wording

_HASH = re.compile(
    r"(?a)(?<![\w#$%/\\-])(?<!\w[.=])(?<!sha\d:)(?<!sha\d{3}:)(?<!md5:)"
    r"[0-9a-f]{7,40}+(?![\w/\\-]|\.\w|…|\.\.\.(?!\w))"
)
_WORDS = re.compile(r"[\u3040-\ud7af]++|[^\W_](?:[./_-]?+[^\W_\u3040-\ud7af])*+|[^\s`*_\"']")
_TITLE_EDGE = re.compile(r"""[|"“”«»—–…`]| - |\.\.\.|\s\(|\)[,.]?\s|\b[0-9a-f]{7,40}\b""")
_KEY_LENGTH, _SHORTEST_PREFIX = 5, 12

_COMMIT = Wording(
    "commit, commits, committed, head, sha, rev, tip, show, revert, reverted, pick, checkout"
    ", коммит, коммите, 提交, コミット, 커밋"
)
_LINKING = Wording(
    "in, at, as, by, is, to, of, on, and, with, via, see, since, from, after, before, now, sits"
    ", stands, points, currently, still, hash, en, em, no, im, bei, auf, mit, dans, à, в, на, 是, 为"
    ", 在, は, :, ：, =, @, (, （, [, |, -, —, –, →, >, +, /, ., ·"
)
_PIN = Wording(
    "head, tip, head commit, head sha, last commit, latest commit, current commit, newest commit"
    ", most recent commit, last pushed commit, último commit, ultimo commit, commit actual"
    ", commit atual, dernier commit, letzter commit, aktueller commit, laatste commit"
    ", ostatni commit, son commit, commit terakhir, последний коммит, текущий коммит, 最新提交, 最后提交"
    ", 当前提交, 最近提交, 最新 commit, 最新コミット, 最終コミット, 최신 커밋, 마지막 커밋, 최근 커밋, 현재 커밋"
)
_IS_AT = Wording(
    "at, is, now, sits, stands, points, to, currently, still, on, auf, bei, steht, ist, en, em"
    ", está, est, à, на, 是, 为, 在, は, :, ：, =, @, (, （, |, -, —, –, →, >"
)


def check_commits(passages: list[Passage], evidence: Evidence) -> Iterator[Finding]:
    mentions = [mention for passage in passages for mention in passage.find(_HASH)]
    known = evidence.objects(sorted({mention.token for mention in mentions}))
    yield from _stale_refs(mentions, known, evidence)
    yield from _stale_pins([each for each in mentions if each.token in known], known, evidence)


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
    if evidence.is_shallow or token.isalpha() or token in ("ed25519", "abc1234", "a1b2c3d"):
        return False
    words = _words_before(mention)
    linked, called_commit = False, False
    while words and (_LINKING.ends(words[-1]) or _COMMIT.ends(words[-1]) or _is_list(words[-1])):
        called_commit |= _COMMIT.ends(words.pop())
        linked = True
    owner = words[-1] if words else ""
    if owner in evidence.branches:
        called_commit = True
    elif (
        (owner and not linked)
        or (re.search(r"(?a)\w[/_-]\w", owner)
        and not _is_here(owner, evidence))
    ):
        return False  # The word before a hash says whose it is.
    if not called_commit and (
        token.isdigit()
        or len(token) not in lengths
        or NOT_A_COMMIT.ends(owner)
        or (mention.passage.fenced and owner)
    ):
        return False
    return not (is_elsewhere(mention, evidence) or _is_disowned(mention))


def _is_list(word: str) -> bool:
    return word == "," or bool(_HASH.fullmatch(word))


def _is_here(name: str, evidence: Evidence) -> bool:
    return bool(evidence.tree.ending_with(name))


def _is_disowned(mention: Mention) -> bool:
    rewritten = Wording(
        "squashed, rebased, amended, rewritten, force-push*, dropped, stash*, local"
    )
    return (ABSENT | rewritten).is_in(mention.sentence)


def _words_before(mention: Mention) -> list[str]:
    return _WORDS.findall(mention.before[-120:])


def _stale_pins(
    mentions: list[Mention], known: dict[str, str], evidence: Evidence
) -> Iterator[Finding]:
    pins = []
    for mention in mentions:
        if (branch := _pinned_branch(mention, evidence)) is not None:
            tip, sha = (
                evidence.branches.get(branch) or evidence.refs.get("HEAD"),
                known[mention.token],
            )
            if tip and sha != tip and sha in evidence.ancestors(tip):
                pins.append((mention, branch or "HEAD", sha, tip))
    differences = evidence.differences((sha, tip) for _, _, sha, tip in pins)
    for mention, branch, sha, tip in pins:
        if code := [each.path for each in differences[sha, tip] if not evidence.is_doc(each.path)]:
            since = plural(evidence.count_between(sha, tip), "commit")
            yield Finding(
                "stale-head",
                "warning",
                mention.line,
                mention.token,
                f"{branch} is {since} past {mention.token}, with {plural(len(code), 'file')} changed",
                f"Read `git log {mention.token}..{branch}` and update the page. Leave the pin out:"
                " the rendered handoff always shows the last commit.",
            )


def _pinned_branch(mention: Mention, evidence: Evidence) -> str | None:
    """The branch that is said to stand at this hash: empty for whichever is checked out."""
    if mention.after.startswith(("..", "^", "~")) or mention.before.endswith(".."):
        return None
    words = _words_before(mention)
    linked = False
    while words and _IS_AT.ends(words[-1]):
        words.pop()
        linked = True
    named = words.pop() if words and words[-1] in evidence.branches else ""
    while named and words and (_IS_AT.ends(words[-1]) or words[-1].lower() in ("of", "branch")):
        words.pop()
    label = re.sub(r"\([^()]*+\)? ?$", "", " ".join(words[-8:]))
    decorated = re.match(r"[`* ]*+\((?:HEAD|tip)\b", mention.after)
    if not (decorated or _PIN.ends(label.replace("-", " ")) or (named and linked)):
        return None
    clause = re.split(r"[,·|]", mention.before)[-1][-60:]
    if (HISTORY | GONE).is_in(clause) or Wording("or later, or newer").is_in(mention.after):
        return None
    return named or branch_near(mention, evidence) or evidence.stated_branch or ""
