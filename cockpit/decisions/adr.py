"""Architecture decision records: listing them, and writing the next in the style of the last."""

import datetime
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, takewhile
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, read_text, write_text
from cockpit.base.folders import is_inside
from cockpit.base.text import slug
from cockpit.decisions.files import adr_folder, adr_folders
from cockpit.decisions.lines import Decision
from cockpit.prose.dates import leading_date, read_date
from cockpit.prose.markdown import outside_fences
from cockpit.repo.project import Project

# Compiled at their first use: every session's start imports this, and few projects have records.
_FILE_NAME = (
    r"(?i)(?!\d{4}-\d\d-\d\d)(?P<prefix>[a-z]{0,12}[-_ ]?)(?P<number>\d{1,6})"
    r"(?:(?P<joint>[-_ .]{1,3})(?P<words>.+))?\.(?:md|markdown)"
)
_TITLE = (
    r"(?i)# +(?:(?P<before>\[?(?:[a-z]{2,8}[- #]{0,2})?)(?P<number>\d{1,6})"
    r"(?P<after>\]?[ .:)—–-]{1,4}))?(?P<title>.*)"
)
_PROPERTY = r"(?i)([-*|]? ?\**(status|date|title)\**(?::| +\|)\**) *[^|]*?( *+\|?)"
_OWN_STYLE = "# 0. Title\n\nDate:\n## Status\n## Context\n## Decision\n## Consequences\n"


class Adr(Struct, frozen=True):
    number: int
    title: str
    date: datetime.date | None
    path: Path


def read_adrs(project: Project) -> list[Adr]:
    """The records of the notes and of every worktree, by number."""
    adrs = []
    for number, path in _numbered_files(project):
        text = _text(path)
        title = _title(text.split("\n"), number)
        dated = re.search(r"(?i)\bdate\b\W{0,9}(.*)", text)
        day = read_date(leading_date(dated[1])) if dated else None
        adrs.append(Adr(number, title or path.stem, day, path))
    return adrs


def write_adr(project: Project, decision: Decision) -> Path:
    """The caller holds the lock that keeps two records from getting one number."""
    folder, existing = adr_folder(project), _numbered_files(project)
    last = max((number for number, _ in existing), default=0)
    models = [each for each in existing if each[1].parent == folder] or existing
    model_number, model = models[-1] if models else (0, None)
    path = folder / _file_name(model.name if model else "0000-title.md", last + 1, decision.text)
    draft = AdrDraft(last + 1, decision)
    style = _text(model) if model else ""
    content = draft.like(style if "\n#" in f"\n{style}" else _OWN_STYLE, model_number)
    write_text(path, content, private=not folder.is_relative_to(project.root))
    return path


class AdrDraft(Struct, frozen=True):
    number: int
    decision: Decision

    def like(self, model: str, model_number: int) -> str:
        """The model's title form, properties and headings, around this decision."""
        decision = self.decision
        lines = [line for _, line in outside_fences(model)]
        status = "accepted" if re.search(r"(?i:status)\W+[a-z]", model) else "Accepted"
        properties = {"status": status, "date": str(decision.date)}
        unplaced = {"why": decision.why, "decision": decision.text}
        sections = []
        for heading in dict.fromkeys(line.rstrip() for line in lines if line.startswith("## ")):
            role = _role(heading)
            sections += [heading, properties.get(role) or unplaced.pop(role, "")]
        model_head = list(takewhile(lambda line: not line.startswith("## "), lines))
        head = "\n".join(self._head(model_head, model_number, properties))
        parts = [
            re.sub(r"\n{3,}", "\n\n", head).strip(),
            unplaced.get("why"),
            decision.supersedes and f"Supersedes: {decision.supersedes}",
            *sections,
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def _head(self, lines: list[str], model_number: int, values: dict[str, str]) -> Iterator[str]:
        """The model's lines above its first section, less what they say of its own subject."""
        values = values | {"title": json.dumps(self.decision.text, ensure_ascii=False)}
        for line, following in pairwise([*lines, ""]):
            is_table_header = following.startswith(("|-", "| -", "|:"))
            if title := re.fullmatch(_TITLE, line):
                yield f"# {self._numbering(title, model_number)}{self.decision.text}"
            elif known := re.fullmatch(_PROPERTY, line[:200].rstrip()):
                yield f"{known[1]} {values[known[2].lower()]}{known[3]}"
            elif is_table_header or not line.strip("-|: "):
                yield line

    def _numbering(self, title: re.Match[str], model_number: int) -> str:
        if not title["number"] or int(title["number"]) != model_number:
            return ""
        return f"{title['before']}{self.number:0{len(title['number'])}}{title['after']}"


def _role(heading: str) -> str:
    name = heading.lower().strip("#*:0123456789. ")
    if name in ("status", "date"):
        return name
    if re.search(r"context|problem|why|rationale|reason|motivation|background", name):
        return "why"
    return "decision" if re.search(r"decision$|outcome|solution|chosen", name) else ""


def _title(lines: list[str], number: int) -> str | None:
    for title in filter(None, (re.fullmatch(_TITLE, line) for line in lines)):
        is_numbered = title["number"] and int(title["number"]) == number
        return (title["title"] if is_numbered else title[0].lstrip("#")).strip()
    return None


def _file_name(model: str, number: int, text: str) -> str:
    name = re.fullmatch(_FILE_NAME, model)
    assert name is not None  # it was listed by this pattern
    stem = f"{name['prefix']}{number:0{len(name['number'])}}"
    if name["joint"]:
        spaced = name["words"] if re.search("[-_ ]", name["words"]) else name["joint"]
        between = max("-_ ", key=spaced.count)
        stem += name["joint"] + (slug(text, 60) or "decision").replace("-", between)
    return stem + Path(model).suffix


def _numbered_files(project: Project) -> list[tuple[int, Path]]:
    found: dict[str, tuple[int, Path]] = {}
    for folder in filter(Path.is_dir, adr_folders(project)):
        for path in folder.iterdir():
            name = re.fullmatch(_FILE_NAME, path.name)
            if name and is_inside(path, folder):
                found.setdefault(path.name, (int(name["number"]), path))
    return sorted(found.values())


def _text(path: Path) -> str:
    with suppress(Refused, OSError):  # an unreadable record still holds its number
        return read_text(path, limit=MIB) or ""
    return ""
