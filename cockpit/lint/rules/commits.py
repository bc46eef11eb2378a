"""Hashes that name no commit, or one that was rewritten."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from cockpit.base.findings import Finding, Severity
from cockpit.base.redact import scrub
from cockpit.base.text import shorten
from cockpit.lint.claims.branch_names import BRANCH_WORD
from cockpit.lint.claims.mentions import HEX_WORD, Mention, Passage, find_all
from cockpit.lint.claims.other_repos import is_elsewhere
from cockpit.lint.git_facts import HISTORY_LIMIT, GitFacts, KnownCommit
from cockpit.lint.rules.pins import check_pins
from cockpit.prose.word_list import WordList

UNKNOWN = "is no commit in this repository"
_HASH = (
    r"(?a)(?<![\w#$%/\\-])(?=[0-9a-f]{7})"
    r"(?:(?<=HEAD=)|(?<!\w[.=])(?<!sha\d:)(?<!sha\d{3}:)(?<!md5:))"
    r"[0-9a-f]{7,64}+(?![\w/\\-]|\.\w|…|\.\.\.(?!\w))"
)
_COMMIT = WordList("""
    commit, commits, committed, head, sha, tip, show, revert, reverted, pick, picked, checkout,
    коммит, коммите, 提交, コミット, 커밋
