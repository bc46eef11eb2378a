"""Links to files that are not there. No URL is ever fetched."""

import os
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from cockpit.base.findings import Finding, Severity
from cockpit.lint.claims.mentions import Mention, Passage, find_all, holding
from cockpit.lint.file_tree import FileTree
from cockpit.lint.git_facts import GitFacts
from cockpit.lint.path_history import PathHistory

_TARGET = r"""(?:<([^<>\n]{1,300}+)>|((?:[^\s()]|\([^\s()]{0,40}+\)){0,300}+))"""
LINK = (
    r"""(?a)(?<![\w\]])\[(?:[^\[\]]|\[[^\[\]]{0,40}+\]){0,300}+\]\(\s{0,300}+"""
    + _TARGET
    + r"""(?: ["'][^\n)]{0,200}+)?\)"""
    + r"|(?m:^ {0,3}\[(?!\^)[^\[\]\n]{1,100}+\]: +(?=\S*[./]\w)(\S++)(?= [\"']| *$))"
)
LINK_CUES = ("](", "]: ")
_NOT_A_FILE = r"[A-Za-z][\w+.-]*:(?!\d)|//|~|www\.|.*[<>{}$*…]|\.\.\.$"


def check_links(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    places = {it: at for it, at in _places(passages, evidence) if not _is_there(it, at, evidence)}
    if in_git := bool(places and evidence.facts.project.checkout):
        # It may be in a submodule, or left out of a sparse checkout.
        ignored = evidence.ignored(set(places.values()))
        places = {
            mention: place
            for mention, place in places.items()
            if not (place in ignored or place in evidence.tree or evidence.is_opaque(place))
        }
    lost = _lost(places, evidence) if in_git and places else set()
    for mention, place in places.items():
        same_name = evidence.tree.ending_with(posixpath.basename(place)) if in_git else []
        fix, mended = "Commit the file, or correct or remove the link.", None
        if len(same_name) == 1:
            target = posixpath.relpath(f"/{same_name[0]}", f"/{evidence.page_folder}")
            fix = f"Did you mean {target}?"
            # Only a link that starts from the wrong folder surely means that file.
            if f"/{same_name[0]}".endswith(f"/{_file_part(mention)}") and " " not in target:
                mended = target + mention.token.removeprefix(_file_part(mention))
        severity: Severity = "error" if mention in lost else "warning"
        state = "is gone" if mention in lost else "does not exist"
        message = f"the link leads to {place}, which {state}"
        yield Finding("broken-link", severity, mention.line, mention.token, message, fix, mended)


def resolved_links(passages: list[Passage], evidence: GitFacts) -> Iterator[tuple[Mention, str]]:
    return ((it, at) for it, at in _places(passages, evidence) if _is_there(it, at, evidence))


def _lost(places: dict[Mention, str], evidence: GitFacts) -> set[Mention]:
    """The links whose file was there once."""
    deleted = PathHistory(evidence, set(places.values())).deleted_in
    removed = FileTree(each.path for each in evidence.uncommitted_removals)
    noted = {it: name for it in places if (name := evidence.noted("path", it)) and name.target}
    return {
        mention
        for mention, place in places.items()
        if place in deleted
        or place in removed
        or (mention in noted and not evidence.is_left_behind(noted[mention]))
    }


def _places(passages: list[Passage], evidence: GitFacts) -> Iterator[tuple[Mention, str]]:
    """Each link into the repository, with its path from the root."""
    mentions = find_all(holding(passages, *LINK_CUES), LINK)
    return ((each, place) for each in mentions if (place := _place(each, evidence)))


def _is_there(mention: Mention, place: str, evidence: GitFacts) -> bool:
    beside_page = evidence.facts.page.path.parent / _target(mention).lstrip("/")
    return os.path.lexists(evidence.root / place) or os.path.lexists(beside_page)


def _target(mention: Mention) -> str:
    return unquote(_file_part(mention)).replace("\\", "/")


def _file_part(mention: Mention) -> str:
    return re.split(r"[#?]|:\d", mention.token)[0]


def _place(mention: Mention, evidence: GitFacts) -> str | None:
    if mention.in_code or re.match(_NOT_A_FILE, mention.token) or not _file_part(mention):
        return None
    if not (target := _target(mention)).isprintable():
        return None
    place = posixpath.normpath(posixpath.join(evidence.page_folder, target)).lstrip("/")
    if target.startswith("/") and not os.path.isdir(evidence.root / place.partition("/")[0]):
        return None  # A site's route, or another machine's file.
    return None if place.startswith("..") else place
