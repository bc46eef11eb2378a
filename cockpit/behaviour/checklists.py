"""Checklists: a moment, and the headings that a reply at that moment must show."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.folders import is_inside
from cockpit.base.redact import scrub
from cockpit.base.text import one_line, slug
from cockpit.behaviour.documents import create_file, read_document
from cockpit.behaviour.project_files import NamedFiles
from cockpit.behaviour.rules import valid_name
from cockpit.handoff.outline import read_outline
from cockpit.handoff.page import Page
from cockpit.repo.project import Project

FOLDER = ".agents/checklists"
MOST_HEADINGS = 7
_PLACES = (
    *(f"{folder}checklists/*.md" for folder in (".agents/", ".claude/", ".codex/", "docs/", "")),
    *(f"{folder}*[Cc][Hh][Ee][Cc][Kk][Ll]*.md" for folder in (".agents/", ".claude/", "docs/", "")),
)


class Moment(StrEnum):
    PLANNING = "planning"
    DONE = "done"
    CLAIM = "claim"
    ALWAYS = "always"

    @property
    def phrase(self) -> str:
        return _WORDING[self][0]

    @property
    def usual_headings(self) -> tuple[str, ...]:
        return _WORDING[self][1:]


_WORDING = {
    Moment.PLANNING: ("Before planning", "Goal", "Options", "Risks", "Plan"),
    Moment.DONE: ("Before claiming done", "Changed", "Verified", "Not verified"),
    Moment.CLAIM: ("Before answering a claim", "Evidence", "Against", "Verdict"),
    Moment.ALWAYS: ("In every reply", "Checked", "Answer"),
}
_NAMED_BY = {
    Moment.DONE: r"\b(?:done|finish\w*|complet\w+|commit\w*|ship\w*|merg\w+|push\w*)\b",
    Moment.PLANNING: r"\b(?:plan\w*|design\w*|start\w*)\b",
    Moment.CLAIM: r"\b(?:claims?|agree\w*|assert\w*|challeng\w+|opinions?)\b",
}
_ASKS_FOR_A_PLAN = (
    r"(?:^|[.?!] |\b(?:a|your|please|let'?s|you|and|first) )plan\b|\bpropose\b"
    r"|\bhow (?:should|would|shall) (?:we|you|i)\b|\bwhat(?:'s| is) the (?:plan|best way)\b"
)
_GIVES_A_PLAN = r"^\W{0,6}(?:\w+ )?plan\W{0,4}$|\bhere(?:'s| is) (?:my|the|a) plan\b"
_MAKES_A_CLAIM = (
    r"\bi (?:think|believe|bet|reckon|suspect|assume|claim)\b"
    r"|\bi(?:'m| am) (?:\w+ )?(?:sure|certain)\b"
    r"|\b(?:right|correct|agreed?|isn't it|no)\?|\b(?:do|don't|would) you agree\b"
    r"|\b(?:obviously|clearly|surely|definitely|is caused by|must be the|the (?:problem|bug) is)\b"
)
# A prompt that opens with a statement, such as "Redis is the bottleneck."
_STATES = (
    r"\A(?!(?:ok|okay|yes|yeah|no|please|let'?s|can|could|here|there|this|that|it|what|why|how|where"
    r"|if|when|check|make|tell|show|add|fix|find|see|i|we|you)\b)"
    r"(?:[\w()'`./-]{1,40} ){1,4}(?:is|are|isn't|aren't|causes|doesn't|can't|never|always) "
    r"[^?\n]{1,120}?(?:[.!](?:\s|\Z)|\Z)"
)
_AGREES = (
    r"\byou(?:'re| are) (?:\w+ )?(?:right|correct)\b|\b(?:good|great) (?:catch|point)\b"
    r"|\bi agree\b|^\W{0,4}(?:agreed|exactly)\b"
)
_FINISHED = r"(?:done|finished|completed?|fixed|implemented|resolved|ready)"
_CLAIMS_DONE = (
    rf"(?:^\W{{0,6}}|[.!] |\b(?:all|is|are|now|been|i|i've|have|it's|that's) ){_FINISHED}\b"
    r"|\b(?:tests|checks) (?:now |all )?pass\b|\b(?:now works|works now|should now work)\b"
)
_ASKS_IF_DONE = rf"\b{_FINISHED}\b[^.?\n]{{0,40}}\?"
_LEAD_IN = re.compile(r"[\W_]{0,12}(?:\d{1,2}[.)][\W_]{1,6})?")


class Checklist(Struct, frozen=True):
    name: str
    path: Path
    moment: Moment
    headings: tuple[str, ...]
    triggers: tuple[str, ...] = ()  # phrases that bring the moment, beside the built-in ones
    problem: str | None = None
    has_moment: bool = True  # False for a file that does not say when it applies

    @property
    def occasion(self) -> str:
        return self.moment.phrase if self.has_moment else "When it applies"

    def applies(self, prompt: str, reply: str, *, changed_files: bool) -> bool:
        prompt, reply = (text.casefold().replace("’", "'") for text in (prompt, reply))
        if any(each.casefold() in text for each in self.triggers for text in (prompt, reply)):
            return True
        match self.moment:
            case Moment.PLANNING:
                return _says(prompt, _ASKS_FOR_A_PLAN) or _says(reply, _GIVES_A_PLAN)
            case Moment.CLAIM:
                return _says(prompt, f"{_MAKES_A_CLAIM}|{_STATES}") or _says(reply, _AGREES)
            case Moment.DONE:
                return _says(prompt, _ASKS_IF_DONE) or (
                    changed_files and _says(reply, _CLAIMS_DONE)
                )
            case Moment.ALWAYS:
                return True


def moment_in(text: str) -> Moment:
    """The moment that some words, such as `before I say it is done`, speak of."""
    named = (moment for moment, words in _NAMED_BY.items() if _says(text.casefold(), words))
    return next(named, Moment.ALWAYS)


def find_checklists(project: Project, page: Page) -> dict[str, Checklist]:
    """Those in the usual places, and those that the handoff names."""
    paths: dict[str, Path] = {}
    for place in _PLACES:
        for path in sorted(project.root.glob(place)):
            if path.stem.lower() != "readme" and is_inside(path, project.root):
                paths.setdefault(slug(path.stem, 64), path)
    paths |= NamedFiles(project, page).of_kind("checklist", set(paths))
    return {name: _read(name, path) for name, path in paths.items()}


def create_checklist(root: Path, name: str, moment: Moment, headings: Sequence[str] = ()) -> Path:
    """Each heading may be followed by `: what to put under it`."""
    if len(headings) > MOST_HEADINGS:
        raise Refused(f"A checklist has {MOST_HEADINGS} headings at most. Put the rest in a skill.")
    lines = ["---", f"moment: {moment}", "---", "", f"# {moment.phrase}", ""]
    lines.append("Show each of these headings in the reply, with what you found under it.")
    for heading in headings or moment.usual_headings:
        title, _, question = one_line(scrub(heading)).partition(": ")
        if not words_in(title):
            raise Refused("A heading needs a word in it, such as Evidence.")
        lines += ["", f"## {title.strip('# ')}", *(["", f"- {question}"] if question else [])]
    return create_file(root / FOLDER / f"{valid_name(name)}.md", root, "\n".join(lines) + "\n")


def heading_lines(reply: str, headings: Sequence[str]) -> dict[str, int]:
    """Where the reply first shows each heading: after `#`, in bold, or as a label."""
    shown = list(_labels(reply))
    places = {
        heading: next((at for at, label, loose in shown if _is(heading, label, loose)), None)
        for heading in headings
    }
    return {heading: at for heading, at in places.items() if at is not None}


def _labels(reply: str) -> Iterator[tuple[int, str, bool]]:
    fenced = False
    for at, line in enumerate(each.strip() for each in reply.split("\n")):
        fenced ^= line.startswith(("```", "~~~"))
        if not fenced and not line.startswith(">") and (lead := _LEAD_IN.match(line)):
            label = re.split(r"[:：(—]|\*\*|__| - ", line[lead.end() :][:200], maxsplit=1)[0]
            yield at, " ".join(words_in(label)), line.startswith("#")


def _is(heading: str, label: str, may_go_on: bool) -> bool:
    wanted = next(_labels(heading), (0, "", False))[1]
    return label == wanted or (may_go_on and label.startswith(f"{wanted} "))


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _says(text: str, pattern: str) -> bool:
    return re.search(pattern, text, re.MULTILINE) is not None


def _read(name: str, path: Path) -> Checklist:
    document = read_document(path)
    found = read_outline(document.body.split("\n")).headings
    has_title = len(found) > 1 and found[0].level < min(each.level for each in found[1:])
    title = found[0].title if found and (has_title or len(found) == found[0].level == 1) else ""
    below = found[1:] if title else found
    level = min((each.level for each in below), default=0)
    stated = document.text("moment")
    moment = moment_in(stated or f"{title} {name}")
    problem = document.problem if document.head or not document.body else None
    if moment is Moment.ALWAYS and stated.casefold() not in ("", "always"):
        problem = f"`{stated}` is not a moment. Choose from {', '.join(Moment)}."
    triggers = document.fields.get("triggers", [])
    phrases = triggers.split(",") if isinstance(triggers, str) else triggers
    return Checklist(
        name,
        path,
        moment,
        tuple(each.title for each in below if each.level == level),
        tuple(each.strip() for each in phrases if isinstance(each, str) and each.strip()),
        problem,
        has_moment=bool(stated) or moment is not Moment.ALWAYS,
    )
