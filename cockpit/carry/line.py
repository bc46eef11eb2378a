"""One item's line: a checkbox, the text, `[name:: value]` fields and a block id.

Whatever in a text could be taken for one of these, or would end the line, is written as a numeric
character reference such as `&#10;`. Markdown shows those as the characters themselves, and
backslashes typed by hand need no care.
"""

import re
from collections.abc import Mapping

import msgspec

from cockpit.prose.markdown import BULLET_MARK

ID_PATTERN = r"\^(c-[0-9A-Za-z]{4,32})"
_ID = re.compile(ID_PATTERN)
LIST_ITEM = re.compile(
    rf"""(?P<indent>[ \t\xa0]*+)
        (?P<bullet>(?:{BULLET_MARK}|[–—])(?:\s++|(?=\[)))?
        (?:\[(?P<box>\ ?[-xX]?\ ?|\S(?=\]\s))\](?!\()\s*+)?""",
    re.VERBOSE,
)
# What `carry add` writes by default. It needs none of the slower patterns.
_USUAL_LINE = re.compile(r"- \[ \] ([^\[]+) \[created:: ([0-9-]+)\] \^c-[0-9a-z]{8}")
_FIELD = re.compile(
    r"""\[(priority|created|scheduled|promoted|completion|cancelled|reason)\ ?::
        ((?:[^\[\]]++ | \[\[[^\[\]]*+\]\] | \[[^\[\]]*+\])*+)\]""",
    re.VERBOSE | re.IGNORECASE,
)
_UNSAFE = r"""(?x) [\x00-\x08\x0a-\x1f\x7f-\x9f] | \u2028 | \u2029 | \ufeff | \A\s | \s\Z
    | &(?=\#) | \^(?=c-) | \[(?=[\w -]*+::) | <(?=!--) | %(?=%)"""
_REFERENCE = re.compile(r"&#(\d{1,5});")


class ItemLine(msgspec.Struct, frozen=True):
    """A line's parts, still escaped, so that what a command leaves alone keeps its spelling."""

    text: str
    fields: Mapping[str, str] = {}
    box: str = " "
    lead: str = "- "

    def render(self, item_id: str) -> str:
        fields = "".join(f" [{name}:: {value}]" for name, value in self.fields.items())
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
    if usual := _USUAL_LINE.fullmatch(line):
        return ItemLine(usual[1].strip(), {"created": usual[2]})
    start = LIST_ITEM.match(line)
    assert start is not None  # every part of the pattern is optional
    # Splitting gives text, name, value, text, name, value, text.
    pieces = _FIELD.split(split_id(line[start.end() :])[0])
    before_fields = "".join(text.removesuffix(" ") for text in pieces[:-1:3])
    return ItemLine(
        text=(before_fields + pieces[-1]).strip(),
        fields={pieces[at].lower(): pieces[at + 1].strip() for at in range(1, len(pieces), 3)},
        box=(start["box"] or "").strip() or " ",
        lead=f"{start['indent']}{(start['bullet'] or '-').strip()} ",
    )


def split_id(line: str) -> tuple[str, str | None]:
    """A line without its closing block id, and that id."""
    head, caret, tail = line.rpartition("^")
    found = _ID.fullmatch(caret + tail.rstrip())
    return (head, found[1]) if found else (line, None)


def escape(text: str) -> str:
    encodable = text.encode(errors="replace").decode()
    return re.sub(_UNSAFE, lambda unsafe: f"&#{ord(unsafe[0])};", encodable)


def unescape(text: str) -> str:
    return _REFERENCE.sub(_character, text) if "&#" in text else text


def _character(reference: re.Match[str]) -> str:
    code = int(reference[1])
    return reference[0] if 0xD800 <= code <= 0xDFFF else chr(code)


def _escape_field(value: object) -> str:
    return escape(str(value)).replace("[", "&#91;").replace("]", "&#93;")
