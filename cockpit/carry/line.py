"""One item's line: a checkbox, the text, its fields and a block id.

Whatever in a text could be taken for one of these, or would end the line, is written as a numeric
character reference such as `&#10;`. Markdown shows those as the characters themselves, and
backslashes typed by hand need no care.
"""

import re
from collections.abc import Mapping, Sequence

import msgspec

from cockpit.carry.fields import SIGNS, render_fields, split_fields
from cockpit.prose.markdown import BULLET_MARK, is_fence

ID_PATTERN = r"\^(c-[0-9A-Za-z]{4,32})"
_ID = re.compile(ID_PATTERN)
LIST_ITEM = re.compile(
    rf"""(?P<indent>[ \t\xa0]*+)
        (?P<bullet>(?:{BULLET_MARK}|[–—])(?:\s++|(?=\[)))?
        (?:\[(?P<box>[\ \xa0]?[-xX]?[\ \xa0]?|\S(?=\]\s))\](?!\()\s*+)?""",
    re.VERBOSE,
)
# What `carry add` writes by default. It needs none of the slower patterns.
_USUAL_LINE = re.compile(r"- \[ \] ([^\[:]+) (\[created:: ([0-9-]+)\]) \^c-[0-9a-z]{8}")
_UNSAFE = r"""(?x) [\x00-\x08\x0a-\x1f\x7f-\xa0] | \u2028 | \u2029 | \ufeff | \A\s | \s\Z
    | &(?=\#) | \^(?=c-) | [\[(](?=[\w\s-]*+::) | <(?=!--) | %(?=%)"""
_NO_TEXT = r"\s*+(?:$|[>|<]|#[#\s]|---)"
_MOST_WRAPPED = 20  # lines
_REFERENCE = re.compile(r"&#(\d{1,6});")


class ItemLine(msgspec.Struct, frozen=True):
    """A line's parts, still escaped, so that what a command leaves alone keeps its spelling."""

    text: str
    fields: Mapping[str, str] = {}
    box: str = " "
    lead: str = "- "
    written: Mapping[str, str] = {}  # each field as the note has it

    def render(self, item_id: str) -> str:
        fields = render_fields(self.fields, self.written)
        return f"{self.lead}[{self.box}] {self.text}{fields} ^{item_id}"

    def with_fields(self, **changes: object) -> "ItemLine":
        """Set fields, and remove those given as None."""
        fields = dict(self.fields)
        for name, value in changes.items():
            if value is None:
                fields.pop(name, None)
            else:
                fields[name] = _escape_field(value)
        return msgspec.structs.replace(self, fields=fields)


def parse_line(line: str) -> ItemLine:
    if "\n" in line:
        line = " ".join([line.partition("\n")[0].rstrip(), *map(str.strip, line.split("\n")[1:])])
    if line.isascii() and (usual := _USUAL_LINE.fullmatch(line)):
        return ItemLine(usual[1].strip(), {"created": usual[3]}, written={"created": usual[2]})
    start = LIST_ITEM.match(line)
    assert start is not None  # every part of the pattern is optional
    text, fields, written = split_fields(split_id(line[start.end() :])[0])
    return ItemLine(
        text=text,
        fields=fields,
        written=written,
        box=(start["box"] or "").strip() or " ",
        lead=f"{start['indent']}{(start['bullet'] or '-').strip()} ",
    )


def head_length(lines: Sequence[str], start: int = 0) -> int:
    """The number of lines over which the item at `start` is wrapped. Its id ends it."""
    length = 1
    for at in range(start + 1, min(start + _MOST_WRAPPED, len(lines))):
        line, item = lines[at], LIST_ITEM.match(lines[at])
        opens_block = is_fence(line) or re.match(_NO_TEXT, line)
        is_item = item and (item["bullet"] or item["box"] is not None)
        if _ID.search(lines[at - 1]) or opens_block or is_item:
            break
        # A line that is not indented may be the user's own, unless the item clearly ends on it.
        is_indented = line[0].isspace() and length == at - start
        if is_indented or split_id(line)[1] or split_fields(line)[1]:
            length = at - start + 1
    return length


def split_id(line: str) -> tuple[str, str | None]:
    """A line without its closing block id, and that id."""
    head, caret, tail = line.rpartition("^")
    found = _ID.fullmatch(caret + tail.rstrip())
    return (head, found[1]) if found else (line, None)


def escape(text: str) -> str:
    encodable = text.encode(errors="replace").decode()
    escaped = re.sub(_UNSAFE, _reference, encodable)
    return re.sub(f"[{SIGNS}]", _reference, escaped) if split_fields(escaped)[1] else escaped


def _reference(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"


def unescape(text: str) -> str:
    return _REFERENCE.sub(_character, text) if "&#" in text else text


def _character(reference: re.Match[str]) -> str:
    code = int(reference[1])
    return reference[0] if 0xD800 <= code <= 0xDFFF else chr(code)


def _escape_field(value: object) -> str:
    return escape(str(value)).replace("[", "&#91;").replace("]", "&#93;")
