"""Edit a JSON settings file as text, so that its comments, order and spacing stay."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from cockpit.base.errors import Refused

JsonPath = Sequence[str | int]

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?\*/|/\*.*)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r'^([ \t]++)"', re.MULTILINE)
_BOM = "\ufeff"


class _Member(NamedTuple):
    key: str | int
    start: int  # of the key, in an object
    value: int
    end: int


class JsonText:
    """A JSON object and its text. An empty text is an empty object, and the other way round."""

    def __init__(self, text: str, *, comments: bool = False) -> None:
        self._comments = comments
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indent = _FIRST_INDENT.search(text)
        self._indent = indent[1] if indent else "  "
        self._original, self._changed = text, False
        self._load(text if text.lstrip(_BOM).strip() else "{}\n")

    @property
    def text(self) -> str:
        if not self._changed:
            return self._original
        return "" if self._text.strip() == "{}" else self._text

    def get(self, place: JsonPath) -> Any:
        """The value at `place`, or None."""
        value = self._data
        for key in place:
            try:
                value = value[key]
            except (LookupError, TypeError):
                return None
        return value

    def object_at(self, place: JsonPath) -> dict[str, Any]:
        return dict(self._typed(place, dict, "an object"))

    def list_at(self, place: JsonPath) -> list[Any]:
        return list(self._typed(place, list, "a list"))

    def set(self, place: JsonPath, value: Any) -> None:
        """Put `value` at `place`, making the objects that lead there."""
        if self.get(place) == value:
            return
        if place[:-1] and self.get(place[:-1]) is None:
            self.set(place[:-1], {place[-1]: value})
        elif isinstance(place[-1], str) and place[-1] not in self.object_at(place[:-1]):
            self._insert(place[:-1], f"{json.dumps(place[-1])}: ", value)
        else:
            member = self._member(place)
            self._splice(member.value, member.end, self._dump(value, self._margin(member.start)))

    def append(self, place: JsonPath, value: Any) -> None:
        if self.list_at(place) or self.get(place) == []:
            self._insert(place, "", value)
        else:
            self.set(place, [value])

    def delete(self, place: JsonPath) -> None:
        """Remove what is at `place`, and each container that this leaves with nothing in it."""
        opening = self._member(place[:-1]).value
        siblings, _ = self._members(opening)
        member = self._member(place)
        start = len(self._text[: member.start].rstrip())
        if self._bare[start - 1] != self._text[start - 1]:
            # The line break ends a comment, so it has to stay unless another one follows.
            rest = self._text[member.end :].lstrip(" \t,")
            start = start if rest.startswith(("\r", "\n")) else member.start
        following = len(self._bare) - len(self._bare[member.end :].lstrip())
        text = self._text[:start] + self._text[member.end :]
        if self._bare[following] == ",":
            comma = following - (member.end - start)
            text = text[:comma] + text[comma + 1 :]
        elif len(siblings) > 1:
            comma = self._bare.index(",", siblings[-2].end)
            text = text[:comma] + text[comma + 1 :]
        self._splice(0, len(self._text), text)
        remaining, closing = self._members(opening)
        if not remaining and not self._text[opening + 1 : closing].strip():
            self._splice(opening + 1, closing, "")
            if place[:-1]:
                self.delete(place[:-1])

    def _load(self, text: str) -> None:
        # Comments and trailing commas become spaces, so positions hold for the original as well.
        self._text = text
        self._bare = " " + text[1:] if text.startswith(_BOM) else text
        if self._comments:
            self._bare = _COMMENT.sub(_blank, self._bare)
        self._plain = _TRAILING_COMMA.sub(_blank, self._bare) if self._comments else self._bare
        try:
            self._data = json.loads(self._plain)
        except json.JSONDecodeError as error:
            raise Refused(f"line {error.lineno}, column {error.colno}: {error.msg}") from None
        except RecursionError:
            raise Refused("it is nested too deeply") from None
        if not isinstance(self._data, dict):
            raise Refused("line 1: the settings must be a JSON object")

    def _typed(self, place: JsonPath, kind: type, name: str) -> Any:
        value = self.get(place)
        if value is not None and not isinstance(value, kind):
            raise Refused(f"`{'.'.join(map(str, place))}` must be {name}")
        return value or ()

    def _member(self, place: JsonPath) -> _Member:
        root = self._plain.index("{")
        member = _Member("", root, root, len(self._plain))
        for key in place:
            # Of two equal keys, JSON readers take the last.
            member = {each.key: each for each in self._members(member.value)[0]}[key]
        return member

    def _members(self, opening: int) -> tuple[list[_Member], int]:
        """The members of the container that opens here, and where it closes."""
        decode = json.JSONDecoder().raw_decode
        members: list[_Member] = []
        start = self._skip(opening + 1)
        while self._plain[start] not in "]}":
            key: str | int = len(members)
            value = start
            if self._plain[opening] == "{":
                key, value = decode(self._plain, start)
                value = self._skip(value)
            _, end = decode(self._plain, value)
            members.append(_Member(key, start, value, end))
            start = self._skip(end)
        return members, start

    def _insert(self, place: JsonPath, label: str, value: Any) -> None:
        opening = self._member(place).value
        members, closing = self._members(opening)
        margin = self._margin(opening) + self._indent
        if members and "\n" in self._text[opening : members[-1].start]:
            margin = self._margin(members[-1].start)
        end = len(self._text[:closing].rstrip())
        entry = f"{self._newline}{margin}{label}{self._dump(value, margin)}"
        if not members:
            self._splice(end, closing, entry + self._newline + self._margin(opening))
        elif "," in self._bare[members[-1].end : closing]:
            self._splice(end, end, entry + ",")
        else:
            self._splice(members[-1].end, end, "," + self._text[members[-1].end : end] + entry)

    def _dump(self, value: Any, margin: str) -> str:
        text = json.dumps(value, indent=self._indent, ensure_ascii=False)
        return text.replace("\n", self._newline + margin)

    def _margin(self, position: int) -> str:
        start = self._text.rfind("\n", 0, position) + 1
        return self._text[start : _end_of(_INDENT, self._text, start)]

    def _skip(self, position: int) -> int:
        return _end_of(_BETWEEN_VALUES, self._plain, position)

    def _splice(self, start: int, end: int, new: str) -> None:
        self._changed = True
        self._load(self._text[:start] + new + self._text[end:])


def _end_of(run: re.Pattern[str], text: str, position: int) -> int:
    found = run.match(text, position)
    return found.end() if found else position


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0]