""")
_LINKING = WordList("""
    in, at, as, by, is, was, to, of, on, and, plus, with, via, see, since, from, after, before, now,
    sits, stands, points, currently, still, hash, en, em, no, im, bei, auf, mit, dans, à, в, на, 是,
    为, 在, は, :, ：, =, @, (, （, [, |, -, —, –, →, >, +, /, ., ·
""")
_LANDED = WordList("landed, shipped, merged, fixed, pushed")
_DEPENDS = WordList("need, needs, requires, require, depends on, uses, bump, bumped")
_MIGRATION = WordList("alembic, migration, migrations, db")  # These have a head and hashes too.
_LINKS = _LINKING | _COMMIT | _LANDED
_HAS_AN_ID = WordList("""
    id, ids, uuid, guid, checksum, digest, md5, fingerprint, session, run, job, build, deployment,
    container, image, revision, migration, alembic, key, token, salt, seed, color, colour, agent,
    task, request, trace, bundle, etag, address, offset, serial, version, user, account, tenant
""")
_REWRITTEN = WordList("squashed, rebased, amended, rewritten, force-push*, dropped, stash*")
_UNSHARED = WordList("not pushed, unpushed, not exist, local, locally, lokal*, 本地, 未推送")
_WHOSE_BRANCH = r"\W*+([A-Za-z][\w.-]*+)[`*]*+ [`*]*+([\w./-]++)[`*]*+:\W*+"
_EXAMPLES = ("ed25519", "abc1234", "a1b2c3d")
_TITLE_EDGE = r"""[|"“”«»—–…`]| - |\.\.\.|\s\(|\)[,.]?\s|""" + HEX_WORD
_KEY_LENGTH, _SHORTEST_PREFIX, _TITLE_KEPT = 5, 12, 200


class Titles:
    """Commits by their titles, which people shorten, quote and punctuate in their own ways."""

    def __init__(self, revisions: Iterable[KnownCommit]) -> None:
        self._by_start: defaultdict[str, list[tuple[str, KnownCommit]]] = defaultdict(list)
        for revision in revisions:
            titles = [_letters(revision.title)]
            without_kind = _letters(revision.title.partition(": ")[2])  # after "fix(cart): "
            if len(without_kind) >= _SHORTEST_PREFIX:
                titles.append(without_kind)
            for title in titles:
                self._by_start[title[:_KEY_LENGTH]].append((title, revision))

    def beside(self, mention: Mention) -> list[KnownCommit]:
        """Those whose title stands next to the hash, the closest matches only."""
        text = mention.passage.text
        after = text[mention.end : mention.end + 200].partition("\n")[0]
        until_next_hash = re.split(HEX_WORD, after)[0]
        before = text[max(mention.start - 200, 0) : mention.start].rpartition("\n")[2]
        # A date, an author or git's decoration may come between.
        first, *later = [*filter(None, map(_letters, re.split(_TITLE_EDGE, until_next_hash))), ""]
        following = [first, *(each for each in later[:2] if len(each) >= _SHORTEST_PREFIX)]
        last = next(filter(None, map(_letters, re.split(_TITLE_EDGE, before)[::-1])), "")
        unlabelled = _letters(before.partition(": ")[2])
        for written in (_letters(after), *following, _letters(before), last, unlabelled):
            if found := self.like(written):
                return found
        return []

    def like(self, text: str) -> list[KnownCommit]:
        """Those whose title it is or begins, the closest matches only."""
        written = _letters(text)
        candidates = self._by_start.get(written[:_KEY_LENGTH], ())
        shared = [(_shared(title, written), revision) for title, revision in candidates]
        best = max((length for length, _ in shared), default=0)
        return [revision for length, revision in shared if best and length == best]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _shared(title: str, written: str) -> int:
    """How much of a title is written, if that is enough to mean it."""
    shorter, longer = sorted((title, written), key=len)
    if title == written and len(title) >= _KEY_LENGTH:
        return len(title) + 1
    enough = len(shorter.encode()) >= _SHORTEST_PREFIX
    return len(shorter) if enough and longer.startswith(shorter) else 0


def check_commits(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    mentions, known = _hashes(passages, evidence)
    commits = {mention: sha for mention in mentions if (sha := known.get(mention.token))}
    yield from check_pins(commits, evidence)
    stale = [each for each in mentions if each.token not in known]
    # An amend or a rebase leaves the old commit behind here, but in no clone.
    if commits and len(evidence.history) < HISTORY_LIMIT:
        stale += (each for each, sha in commits.items() if sha not in evidence.history)
    yield from _stale_refs(stale, set(known), evidence)


def resolved_commits(passages: list[Passage], evidence: GitFacts) -> Iterator[tuple[Mention, str]]:
    """Each hash of a commit that some ref reaches, with the commit's title."""
    mentions, known = _hashes(passages, evidence)
    for mention in mentions:
        if (sha := known.get(mention.token)) and sha in evidence.history:
            yield mention, shorten(scrub(evidence.history[sha].title), _TITLE_KEPT)


def _hashes(
    passages: list[Passage], evidence: GitFacts
) -> tuple[list[Mention], dict[str, str | None]]:
    """The hex words that could be ids here, and what git knows of them."""
    if mentions := find_all(passages, _HASH):
        longest = len(evidence.refs.get("HEAD", "")) or 40  # 64 in a SHA-256 repository
        mentions = [each for each in mentions if len(each.token) <= longest]
    return mentions, evidence.objects(sorted({mention.token for mention in mentions}))


def _stale_refs(stale: list[Mention], known: set[str], evidence: GitFacts) -> Iterator[Finding]:
    lengths = {7, *map(len, known)}
    noted = {it: name.target for it in stale if (name := evidence.noted("commit", it))}
    # Digits alone are more often a date, or the number of a ticket.
    stale = [
        it for it in stale if not it.token.isdigit() or len(it.token) in lengths or noted.get(it)
    ]
    titles = Titles(evidence.history.values() if stale else ())
    is_unsure = bool(stale) and _may_be_anothers(stale, evidence)
    for mention in stale:
        token, title = mention.token, noted.get(mention)
        if twins := titles.like(title) if title else titles.beside(mention):
            sha = twins[0].sha[: len(token)]
            message = f"{token} is no commit of any branch; {sha} has that title"
            fix = f'Write {sha} ("{shorten(twins[0].title, 60)}").'
            # Two repositories share titles, through a fork or by chance: "Initial commit".
            is_ours = bool(title) or token in known or not is_elsewhere(mention, evidence)
            safe = sha if is_ours and len(twins) == 1 else None
            certainty: Severity = "error" if is_ours else "warning"
            yield Finding("stale-ref", certainty, mention.line, token, message, fix, safe)
        elif title and not _REWRITTEN.is_in(mention.sentence):
            message = f'{token} ("{shorten(title, 60)}") is no commit of any branch now'
            fix = "Name the commit that replaced it, or say that it was dropped."
            yield Finding("stale-ref", "error", mention.line, token, message, fix)
        elif token not in known and (severity := _claim_of(mention, lengths, evidence)):
            severity = "warning" if is_unsure else severity
            message = f"{token} {UNKNOWN}"
            fix = "Find the commit with `git log`, or say which repository it is in."
            yield Finding("stale-ref", severity, mention.line, token, message, fix)


def _claim_of(mention: Mention, lengths: set[int], evidence: GitFacts) -> Severity | None:
    """An error if the text calls an unknown hash a commit of ours, a warning if it may be one."""
    token = mention.token
    if evidence.is_shallow or token.isalpha() or token in _EXAMPLES or token in evidence.own_names:
        return None
    words = mention.words_before
    links: list[str] = []
    while words and _is_link(words[-1]):
        links.append(words.pop())
    is_set_off = any(map(_COMMIT.ends, links)) and not {"and", "see"}.isdisjoint(links)
    owner = words[-1] if words and not is_set_off else ""
    on_a_branch = owner in evidence.branches
    if on_a_branch and len(words) > 2 and words[-2] == "@":  # "billing @ main 77c01de"
        return "warning" if words[-3].lower() in evidence.own_names else None
    if owner and not on_a_branch and _is_anothers(words, links, evidence):
        return None
    could_be_an_id = (
        token.isdigit()
        or len(token) not in lengths
        or _HAS_AN_ID.ends(owner)
        or (mention.passage.fenced and bool(owner))
    )
    has_landed = any(map(_LANDED.ends, links)) and not token.isdigit()
    labels = links + (words[-3:] or mention.passage.leads[-1:])
    is_called_one = on_a_branch or has_landed or _COMMIT.is_in(*labels)
    if (could_be_an_id and not is_called_one) or _MIGRATION.is_in(" ".join(words[-2:])):
        return None
    is_disowned = _REWRITTEN.is_in(mention.sentence) or _UNSHARED.is_in(mention.after[:40])
    if is_disowned or is_elsewhere(mention, evidence):
        return None
    is_said_to_be = on_a_branch or _COMMIT.is_in(*links)
    return "error" if is_said_to_be and not token.isdigit() else "warning"


def _may_be_anothers(stale: list[Mention], evidence: GitFacts) -> bool:
    """Whether the page's commits may be some that this clone cannot see.

    People name a submodule's commits as the project's own. And a page that gives the tip of
    another repository's branch, as in "billing main: 77c01de", follows two histories.
    """
    if not evidence.sees_all_branches or ".gitmodules" in evidence.tree:
        return True
    tips = filter(None, (re.fullmatch(_WHOSE_BRANCH, each.before) for each in stale))
    owners = (tip[1].lower() for tip in tips if tip[2] in evidence.branches)
    return any(
        not (_is_link(it) or it in evidence.own_names or re.match(BRANCH_WORD, it)) for it in owners
    )


def _is_link(word: str) -> bool:
    """Whether it can stand between a hash and what the hash belongs to."""
    return word in ",#" or word.isdigit() or _LINKS.ends(word) or bool(re.fullmatch(_HASH, word))


def _is_anothers(words: list[str], links: list[str], evidence: GitFacts) -> bool:
    """The last of the words before a hash, less those that link it, may say whose it is."""
    owner = words[-1]
    is_a_name = re.fullmatch(r"[a-z][a-z\d.]*+(?:[/_-][a-z\d.]++)++|[A-Z]\S*/\S+", owner)
    is_one_of_several = links == [":"] and words[-2:-1] == [","]  # "web: 5d1e0aa, ios: 77c01de"
    is_the_subject = len(words) == 1 and {"is", "at"} <= set(links)  # "mobile is at 77c01de"
    return (
        not links
        or is_the_subject
        or bool(is_a_name and not evidence.tree.ending_with(owner))
        or is_one_of_several
        or _DEPENDS.ends(" ".join(words[:-1]))
    )
