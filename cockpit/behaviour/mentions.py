"""The names of skills, checklists, hooks and examples, as people write them."""

import re
from collections.abc import Iterator
from typing import Literal, get_args
from urllib.parse import unquote

from msgspec import Struct

from cockpit.base.text import clean
from cockpit.behaviour.habits_file import as_name

HabitPart = Literal["skill", "checklist", "hook", "example"]
KINDS: dict[str, HabitPart] = {kind: kind for kind in get_args(HabitPart)}
PLACEHOLDER = re.compile(r"(?i)\W*+(?:(?:none|no|n/a|tbd|todo|nothing)(?: .*|\W*)|)|<.*>")

_ASIDE = re.compile(r"(?<!\])\([^()]*+\)")
_LINK = re.compile(r"\[\[([^\[\]|]++)[^\[\]]*+\]\]|\[[^\[\]]*+\]\(([^()\s]++)\)")
_BETWEEN_NAMES = re.compile(r"[,、，]| and | & | · |(?<=`) (?=`)")
_BEFORE_DESCRIPTION = re.compile(r" (?:[—–→-]|--) |: | \| ")
_CODE = re.compile(r"`([^`]++)`")
_IN_A_SENTENCE = re.compile(
    r"(?i)`(?P<before>[^`\s]{1,200})` (?P<noun>skill|checklist|hook)\b"
    r"|\b(?P<kind>skill|checklist|hook|worked example) (?:in |at )?`(?P<after>[^`\s]{1,200})`"
)
_LONGEST_NAME = 4  # words; anything longer is a sentence


class HabitMention(Struct, frozen=True):
    kind: HabitPart
    token: str
    line: int = 0

    @property
    def target(self) -> str:
        """The token as a path: with no anchor, line number or URL escape."""
        path = re.sub(r":\d{1,6}(?:-\d{1,6})?$", "", self.token.partition("#")[0])
        return clean(unquote(path))

    @property
    def is_path(self) -> bool:
        return "/" in self.target[1:]  # `/name` is how a skill is invoked

    @property
    def name(self) -> str:
        """What it is called, whether it was written as a name, a command or a path."""
        last = self.target.removesuffix("/SKILL.md").rstrip("/").rpartition("/")[2]
        return as_name(re.sub(r"(?<=.)\.\w{1,4}$", "", last))


def listed_names(text: str) -> Iterator[str]:
    """Those of a list such as `one, two (for plans)` or `one — for plans, reviews`."""
    text = _LINK.sub(lambda link: link[1] or link[2], _ASIDE.sub("", text))
    for group in text.split(";"):
        describing = False
        for piece in _BETWEEN_NAMES.split(group):
            name, *description = _BEFORE_DESCRIPTION.split(piece, maxsplit=1)
            # A description may hold commas: after one, only a name with its own begins anew.
            if (description or not describing) and (token := _token(name)):
                yield token
            describing |= bool(description)


def mentions_in_sentence(text: str, line: int) -> list[HabitMention]:
    """As in "Load the `tidy` skill before planning"."""
    return [
        HabitMention(
            KINDS[(found["noun"] or found["kind"]).lower().split()[-1]],
            found["before"] or found["after"],
            line,
        )
        for found in _IN_A_SENTENCE.finditer(text)
    ]


def _token(text: str) -> str | None:
    if code := _CODE.search(text):
        return None if PLACEHOLDER.fullmatch(code[1]) else code[1].strip()
    token = text.strip(" \t*|\"'“”").rstrip(".")
    is_a_name = len(token.split()) <= _LONGEST_NAME and not PLACEHOLDER.fullmatch(token)
    return token if is_a_name else None
