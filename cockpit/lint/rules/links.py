"""Links to files that are not there. No URL is ever fetched."""

import os
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from cockpit.base.findings import Finding
from cockpit.lint.claims.mentions import Mention, Passage, find_all, holding
from cockpit.lint.git_facts import GitFacts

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
    mentions = find_all(holding(passages, *LINK_CUES), LINK)
    places = {each: place for each in mentions if (place := _missing_place(each, evidence))}
    in_git = evidence.facts.project.checkout is not None
    ignored = evidence.ignored(set(places.values())) if in_git else set()
    for mention, place in places.items():
        if in_git and (place in ignored or evidence.is_opaque(place) or place in evidence.tree):
            continue  # It may be in a submodule, or left out of a sparse checkout.
        same_name = evidence.tree.ending_with(posixpath.basename(place)) if in_git else []
        fix, mended = "Commit the file, or correct or remove the link.", None
        if len(same_name) == 1:
            target = posixpath.relpath(f"/{same_name[0]}", f"/{evidence.page_folder}")
            fix = f"Did you mean {target}?"
            # Only a link that starts from the wrong folder surely means that file.
            if f"/{same_name[0]}".endswith(f"/{_file_part(mention)}") and " " not in target:
                mended = target + mention.token.removeprefix(_file_part(mention))
        message = f"the link leads to {place}, which does not exist"
        yield Finding("broken-link", "error", mention.line, mention.token, message, fix, mended)


def _file_part(mention: Mention) -> str:
    return re.split(r"[#?]|:\d", mention.token)[0]


def _missing_place(mention: Mention, evidence: GitFacts) -> str | None:
    if mention.in_code or re.match(_NOT_A_FILE, mention.token) or not _file_part(mention):
        return None
    target = unquote(_file_part(mention)).replace("\\", "/")
    if not target.isprintable():
        return None
    place = posixpath.normpath(posixpath.join(evidence.page_folder, target)).lstrip("/")
    if target.startswith("/") and not os.path.isdir(evidence.root / place.partition("/")[0]):
        return None  # A site's route, or another machine's file.
    beside_page = evidence.facts.page.path.parent / target.lstrip("/")
    is_there = os.path.lexists(evidence.root / place) or os.path.lexists(beside_page)
    return None if is_there or place.startswith("..") else place
