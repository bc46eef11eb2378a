"""Hashes that name no commit."""

import re
from collections.abc import Iterator

from cockpit.base.findings import Finding
from cockpit.base.text import shorten
from cockpit.checks.lint.elsewhere import is_elsewhere
from cockpit.checks.lint.evidence import HISTORY_LIMIT, Evidence
from cockpit.checks.lint.intent import is_called
from cockpit.checks.lint.mentions import Mention, Passage, find_all
from cockpit.checks.lint.pins import check_pins
from cockpit.checks.lint.titles import Titles
from cockpit.checks.lint.vocabulary import ABSENT, LOCAL
from cockpit.checks.lint.wording import Wording

_HASH = (
    r"(?a)(?<![\w#$%/\\-])(?=[0-9a-f]{7})"
    r"(?:(?<=HEAD=)|(?<!\w[.=])(?<!sha\d:)(?<!sha\d{3}:)(?<!md5:))"
    r"[0-9a-f]{7,40}+(?![\w/\\-]|\.\w|…|\.\.\.(?!\w))"
)
_COMMIT = Wording("""
    commit, commits, committed, head, sha, tip, show, revert, reverted, pick, picked, checkout,
    коммит, коммите, 提交, コミット, 커밋
""")
_LINKING = Wording("""
    in, at, as, by, is, was, to, of, on, and, plus, with, via, see, since, from, after, before, now,
    sits, stands, points, currently, still, hash, en, em, no, im, bei, auf, mit, dans, à, в, на, 是,
    为, 在, は, :, ：, =, @, (, （, [, |, -, —, –, →, >, +, /, ., ·
""")
_LANDED = Wording("landed, shipped, merged, fixed, pushed")
_DEPENDS = Wording("need, needs, requires, require, depends on, uses, bump, bumped")
_MIGRATION = Wording("alembic, migration, migrations, db")  # These have a head and hashes too.
_LINKS = _LINKING | _COMMIT | _LANDED
_HAS_AN_ID = Wording("""
    id, ids, uuid, guid, checksum, digest, md5, fingerprint, session, run, job, build, deployment,
    container, image, revision, migration, alembic, key, token, salt, seed, color, colour, agent,
    task, request, trace, bundle, etag, address, offset, serial, version, user, account, tenant
""")
_REWRITTEN = Wording("squashed, rebased, amended, rewritten, force-push*, dropped, stash*")
_UNSHARED = ABSENT | LOCAL
_EXAMPLES = ("ed25519", "abc1234", "a1b2c3d")


def check_commits(passages: list[Passage], evidence: Evidence) -> Iterator[Finding]:
    mentions = find_all(passages, _HASH)
    known = evidence.objects(sorted({mention.token for mention in mentions}))
    commits = {mention: sha for mention in mentions if (sha := known.get(mention.token))}
    yield from check_pins(commits, evidence)
    stale = [each for each in mentions if each.token not in known]
    # An amend or a rebase leaves the old commit behind here, but in no clone.
    if commits and len(evidence.history) < HISTORY_LIMIT:
        stale += (each for each, sha in commits.items() if sha not in evidence.history)
    yield from _stale_refs(stale, set(known), evidence)


def _stale_refs(stale: list[Mention], known: set[str], evidence: Evidence) -> Iterator[Finding]:
    lengths = {7, *map(len, known)}
    # Digits alone are more often a date, or the number of a ticket.
    if not (stale := [it for it in stale if not it.token.isdigit() or len(it.token) in lengths]):
        return
    titles = Titles(evidence.history.values())
    for mention in stale:
        token = mention.token
        if matches := titles.beside(mention):
            sha = matches[0].sha[: len(token)]
            message = f"{token} is no commit of any branch; {sha} has that title"
            fix = f'Write {sha} ("{shorten(matches[0].title, 60)}").'
            safe = sha if len(matches) == 1 else None
            yield Finding("stale-ref", "error", mention.line, token, message, fix, safe)
        elif token not in known and _claims_a_commit(mention, lengths, evidence):
            message = f"{token} is no commit in this repository"
            fix = "Find the commit with `git log`, or say which repository it is in."
            yield Finding("stale-ref", "warning", mention.line, token, message, fix)


def _claims_a_commit(mention: Mention, lengths: set[int], evidence: Evidence) -> bool:
    """Whether a hex word that git doesn't know is meant as a commit of this repository."""
    token = mention.token
    if evidence.is_shallow or token.isalpha() or token in _EXAMPLES or token in evidence.own_names:
        return False
    words = mention.words_before
    links: list[str] = []
    while words and _is_link(words[-1]):
        links.append(words.pop())
    is_set_off = any(map(_COMMIT.ends, links)) and not {"and", "see"}.isdisjoint(links)
    owner = words[-1] if words and not is_set_off else ""
    on_a_branch = owner in evidence.branches
    if on_a_branch and len(words) > 2 and words[-2] == "@":  # "billing @ main 77c01de"
        return words[-3].lower() in evidence.own_names
    if owner and not on_a_branch and _is_anothers(words, links, evidence):
        return False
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
        return False
    is_disowned = _REWRITTEN.is_in(mention.sentence) or is_called(_UNSHARED, mention)
    return not is_disowned and not is_elsewhere(mention, evidence)


def _is_link(word: str) -> bool:
    """Whether it can stand between a hash and what the hash belongs to."""
    return word in ",#" or word.isdigit() or _LINKS.ends(word) or bool(re.fullmatch(_HASH, word))


def _is_anothers(words: list[str], links: list[str], evidence: Evidence) -> bool:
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
