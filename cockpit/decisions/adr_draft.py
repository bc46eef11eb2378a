"""Writing the next architecture decision record, in the style of the last."""

import json
import os
import re
from collections.abc import Iterator
from itertools import chain, count, pairwise, takewhile
from pathlib import Path

from msgspec import Struct

from cockpit.base.files import write_text
from cockpit.base.text import slug
from cockpit.decisions.adr import FILE_NAME, FIRST_DATE, TITLE, adr_files, adr_text
from cockpit.decisions.files import adr_folder
from cockpit.decisions.lines import Decision
from cockpit.prose.markdown import front_matter_end, outside_fences
from cockpit.repo.project import Project

_PROPERTY = r"(?i)([-*|]? ?\**(status|date|title)\**(?::| +\|)\**) *[^|]*?( *+\|?)"
_OWN_STYLE = "# 0. Title\n\nDate:\n## Status\n## Context\n## Decision\n## Consequences\n"


def write_adr(project: Project, decision: Decision) -> Path:
    """The caller holds the lock that keeps two records from getting one number."""
    folder, existing = adr_folder(project), adr_files(project)
    models = [each for each in existing if each.path.is_relative_to(folder)] or existing
    model_number, model, _ = models[-1] if models else (0, None, None)
    number = 1 + max((each.number for each in existing if each.number < FIRST_DATE), default=0)
    if model_number >= FIRST_DATE:
        number = int(f"{decision.date:%Y%m%d}")
    name = folder / _file_name(model.name if model else "0000-title.md", number, decision.text)
    others = (name.with_stem(f"{name.stem}-{again}") for again in count(2))
    path = next(each for each in chain([name], others) if not os.path.lexists(each))
    draft, style = AdrDraft(number, decision), adr_text(model) if model else ""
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
            re.sub(r"\n{3,}", "\n\n", head).removeprefix("---\n---\n").strip(),
            unplaced.get("why"),
            decision.supersedes and f"Supersedes: {decision.supersedes}",
            *sections,
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def _head(self, lines: list[str], model_number: int, values: dict[str, str]) -> Iterator[str]:
        """The model's lines above its first section, less what they say of its own subject."""
        values = values | {"title": json.dumps(self.decision.text, ensure_ascii=False)}
        front_matter = front_matter_end(lines)
        lines = [it for at, it in enumerate(lines) if at >= front_matter or it[:1] != "#"]
        for line, following in pairwise([*lines, ""]):
            is_table_header = following.startswith(("|-", "| -", "|:"))
            if title := re.fullmatch(TITLE, line):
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


def _file_name(model: str, number: int, text: str) -> str:
    name = re.fullmatch(FILE_NAME, model)
    assert name is not None  # it was listed by this pattern
    digits = f"{number:0{len(name['number'].replace('-', ''))}}"
    if "-" in name["number"]:
        digits = f"{digits[:4]}-{digits[4:6]}-{digits[6:]}"
    stem = name["prefix"] + digits
    if name["joint"]:
        spaced = name["words"] if re.search("[-_ ]", name["words"]) else name["joint"]
        between = max("-_ ", key=spaced.count)
        stem += name["joint"] + (slug(text, 60) or "decision").replace("-", between)
    return stem + Path(model).suffix
