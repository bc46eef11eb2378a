"""What on a page is about another repository or machine, the commonest false alarm."""

import posixpath
import re
from collections.abc import Iterable
from itertools import groupby

from cockpit.lint.claims.intent import is_claimed
from cockpit.lint.claims.mentions import REACH, Mention, Passage
from cockpit.lint.claims.path_names import NamedPath, paths_named
from cockpit.lint.git_facts import GitFacts
from cockpit.prose.word_list import WordList

_ANOTHER_TREE = 3
_CD = r"""\b(?:cd|pushd|git -C|Set-Location) ["']?+([^\s"'`;&]++)"""
_SIBLING = r"(?<![\w./(])\.\./([\w.-]++)"
_NAMED_REPOSITORY = (
    r"github\.com[/:][\w.-]++/([\w.-]++)"
    r"|(?<![\w./-])([\w./-]{2,80}+)[`*'s]{0,4} (?:repo|repository)\b(?! root)"
    r"|(?<![\w./-])([\w-]{4,40})repo\b(?<!monorepo)(?<!turborepo)"
    r"|\b(?:repo|repository):?+[`* ]{1,5}([\w.]++[/-][\w./-]++)"
)
_AT_A_COMMIT = r"(?<![\w./-])([\w-]{3,80}+)[`* ]{0,3}+@[`* ]{0,3}+(?:\S{1,80}+ `?)?[0-9a-f]{7}"
_REPOSITORY = ("repo", "repository")
_NO_NAME = WordList("""
    the, this, our, my, your, git, github, whole, entire, same, main, current, local, remote,
    public, private, clean, fresh, in, of, from, at, to, for, on, and, per, im, das, dem, des, el,
    see, del, este, no, do, o, le, du, ce, il, nel
""")
_ELSEWHERE = WordList("""
    repos, repositories, other repo*, another repo*, separate repo*, sibling, upstream, fork*,
    submodule*, vendored, third-party, ssh, vps, on the server, the box, otro repo*,
    outro repo*, autre dépôt, anderen repo*, 上游, 另一个仓库, 別リポ
""")


def is_elsewhere(mention: Mention, evidence: GitFacts) -> bool:
    leads = mention.passage.leads
    if _ELSEWHERE.is_in(*leads, mention.before, " ".join(mention.after.split()[:8])):
        return True
    around = mention.sentence if mention.passage.fenced else mention.nearby
    places = _places_named(" . ".join([*leads, around]).lower())
    earlier = mention.passage.text[max(mention.start - 10 * REACH, 0) : mention.start]
    places += re.findall(_CD, earlier)[-1:]
    return not all(_is_ours(place, evidence) for place in places)


def lines_elsewhere(passages: list[Passage], lost: set[str], evidence: GitFacts) -> set[int]:
    """The lines that the rest of the page shows to be about another repository."""
    named = [each for passage in passages for each in paths_named(passage)]
    here = {it.path for it in named if it.mention.token in lost or it.find_in(evidence.tree)}
    strangers = {each.path for each in named if _is_a_stranger(each, evidence)} - here
    strangers -= evidence.ignored(strangers)

    def is_another_tree(names: Iterable[NamedPath]) -> bool:
        paths = {each.path for each in names}
        return len(paths & strangers) >= max(_ANOTHER_TREE, len(paths & here) + 1)

    listed = (name for passage in passages for name in _repositories_in_row(passage))
    if is_another_tree(named) or not all(_is_ours(name, evidence) for name in listed):
        return {line.number for passage in passages for line in passage.lines}
    by_section = groupby(named, lambda each: each.mention.passage.section)
    sections = {section for section, own in by_section if is_another_tree(own)}
    others = _other_repositories(passages, evidence)
    lines: set[int] = set()
    for passage in passages:
        text = " ".join([*passage.leads, passage.introduction, passage.text]).lower()
        if passage.section in sections or not others.isdisjoint(re.findall(r"[\w-]++", text)):
            lines.update(line.number for line in passage.lines)
    return lines


def _is_a_stranger(named: NamedPath, evidence: GitFacts) -> bool:
    """A file that is said to exist, under a top folder that this repository does not have."""
    top, _, rest = named.path.partition("/")
    is_strange = bool(rest and named.extension) and not _is_ours(top, evidence)
    return is_strange and not named.is_a_stand_in and is_claimed(named.mention)


def _other_repositories(passages: list[Passage], evidence: GitFacts) -> set[str]:
    """Those whose name is no plain word, and so means the same wherever it stands."""
    text = "\n".join(passage.text for passage in passages).lower()
    names = map(_last_name, [*_places_named(text), *re.findall(_AT_A_COMMIT, text)])
    return {name for name in names if re.search("[_-]", name) and not _is_ours(name, evidence)}


def _repositories_in_row(passage: Passage) -> list[str]:
    header = passage.leads[-1].lower() if passage.leads else ""
    if not header.startswith("|") or "repo" not in header:
        return []
    cells = zip(header.split("|"), passage.text.split("|"), strict=False)
    names = (cell.strip("`*: ") for title, cell in cells if title.strip("* ") in _REPOSITORY)
    return [name for name in names if name.strip("-")]


def _places_named(text: str) -> list[str]:
    places = re.findall(_SIBLING, text) if "../" in text else []
    if "repo" in text or "github.com" in text:
        names = ("".join(groups) for groups in re.findall(_NAMED_REPOSITORY, text))
        places += [name for name in names if not (name.isalpha() and _NO_NAME.ends(name))]
    return places


def _is_ours(place: str, evidence: GitFacts) -> bool:
    name = _last_name(place)
    is_here = name in evidence.own_names or name in evidence.branches
    return not name or is_here or bool(evidence.tree.ending_with(name))


def _last_name(place: str) -> str:
    return posixpath.basename(place.replace("\\", "/").rstrip("/.")).removesuffix(".git").lower()
