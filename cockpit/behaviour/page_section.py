"""The handoff's Behaviour section: what it names, its probe, and habits that are only prose."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.behaviour.mentions import (
    KINDS,
    PLACEHOLDER,
    HabitMention,
    HabitPart,
    listed_names,
    mentions_in_sentence,
)
from cockpit.handoff.page import edits
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.outline import Line
from cockpit.handoff.page.parts import entry_text, says_nothing
from cockpit.handoff.page.store import change_page
from cockpit.handoff.page.topics import Topic
from cockpit.prose.markdown import BULLET, is_fence
from cockpit.repo.project import Project

SIZE_LIMIT = 50_000  # characters

_LABEL = re.compile(
    r"(?i)[\s#*_+•|-]{0,12}(?:\d\d?[.)] [*_]{0,2})?(?:(?:worked|required|active|project|stop) )?"
    r"(skill|checklist|hook|example|probe|expected)(?:s|\(s\))?"
    r"(?: (?:to load|in use|in force|prompt|reply|exchanges|\([^()]{1,40}\)))?"
    r"[*_ ]{0,3}(?:[:：](?:\*\*|__)?|\||(?<= )[—–-] |$)"
)
_BEFORE_ANOTHER_LABEL = re.compile(
    r"(?i)[.;,·|] (?=[*_]{0,2}(?:(?:skill|checklist|hook|example)s?|probe)[*_]{0,2}:)"
)


class BehaviourSection(Struct, frozen=True):
    mentions: list[HabitMention] = []
    prose: list[Line] = []
    probe: str = ""
    expected: str = ""


class _Field(Struct):
    label: str  # empty for an entry of plain words
    opening: Line
    lines: list[Line]  # without the label

    def goes_on_with(self, line: Line) -> bool:
        if line.text.lstrip().startswith(("#", "|")):
            return False
        first, last = self.lines[0], self.lines[-1]
        heads_a_list = not first.text.strip() and not BULLET.match(self.opening.text.lstrip())
        wrapped = line.number == last.number + 1 and not BULLET.match(line.text.lstrip())
        unfinished = not last.text.rstrip().endswith((".", "?", "!"))
        return self.encloses(line) or heads_a_list or (wrapped and unfinished)

    def encloses(self, line: Line) -> bool:
        return _indent(line) > _indent(self.opening)


def read_section(page: Page) -> BehaviourSection:
    mentions: list[HabitMention] = []
    prose: list[Line] = []
    texts = {"probe": "", "expected": ""}
    for field in _fields(page):
        entries = [Line(entry_text([line]), line.number) for line in field.lines]
        if field.label in texts:
            texts[field.label] = _unquoted(" ".join(each.text for each in entries).strip())
        elif kind := KINDS.get(field.label):
            for entry in entries:
                mentions += [
                    HabitMention(kind, name, entry.number) for name in listed_names(entry.text)
                ]
        elif not _is_placeholder(text := entry_text(field.lines)):
            prose.append(Line(text, field.opening.number))
            for entry in entries:
                mentions += mentions_in_sentence(entry.text, entry.number)
    return BehaviourSection(mentions, prose, **texts)


def name_in_handoff(project: Project, kind: HabitPart, token: str) -> None:
    """Add `token` to the section's list of that kind, unless it is there."""

    def named(page: Page) -> Page:
        listed = [each for each in read_section(page).mentions if each.kind == kind]
        if HabitMention(kind, token).name in (each.name for each in listed):
            return page
        for field in _fields(page):
            number = field.opening.number
            if field.label == kind and (line := _extended(page.lines[number - 1], field, token)):
                return page.replaced(number, number, [line])
        return edits.add_entry(page, Topic.BEHAVIOUR, f"{kind.title()}s: {token}")

    change_page(project, named)


def unname_in_handoff(project: Project, kind: HabitPart, name: str) -> None:
    """Take a name out of its list. A sentence that holds it is the user's, and stays."""

    def unnamed(page: Page) -> Page:
        mentions = read_section(page).mentions
        for gone in reversed([each for each in mentions if (each.kind, each.name) == (kind, name)]):
            line = page.lines[gone.line - 1]
            if gone in mentions_in_sentence(line, gone.line):
                continue
            token = rf"`?(?<![\w-]){re.escape(gone.token)}(?![\w-])`?"
            line = re.sub(rf", ?{token}|{token}, ?|{token}", "", line, count=1)
            alone = sum(each.line == gone.line for each in mentions) == 1
            page = page.replaced(gone.line, gone.line, [] if alone else [line])
        return page

    change_page(project, unnamed)


def _extended(line: str, field: _Field, token: str) -> str | None:
    """The line with one more name, if it ends in a plain list."""
    line, value = line.rstrip(), field.lines[0].text.strip()
    if len(field.lines) > 1 or line.lstrip().startswith(("#", "|")) or not line.endswith(value):
        return None
    if PLACEHOLDER.fullmatch(value):
        return f"{line.removesuffix(value).rstrip()} {token}"
    mark = "`" if line.endswith("`") else ""
    ends_in_a_name = value.rstrip("`").endswith(tuple(listed_names(value)))
    return f"{line}, {mark}{token}{mark}" if ends_in_a_name else None


def _fields(page: Page) -> list[_Field]:
    parts = page.parts(Topic.BEHAVIOUR)
    if sum(len(part.text) for part in parts) > SIZE_LIMIT:
        raise Refused(
            f"The Behaviour section of {page.path} is over {SIZE_LIMIT:,} characters. "
            "Name skills and checklists there, and put the text in them."
        )
    fields: list[_Field] = []
    for part in parts:
        field = None
        for line in _pieces(part.body):
            label = _LABEL.match(line.text)
            # Expected may itself say "Skill: tidy".
            if field and field.label == "expected" and field.encloses(line):
                field.lines.append(line)
            elif label:
                value = Line(line.text[label.end() :], line.number)
                fields.append(field := _Field(label[1].lower(), line, [value]))
            elif field and field.goes_on_with(line):
                field.lines.append(line)
            elif line.text.lstrip().startswith(("#", "|")) or is_fence(line.text):
                field = None
            else:
                fields.append(field := _Field("", line, [line]))
    return fields


def _pieces(lines: Sequence[Line]) -> Iterator[Line]:
    """The lines that say something, with one that holds several lists split into them."""
    for line in lines:
        label = _LABEL.match(line.text)
        if label and label[1].lower() in KINDS:
            first, *others = _BEFORE_ANOTHER_LABEL.split(line.text[label.end() :])
            yield from (Line(text, line.number) for text in (label[0] + first, *others))
        elif line.text.strip():
            yield line


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def _is_placeholder(text: str) -> bool:
    """Unlike in a list of names, "No pushing to main" says something here."""
    return says_nothing(text) or (len(text.split()) < 2 and bool(PLACEHOLDER.fullmatch(text)))


def _unquoted(text: str) -> str:
    if _is_placeholder(text):
        return ""
    inner, marks = text[1:-1], text[:1] + text[-1:]
    return inner if marks in ('""', "“”", "``") and not set(marks) & set(inner) else text
