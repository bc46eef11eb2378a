"""Markdown files with front matter, as skills and checklists are."""

import json
import os
import re
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, decode, locked, read_bytes, write_text
from cockpit.base.text import one_line
from cockpit.prose import front_matter
from cockpit.repo.links import repository_file

_BARE_VALUE = r"""(?m)^([\w-]++: ++)([^\s"'\[{|>][^\n:]*+:.*)$"""


class MarkdownFile(Struct, frozen=True):
    head: str = ""  # the front matter as it is written
    body: str = ""
    bom: bool = False
    fields: dict[str, Any] = {}
    problem: str | None = None  # why there are no fields
    sloppy: bool = False  # not YAML until its values are quoted, which the clients forgive

    def text(self, field: str) -> str:
        value = self.fields.get(field)
        return one_line(value) if isinstance(value, str) else ""

    def line_in_file(self, line_in_body: int) -> int:
        return self.head.count("\n") + line_in_body


def read_document(path: Path) -> MarkdownFile:
    """Never raises: one bad file costs one skill."""
    try:
        content = read_bytes(path, limit=MIB) or b""
        head, body = front_matter.split(decode(content, path.name))
    except (Refused, OSError) as error:
        return MarkdownFile(problem=str(error))
    read = (head, body, content.startswith(BOM_UTF8))
    if not head:
        return MarkdownFile(
            *read, problem="It does not begin with front matter between lines of ---."
        )
    try:
        return MarkdownFile(*read, front_matter.parse(head))
    except Refused as error:
        with suppress(Refused):
            return MarkdownFile(*read, front_matter.parse(quote_values(head)), sloppy=True)
        return MarkdownFile(*read, problem=str(error))


def quote_values(head: str) -> str:
    """Quote each bare value that holds a colon."""
    return re.sub(_BARE_VALUE, lambda found: found[1] + quoted(found[2]), head)


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # a JSON string is a YAML string


def create_file(path: Path, root: Path, text: str) -> Path:
    """Write a new file in the project, and never over one that is there."""
    with locked(repository_file(path, root)):
        if os.path.lexists(path):
            raise Refused(f"{path.relative_to(root)} exists. Edit it, or choose another name.")
        write_text(path, text, private=False)
    return path
