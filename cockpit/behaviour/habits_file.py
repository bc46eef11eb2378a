"""`.agents/habits.toml`: each habit in words, its probe, and its check at the end of a turn."""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, fingerprint, locked, read_text, write_text
from cockpit.base.text import one_line, slug
from cockpit.prose.words import FILLER
from cockpit.repo.links import repository_file

FILE = ".agents/habits.toml"
FORMAT = 1
TIME_LIMIT = 300
"""The seconds that all of a turn's commands may take together."""

NAME = r"(?=.{1,64}\Z)[a-z0-9]+(?:-[a-z0-9]+)*"
_OPENS_A_CONDITION = r"(?i)(?:when|whenever|before|after|if|while|on|at|always)\b"
_SMALL_WORDS = FILLER | {"please", "always"}
_Text = Annotated[str, Meta(max_length=10_000)]


class Rule(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    when: _Text = ""
    do: _Text = ""
    probe: _Text = ""
    expected: _Text = ""
    headings: bool = False  # the reply must show those of the habit's checklist
    run: _Text = ""  # must exit 0
    touched: tuple[str, ...] = ()  # one of these must have changed
    changed: tuple[str, ...] = ()  # `run` and `touched` apply to a turn that changed one of these
    timeout: Annotated[int, Meta(ge=1, le=TIME_LIMIT)] = 60

    @property
    def is_checked(self) -> bool:
        return bool(self.headings or self.run or self.touched)

    @property
    def checks(self) -> list[str]:
        """In words."""
        after = f"After a change to {', '.join(self.changed or ('code',))}"
        checks = [
            "The reply must show the checklist's headings" if self.headings else "",
            f"{after}, `{self.run}` must pass" if self.run else "",
            f"{after}, {' or '.join(self.touched)} must change too" if self.touched else "",
        ]
        return [check for check in checks if check]

    @property
    def trigger(self) -> str:
        when = one_line(self.when).rstrip(".,:") or "always"
        return when[0].upper() + when[1:] if re.match(_OPENS_A_CONDITION, when) else f"When {when}"

    @property
    def agreement(self) -> str:
        return f"{self.trigger} → {one_line(self.do)}" if self.when else one_line(self.do)


def rules_path(root: Path) -> Path:
    return repository_file(root / FILE, root)


def read_rules(root: Path) -> dict[str, Rule]:
    if not (text := read_text(rules_path(root), limit=MIB)):
        return {}
    import tomllib

    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refused(f"{FILE} is not valid TOML: {error}. Mend that line.") from error
    if not isinstance(version := document.pop("format", FORMAT), int):
        raise Refused(f"`format` in {FILE} is not a number. Write: format = {FORMAT}")
    if version > FORMAT:
        raise Refused(f"{FILE} was written by a newer cockpit. Upgrade to read it.")
    return {valid_name(name): _rule(name, table) for name, table in document.items()}


def update_rule(root: Path, name: str, **fields: Any) -> None:
    """Set some of a habit's fields. Comments and everything else in the file stay."""
    import tomlkit

    with locked(path := rules_path(root)):
        old = read_rules(root).get(valid_name(name), Rule())
        _rule(name, msgspec.to_builtins(old) | fields)
        document = tomlkit.parse(read_text(path) or f"format = {FORMAT}\n")
        document.setdefault(name, tomlkit.table()).update(fields)
        write_text(path, tomlkit.dumps(document), private=False)


def remove_rule(root: Path, name: str) -> None:
    import tomlkit

    with locked(path := rules_path(root)):
        if name in read_rules(root):
            document = tomlkit.parse(read_text(path) or "")
            del document[name]
            write_text(path, tomlkit.dumps(document), private=False)


def valid_name(name: str) -> str:
    """A name that the Agent Skills format allows, and so one part of a path and no more."""
    if name == "format":
        raise Refused(f"`format` is the version of {FILE}. Use another name, such as format-code.")
    if not re.fullmatch(NAME, name):
        raise Refused(
            f"{one_line(name, 80)!r} cannot name a habit. Use up to 64 small letters, digits and "
            f"single hyphens, such as {name_for(name)}."
        )
    return name


def as_name(text: str) -> str:
    """So that `Before Done` in a handoff and `before-done.md` are one thing."""
    return slug(text, 64)


def name_for(text: str) -> str:
    """A valid name from the first words of `text` that mean something."""
    words = slug(re.sub("['’]", "", text[:200]), 200).split("-")
    name = "-".join([word for word in words if word.isascii() and word not in _SMALL_WORDS][:4])
    return name or f"habit-{fingerprint(text, 6)}"


def _rule(name: str, table: object) -> Rule:
    if isinstance(table, dict):
        lone = [key for key in ("changed", "touched") if isinstance(table.get(key), str)]
        table = table | {key: [table[key]] for key in lone}
    try:
        return msgspec.convert(table, Rule)
    except msgspec.ValidationError as error:
        fields = ", ".join(Rule.__struct_fields__)
        raise Refused(f"[{name}] in {FILE}: {error}. A habit's fields are {fields}.") from error
