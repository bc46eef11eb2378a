"""Whether a passage is about another repository or machine, the commonest false alarm."""

import re

from cockpit.checks.lint.evidence import Evidence
from cockpit.checks.lint.mentions import REACH, Mention, Passage
from cockpit.checks.lint.wording import Wording

_CD = r"""\b(?:cd|pushd|git -C|Set-Location) ["']?+([^\s"'`;&]++)"""
_ABSOLUTE_FOLDER = (
    r"(?:~|/Users|/home|\b[A-Z]:)[/\\][^`\s:]{1,200}+(?=`?:$)"  # "The scripts are in X:"
)
_SIBLING = r"(?<![\w./(])\.\./([\w.-]++)"
_NAMED_REPOSITORY = (
    r"github\.com[/:][\w.-]++/([\w.-]++)"
    r"|(?<![\w./-])([\w./-]{2,80}+)[`*'s]{0,4} (?:repo|repository)\b(?! root)"
    r"|(?<![\w./-])([\w-]{4,40})repo\b(?<!monorepo)(?<!turborepo)"
    r"|\b(?:repo|repository):?+[`* ]{1,5}([\w.]++[/-][\w./-]++)"
)
_REPOSITORY = ("repo", "repository")
_NO_NAME = Wording("""
    the, this, our, my, your, git, github, whole, entire, same, main, current, local, remote,
    public, private, clean, fresh, in, of, from, at, to, for, on, and, per, im, das, dem, des, el,
    del, este, no, do, o, le, du, ce, il, nel
""")
_ELSEWHERE = Wording("""
    repos, repositories, other repo*, another repo*, separate repo*, sibling, upstream, fork*,
    submodule*, vendored, third-party, their, ssh, vps, on the server, the box, otro repo*,
    outro repo*, autre dépôt, anderen repo*, 上游, 另一个仓库, 別リポ
""")


def is_elsewhere(mention: Mention, evidence: Evidence) -> bool:
    leads = mention.passage.leads
    if _ELSEWHERE.is_in(*leads, mention.before, " ".join(mention.after.split()[:8])):
        return True
    for folder in re.findall(_ABSOLUTE_FOLDER, " ".join(leads[-1:])):
        if evidence.own_names.isdisjoint(re.split(r"[/\\]", folder.lower())):
            return True
    around = mention.sentence if mention.passage.fenced else mention.nearby
    places = _places_named(" . ".join([*leads, around]).lower())
    earlier = mention.passage.text[max(mention.start - 10 * REACH, 0) : mention.start]
    places += re.findall(_CD, earlier)[-1:]
    return not all(_is_ours(place, evidence) for place in places)


def covers_other_repositories(passages: list[Passage], evidence: Evidence) -> bool:
    """Whether the page has a table of repositories, so that any name may be another's."""
    names = (name for passage in passages for name in _repositories_in_row(passage))
    return not all(_is_ours(name, evidence) for name in names)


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


def _is_ours(place: str, evidence: Evidence) -> bool:
    name = place.replace("\\", "/").rstrip("/.").rpartition("/")[2].removesuffix(".git").lower()
    return not name or name in evidence.own_names or bool(evidence.tree.ending_with(name))
