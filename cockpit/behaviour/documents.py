"""Markdown files with front matter, as skills and checklists are."""

import json
import os
import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, decode, locked, read_bytes, write_text
from cockpit.base.folders import confined
from cockpit.base.text import one_line

_FRONT_MATTER = re.compile(r"(?s)---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)")
_BARE_VALUE = re.compile(r"""(?m)^([\w-]++: ++)([^\s"'\[{|>].*)$""")
_FRONT_MATTER_LIMIT = 16_000
_NO_FRONT_MATTER = "It does not begin with front matter between two lines of ---."


class Document(Struct, frozen=True):
    path: Path
    fields: dict[str, Any] = {}
    head: str = ""  # the front matter as it is written
    body: str = ""
    bom: bool = False
    problem: str | None = None  # why there are no fields
    sloppy: bool = False  # not YAML until its values are quoted, which the clients forgive

    @property
    def body_line(self) -> int:
        return self.head.count("\n") + 1

    def text(self, field: str) -> str:
        value = self.fields.get(field)
        return one_line(value) if isinstance(value, str) else ""


def read_document(path: Path) -> Document:
    """Never raises: one bad file costs one skill."""
    try:
        content = read_bytes(path, limit=MIB) or b""
        text = decode(content, path.name)
    except (Refused, OSError) as error:
        return Document(path, problem=str(error))
    bom = content.startswith(b"\xef\xbb\xbf")
    if not (found := _FRONT_MATTER.match(text)):
        return Document(path, body=text, bom=bom, problem=_NO_FRONT_MATTER)
    source, head, body = found[1] or "", found[0], text[found.end() :]
    fields, problem = _parse(source)
    if problem and (forgiven := _parse(quote_values(source))[0]):
        return Document(path, forgiven, head, body, bom, sloppy=True)
    return Document(path, fields, head, body, bom, problem)


def quote_values(front_matter: str) -> str:
    """Quote each bare value that holds a colon."""
    return _BARE_VALUE.sub(
        lambda found: found[1] + quoted(found[2]) if ":" in found[2] else found[0], front_matter
    )


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # a JSON string is a YAML string


def create_file(path: Path, root: Path, text: str) -> Path:
    """Write a new file in the project, and never over one that is there."""
    with locked(confined(path, root)):
        if os.path.lexists(path):
            raise Refused(f"{path.relative_to(root)} exists. Edit it, or choose another name.")
        write_text(path, text, private=False)
    return path


def _parse(source: str) -> tuple[dict[str, Any], str | None]:
    import yaml

    if len(source) > _FRONT_MATTER_LIMIT:
        return {}, f"Its front matter is over {_FRONT_MATTER_LIMIT:,} characters."
    try:
        # Every scalar stays a string: a skill may be called `no` or `2024`.
        fields = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        return {}, f"Its front matter is not YAML: {getattr(error, 'problem', 'unreadable')}."
    if not isinstance(fields, dict):
        return {}, "Its front matter has no `key: value` lines."
    return fields, None
