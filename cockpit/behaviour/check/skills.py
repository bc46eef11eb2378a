"""What keeps a skill from loading, or from surviving a compaction."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path

from cockpit.base.files import locked, read_bytes, write_bytes, write_text
from cockpit.base.findings import Severity
from cockpit.behaviour.check.faults import Fault, line_of
from cockpit.behaviour.client_folders import skill_folders
from cockpit.behaviour.habits import Habit
from cockpit.behaviour.habits_file import NAME
from cockpit.behaviour.markdown_file import MarkdownFile, quote_values, quoted, read_document
from cockpit.behaviour.skills import DESCRIPTION_LIMIT, SURVIVING_CHARACTERS, Skill, link_skill
from cockpit.clients import registry
from cockpit.handoff.page.outline import read_outline
from cockpit.handoff.page.parts import PagePart, read_sections
from cockpit.repo.links import repository_file

_STEPS = re.compile(r"(?i)\b(?:steps?|procedure|workflow|instructions|process|what to do)\b")
_NUMBERED = re.compile(r" {0,3}\d{1,3}[.)] ")
_LINK = re.compile(r"\]\(((?![a-z]+:|[#/~$<{])[^()\s#]++)[^()]{0,200}\)|`(examples/[\w.-]+\.md)`")


def skill_faults(root: Path, habit: Habit) -> Iterator[Fault]:
    """A personal skill is checked only if the project asks for it and has none of its own."""
    own = [skill for skill in habit.skills if not skill.personal]
    for skill in own or (habit.skills[:1] if habit.adopted else []):
        yield from _front_matter(root, skill)
        yield from _cut_steps(root, skill)
        yield from _broken_links(skill)
    seen_by = {client for skill in habit.skills for client in skill.seen_by}
    blind = [client for client in registry.NAMES if client not in seen_by]
    if habit.adopted and own and blind:
        severity: Severity = "advice" if seen_by else "warning"
        message = f"{habit.name} is in no folder that is read by {', '.join(blind)}."
        mend = partial(link_skill, root, own[0].path.parent)
        fix = f"Link to it from {' and '.join(skill_folders())}."
        yield Fault("unreachable-skill", severity, own[0].path, 1, habit.name, message, fix, mend)


def _front_matter(root: Path, skill: Skill) -> Iterator[Fault]:
    document, name = skill.document, skill.document.text("name")
    fault = partial(Fault, "invalid-front-matter", path=skill.path, line=1, token="---")
    if document.problem:
        fix = f"Begin the file with: ---, name: {skill.name}, description: WHEN TO USE IT, ---"
        yield fault("error", message=f"{skill.name} will not load. {document.problem}", fix=fix)
        return
    if document.sloppy:
        message = f"The front matter of {skill.name} is not YAML: a bare value holds a colon."
        mend = _rewrite(root, skill, lambda now: quote_values(now.head) + now.body)
        yield fault("warning", message=message, fix="Put the value in quotes.", mend=mend)
    if not name:
        line = f"---\nname: {quoted(skill.name)}\n"
        absent = "name" not in document.fields
        mend = _rewrite(root, skill, lambda now: line + now.head.partition("\n")[2] + now.body)
        message, fix = f"{skill.name} has no `name`.", f"Add: name: {skill.name}"
        yield fault("error", token="name", message=message, fix=fix, mend=mend if absent else None)
    elif name != skill.name or not re.fullmatch(NAME, name):
        message = f"The name `{name}` must be its folder's, in small letters, digits and hyphens."
        at, fix = line_of(document.head, "name:"), "Rename the one to match the other."
        yield fault("warning", line=at, token=name, message=message, fix=fix)
    if not 0 < len(skill.description) <= DESCRIPTION_LIMIT:
        message = f"{skill.name} needs a `description` of 1 to {DESCRIPTION_LIMIT:,} characters."
        at, fix = line_of(document.head, "description:"), "Say what it does and when to use it."
        severity: Severity = "warning" if skill.description else "error"
        yield fault(severity, line=at, token="description", message=message, fix=fix)
    strict = [
        each for each in skill.seen_by if not registry.instruction_files(each).skill_may_have_bom
    ]
    if document.bom and strict:
        message = f"{', '.join(strict)} leaves {skill.name} out: it begins with a byte order mark."
        mend = None if skill.personal else partial(_drop_bom, root, skill.path)
        yield fault("error", token="BOM", message=message, fix="Save it without one.", mend=mend)


def _cut_steps(root: Path, skill: Skill) -> Iterator[Fault]:
    document = skill.document
    if len(document.body) <= SURVIVING_CHARACTERS:
        return
    lines = document.body.split("\n")
    ends = accumulate(len(line) + 1 for line in lines)
    kept = sum(end <= SURVIVING_CHARACTERS for end in ends)
    sections, numbered = _steps_in(lines)
    steps = sorted({*(section.line for section in sections), *numbered})
    limit = f"after a compaction only its first {SURVIVING_CHARACTERS:,} characters are kept"
    if lost := [number for number in steps if number > kept]:
        alone = len(sections) == 1 and _size(lines, sections[0]) <= SURVIVING_CHARACTERS
        yield Fault(
            "steps-cut",
            "error" if steps[0] > kept else "warning",
            skill.path,
            document.line_in_file(lost[0]),
            lines[lost[0] - 1].strip()[:80],
            f"The steps of {skill.name} are too far down: {limit}.",
            "Move the steps to the top.",
            _rewrite(root, skill, _with_steps_first) if alone else None,
        )
    elif not steps:
        at = document.line_in_file(kept + 1)
        message = f"{skill.name} is cut from here: {limit}."
        fix = "Put what matters first, and the rest in files that it links to."
        yield Fault("steps-cut", "warning", skill.path, at, lines[kept].strip()[:80], message, fix)


def _steps_in(lines: list[str]) -> tuple[list[PagePart], list[int]]:
    """The outermost sections of steps, and their numbered lines; with no section, all of those."""
    outline = read_outline(lines)
    sections: list[PagePart] = []
    every = read_sections(outline, len(lines))
    is_titled = len(every) > 1 and every[0].holds(every[-1].line)
    for section in every[1:] if is_titled else every:
        if _STEPS.search(section.title) and not (sections and sections[-1].holds(section.line)):
            sections.append(section)
    prose = [line for section in sections for line in section.body] or outline.prose
    steps = (line for line in prose if line.number not in outline.fenced)
    return sections, [line.number for line in steps if _NUMBERED.match(line.text)]


def _size(lines: list[str], section: PagePart) -> int:
    return sum(len(line) + 1 for line in lines[section.line - 1 : section.end])


def _with_steps_first(document: MarkdownFile) -> str:
    lines = document.body.removesuffix("\n").split("\n")
    steps = _steps_in(lines)[0][0]
    # Just above the first heading that would end them, so that they swallow no other text.
    peers = (each.line - 1 for each in read_outline(lines).headings if each.level == steps.level)
    top = min(peers)
    if sum(map(len, lines[:top])) + top + _size(lines, steps) > SURVIVING_CHARACTERS:
        top = 0
    moved = [*lines[steps.line - 1 : steps.end], ""]
    body = [*lines[:top], *moved, *lines[top : steps.line - 1], *lines[steps.end :]]
    return document.head + "\n".join(body) + "\n"


def _broken_links(skill: Skill) -> Iterator[Fault]:
    outline = read_outline(skill.document.body.split("\n"))
    for line in (each for each in outline.prose if each.number not in outline.fenced):
        for target in (first or second for first, second in _LINK.findall(line.text)):
            kind = next((k for k in ("example", "checklist") if f"{k}s/" in target), None)
            if kind and not os.path.exists(skill.path.parent / target):
                at = skill.document.line_in_file(line.number)
                message = f"{skill.name} points to the {kind} {target}, which does not exist."
                fix = "Restore the file, or remove the line."
                yield Fault(f"missing-{kind}", "error", skill.path, at, target, message, fix)


def _rewrite(
    root: Path, skill: Skill, change: Callable[[MarkdownFile], str]
) -> Callable[[], None] | None:
    def mend() -> None:
        with locked(repository_file(skill.path, root)):
            write_text(skill.path, change(read_document(skill.path)))

    return None if skill.personal else mend


def _drop_bom(root: Path, path: Path) -> None:
    with locked(repository_file(path, root)):
        write_bytes(path, (read_bytes(path) or b"").removeprefix(BOM_UTF8))
