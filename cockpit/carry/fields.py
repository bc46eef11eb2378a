"""An item's priority and dates, in the forms of Obsidian's Tasks plugin.

Those are `[name:: value]`, `(name:: value)`, and an emoji near the end of the line. Tasks reads a
line from its end until it meets something unknown, so what it does not know is written first.
"""

import re
from collections.abc import Mapping

_DATES = {
    "created": "➕",
    "start": "🛫",
    "scheduled": "⏳⌛",
    "due": "📅📆🗓",
    "completion": "✅",
    "cancelled": "❌",
}
_OTHERS = {"repeat": "🔁", "oncompletion": "🏁", "id": "🆔", "dependson": "⛔"}
_PRIORITIES = {"highest": "🔺", "high": "⏫", "medium": "🔼", "low": "🔽", "lowest": "⏬"}
_OURS = ("promoted", "reason")
_MEANINGS = {
    sign: name for name, signs in (_DATES | _OTHERS | _PRIORITIES).items() for sign in signs
}
SIGNS = "".join(_MEANINGS)

NAME = "|".join(["priority", *_DATES, *_OTHERS, *_OURS])
_BRACKETED = rf"""(?xi) (?<![^\S\n]) [^\S\n]*+ (?:
      \[({NAME})\s?:: ((?:[^\[\]]++ | \[\[[^\[\]]*+\]\] | \[[^\[\]]*+\])*+)\]
    | \(({NAME})\s?:: ([^()]*+)\) ) (?:,(?=\s*+[\[(]\w++\s?::))?"""
_LAST_SIGN = rf"""(?x) (?:
      ([{"".join(_PRIORITIES.values())}]) \ufe0f?
    | ([{"".join(_DATES.values())}]) \ufe0f? \s*+ (\d[\d./-]{{5,9}})
    | (🔁) \ufe0f? \s*+ (every(?:\s*+[\w,!]++)*+)
    | ([🏁🆔⛔]) \ufe0f? \s*+ ([\w,-]++)
    ) ((?:\s++\#[^\s\#]++)*+) \s*+$"""
_LONGEST_TAIL = 200


def split_fields(body: str) -> tuple[str, dict[str, str], dict[str, str]]:
    """The text without its fields, each field's value, and each as it was written."""
    values: dict[str, str] = {}
    written: dict[str, str] = {}

    def take(field: re.Match[str]) -> str:
        name = (field[1] or field[3]).lower()
        values[name], written[name] = (field[2] or field[4] or "").strip(), field[0].strip()
        written[name] = written[name].removesuffix(",")
        return ""

    text = re.sub(_BRACKETED, take, body) if "::" in body else body
    while not text.isascii() and (sign := re.search(_LAST_SIGN, tail := text[-_LONGEST_TAIL:])):
        emoji, *value = filter(None, sign.groups()[:-1])
        name = _MEANINGS[emoji] if value else "priority"
        if name in values:
            break
        values[name] = value[0] if value else _MEANINGS[emoji]
        written[name] = tail[sign.start() : sign.start(8)].strip()
        text = text[: len(text) - len(tail) + sign.start()].rstrip() + sign[8]
    # The signs were taken from the end backwards.
    in_order = sorted(values, key=lambda name: body.rfind(written[name]))
    return text.strip(), {name: values[name] for name in in_order}, written


def render_fields(values: Mapping[str, str], written: Mapping[str, str]) -> str:
    """A field keeps the form in which it was `written`, and a new one follows the line's form."""
    uses_signs = any(each[0] in SIGNS for each in written.values())

    def spelt(name: str, value: str) -> str:
        if name in written and split_fields(written[name])[1] == {name: value}:
            return written[name]
        if uses_signs and name in _DATES:
            return f"{_DATES[name][0]} {value}"
        is_signed = uses_signs and name == "priority" and value in _PRIORITIES
        return _PRIORITIES[value] if is_signed else f"[{name}:: {value}]"

    fields = {name: spelt(name, value) for name, value in values.items()}
    order = sorted(fields, key=lambda name: (fields[name][0] in SIGNS, name not in _OURS))
    return "".join(f" {fields[name]}" for name in order)
