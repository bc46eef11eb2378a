"""Checklists: a moment, and the headings that a reply at that moment must show."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.behaviour.client_folders import agent_folders
from cockpit.behaviour.habits_file import as_name, valid_name
from cockpit.behaviour.markdown_file import create_file, read_document
from cockpit.behaviour.moments import Moment, has_come, moment_in
from cockpit.handoff.page.outline import read_outline
from cockpit.prose.markdown import outside_fences
from cockpit.repo.files import glob_inside

FOLDER = ".agents/checklists"
MOST_HEADINGS = 7  # of one that the cockpit writes
_MOST_READ = 50
_PATTERNS = ("checklists/*.md", "*[Cc][Hh][Ee][Cc][Kk][Ll]*.md")
_LABEL = r"[\W_]{0,12}(?:\d{1,2}[.)][\W_]{1,6})?(.*?)(?:[:：(—]|\*\*|__| - |$)"
_LONGEST_LABEL = 200


class Checklist(Struct, frozen=True):
    path: Path
    moment: Moment | None  # None if the file does not say when it applies
    headings: tuple[str, ...]
    triggers: tuple[str, ...] = ()  # phrases that bring the moment, beside the built-in ones
    problem: str | None = None

    @property
    def occasion(self) -> str:
        return self.moment.phrase if self.moment else "When it applies"

    def applies(self, prompt: str, reply: str, *, changed_files: bool) -> bool:
        said = f"{prompt}\n{reply}".casefold()
        if any(trigger.casefold() in said for trigger in self.triggers):
            return True
        return has_come(self.moment or Moment.ALWAYS, prompt, reply, changed_files=changed_files)


def checklist_paths(root: Path) -> dict[str, Path]:
    """Those in the usual places, by name."""
    paths: dict[str, Path] = {}
    folders = [*(f"{each}/" for each in agent_folders()), "docs/", ""]
    for place in (folder + pattern for pattern in _PATTERNS for folder in folders):
        for path in glob_inside(root, place):
            if path.stem.lower() != "readme":
                paths.setdefault(as_name(path.stem), path)
    return paths


def read_checklist(path: Path) -> Checklist:
    """Front matter is optional: without it, the title or the file's name tells the moment."""
    document = read_document(path)
    title, headings = _title_and_headings(document.body)
    stated = document.text("moment")
    moment = moment_in(stated or f"{title} {as_name(path.stem)}")
    problem = document.problem if document.head or not document.body else None
    if moment is Moment.ALWAYS and stated.casefold() not in ("", "always"):
        problem = f"`{stated}` is not a moment. Choose from {', '.join(Moment)}."
    listed = document.fields.get("triggers", [])
    phrases = listed.split(",") if isinstance(listed, str) else listed
    triggers = [each.strip() for each in phrases if isinstance(each, str) and each.strip()]
    return Checklist(
        path,
        moment if stated or moment is not Moment.ALWAYS else None,
        tuple(headings[:_MOST_READ]),
        tuple(triggers),
        problem,
    )


def create_checklist(root: Path, name: str, moment: Moment, headings: Sequence[str] = ()) -> Path:
    """Each heading may be followed by `: what to put under it`."""
    if len(headings) > MOST_HEADINGS:
        raise Refused(f"A checklist has {MOST_HEADINGS} headings at most. Put the rest in a skill.")
    lines = ["---", f"moment: {moment}", "---", "", f"# {moment.phrase}", ""]
    lines.append("Show each of these headings in the reply, with what you found under it.")
    for heading in headings or moment.usual_headings:
        title, _, question = one_line(scrub(heading), _LONGEST_LABEL).partition(": ")
        if not words_in(title):
            raise Refused("A heading needs a word in it, such as Evidence.")
        lines += ["", f"## {title.strip('# ')}", *(["", f"- {question}"] if question else [])]
    return create_file(root / FOLDER / f"{valid_name(name)}.md", root, "\n".join(lines) + "\n")


def heading_lines(reply: str, headings: Sequence[str]) -> dict[str, int]:
    """Where the reply first shows each heading: after `#`, in bold, or as a label."""
    wanted = {heading: _label(heading) for heading in headings}
    found: dict[str, int] = {}
    for at, line in _own_lines(reply):
        label = _label(line)
        for heading, words in wanted.items():
            if label == words or (line.startswith("#") and label[: len(words)] == words):
                found.setdefault(heading, at)
    return {heading: found[heading] for heading in headings if heading in found}


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _own_lines(reply: str) -> Iterator[tuple[int, str]]:
    """Neither code nor quotation."""
    for at, line in outside_fences(reply):
        if (line := line.strip()) and not line.startswith(">"):
            yield at, line


def _label(line: str) -> list[str]:
    """The words between a line's marks or number and whatever explains them."""
    return words_in(found[1]) if (found := re.match(_LABEL, line[:_LONGEST_LABEL])) else []


def _title_and_headings(body: str) -> tuple[str, list[str]]:
    """A first heading is the title if it outranks all others. The next level must show."""
    headings, title = read_outline(body.split("\n")).headings, ""
    if headings and headings[0].level < min((each.level for each in headings[1:]), default=2):
        title = headings.pop(0).title
    level = min((each.level for each in headings), default=0)
    return title, [each.title for each in headings if each.level == level]
