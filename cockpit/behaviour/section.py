"""The handoff's Behaviour section: what it names, its probe, and habits that are only prose."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from msgspec import Struct

from cockpit.base.text import slug
from cockpit.handoff import editing
from cockpit.handoff.outline import BULLET, Line
from cockpit.handoff.page import Page
from cockpit.handoff.parts import entry_text
from cockpit.handoff.store import change_page
from cockpit.handoff.topics import Topic
from cockpit.repo.project import Project

Kind = Literal["skill", "checklist", "hook", "example"]

_LABEL = re.compile(
    r"(?i)[\s#*_+•-]{0,12}(?:\d\d?[.)] [*_]{0,2})?(?:worked )?"
    r"(skill|checklist|hook|example|probe|expected)(?:s|\(s\))?(?: (?:to load|prompt|reply))?"
    r"[*_ ]{0,3}(?:[:：](?:\*\*|__)?|$)"
)
_ASIDE = re.compile(r"(?<!\])\([^()]*+\)")
_LINK = re.compile(r"\[\[([^\[\]|]++)[^\[\]]*+\]\]|\[[^\[\]]*+\]\(([^()\s]++)\)")
_PLACEHOLDER = re.compile(r"(?i)\W*+(?:(?:none|no|n/a|tbd|todo|nothing)(?: .*|\W*)|)|<.*>")
_LONGEST_NAME = 4  # words; anything longer is a sentence


class Mention(Struct, frozen=True):
    kind: Kind
    token: str
    line: int

    @property
    def name(self) -> str:
        """What it is called, whether it was written as a name, a command or a path."""
        last = self.token.removesuffix("/SKILL.md").rstrip("/").rpartition("/")[2]
        return slug(re.sub(r"\.\w{1,4}$", "", last), 64)


class Section(Struct, frozen=True):
    mentions: list[Mention] = []
    prose: list[Line] = []
    probe: str = ""
    expected: str = ""


def read_section(page: Page) -> Section:
    mentions: list[Mention] = []
    prose: list[Line] = []
    texts = {"probe": "", "expected": ""}
    for label, lines in _fields(page):
        if label in texts:
            texts[label] = _unquoted(" ".join(entry_text([line]) for line in lines).strip())
        elif label in get_args(Kind):
            mentions += _mentions(label, lines)  # type: ignore[arg-type]
        elif not _PLACEHOLDER.fullmatch(text := entry_text(lines)):
            prose.append(Line(text, lines[0].number))
    return Section(mentions, prose, **texts)


def name_in_handoff(project: Project, kind: Kind, token: str) -> None:
    """Add `token` to the section's list of that kind, unless it is there."""

    def named(page: Page) -> Page:
        listed = [each for each in read_section(page).mentions if each.kind == kind]
        if any(each.name == Mention(kind, token, 0).name for each in listed):
            return page
        for label, (first, *rest) in _fields(page):
            line = page.lines[first.number - 1].rstrip()
            if label == kind and not rest and _PLACEHOLDER.fullmatch(first.text.strip()):
                head = line.removesuffix(first.text.rstrip())
                return page.replaced(first.number, first.number, [f"{head} {token}"])
            if (
                label == kind
                and not rest
                and line.rstrip("`").endswith(listed[-1].token if listed else "\n")
            ):
                mark = "`" if line.endswith("`") else ""
                return page.replaced(first.number, first.number, [f"{line}, {mark}{token}{mark}"])
        return editing.add_entry(page, Topic.BEHAVIOUR, f"{kind.title()}s: {token}")

    change_page(project, named)


def unname_in_handoff(project: Project, kind: Kind, name: str) -> None:
    def unnamed(page: Page) -> Page:
        mentions = read_section(page).mentions
        for gone in reversed([each for each in mentions if (each.kind, each.name) == (kind, name)]):
            token = rf"`?(?<![\w-]){re.escape(gone.token)}(?![\w-])`?"
            line = re.sub(rf", ?{token}|{token}, ?", "", page.lines[gone.line - 1], count=1)
            alone = sum(each.line == gone.line for each in mentions) == 1
            page = page.replaced(gone.line, gone.line, [] if alone else [line])
        return page

    change_page(project, unnamed)


def _fields(page: Page) -> Iterator[tuple[str, list[Line]]]:
    """Each labelled field without its label, and each other entry under the label ""."""
    for part in page.parts(Topic.BEHAVIOUR):
        fields: list[tuple[str, list[Line]]] = []
        opening = previous = Line("")
        for line in (each for each in part.body if each.text.strip()):
            if label := _LABEL.match(line.text):
                fields.append((label[1].lower(), [Line(line.text[label.end() :], line.number)]))
                opening = line
            elif fields and _continues(opening, fields[-1][1][0], previous, line):
                fields[-1][1].append(line)
            elif not line.text.startswith("#"):
                fields.append(("", [line]))
                opening = line
            else:
                opening = Line("")
            previous = line
        yield from fields


def _continues(opening: Line, value: Line, previous: Line, line: Line) -> bool:
    if not opening.text or line.text.startswith("#"):
        return False
    deeper = _indent(line) > _indent(opening)
    heads_a_list = not value.text.strip() and not BULLET.match(opening.text.lstrip())
    wrapped = line.number == previous.number + 1 and not BULLET.match(line.text.lstrip())
    return deeper or heads_a_list or (wrapped and previous.text.rstrip()[-1] not in ".?!")


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def _mentions(kind: Kind, lines: Sequence[Line]) -> Iterator[Mention]:
    for line in lines:
        text = _LINK.sub(lambda link: link[1] or link[2], _ASIDE.sub("", entry_text([line])))
        for group in text.split(";"):
            # What follows a dash describes the name, and may hold commas of its own.
            names = re.split(r" (?:[—–→-]|--) |: ", group, maxsplit=1)[0]
            for piece in re.split(r"[,、，]| and | & | · ", names):
                code = re.search(r"`([^`]++)`", piece)
                token = (code[1] if code else piece).strip(" \t*\"'“”").rstrip(".")
                is_a_name = code or len(token.split()) <= _LONGEST_NAME
                if is_a_name and not _PLACEHOLDER.fullmatch(token):
                    yield Mention(kind, token, line.number)


def _unquoted(text: str) -> str:
    inner = text[1:-1]
    whole = text[:1] + text[-1:] in ('""', "“”", "``") and not {text[0], text[-1]} & set(inner)
    return "" if _PLACEHOLDER.fullmatch(text) and len(text) < 12 else inner if whole else text
