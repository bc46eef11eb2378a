"""The scripts, targets and recipes that a repository defines, read and never run."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, read_text
from cockpit.repo.links import repository_file


class Defined(Struct, frozen=True):
    names: frozenset[str] = frozenset()
    patterns: frozenset[str] = frozenset()
    """Names that it may also answer to, such as make's `test-%`."""

    def __or__(self, other: "Defined") -> "Defined":
        return Defined(self.names | other.names, self.patterns | other.patterns)

    def __contains__(self, name: str) -> bool:
        return name in self.names or any(fnmatchcase(name, each) for each in self.patterns)


ANYTHING = Defined(patterns=frozenset("*"))


class Manifest(Struct, frozen=True):
    noun: str
    files: tuple[str, ...]
    parse: Callable[[str], Defined]
    included: str | None = None  # the files that it may pull in

    def read(self, root: Path, name: str) -> Defined:
        """What cannot be read may define anything."""
        with suppress(Refused, OSError):
            if (text := read_text(repository_file(root / name, root), limit=MIB)) is not None:
                return self.defined_by(text)
        return ANYTHING

    def defined_by(self, text: str) -> Defined:
        with suppress(ValueError, RecursionError):
            return self.parse(text)
        return ANYTHING


def _scripts(text: str) -> Defined:
    match json.loads(text):
        case {"scripts": dict(scripts)}:
            return Defined(frozenset(scripts))
    return Defined()


def _scripts_and_programs(text: str) -> Defined:
    """Yarn and Bun also run what a dependency installs, which has some word of this file."""
    words = re.findall(r"[\w-]++", text)
    return _scripts(text) | Defined(patterns=frozenset([*words, "tsc", "*.*"]))


def _targets(text: str) -> Defined:
    text = text.replace("\\\n", " ")
    rules = re.findall(r"(?m)^(?!\t)([^:=#\n]++)::?+(?!=)", text)
    targets = {target for rule in rules for target in rule.split()}
    patterns = {re.sub(r"%|\$[({].*", "*", each) for each in targets if re.search(r"%|.\$", each)}
    if any(each.startswith("$") for each in targets) or "$(eval" in text:
        # A target may come out of any variable.
        values = " ".join(re.findall(r"(?m)^(?!\t)[^=#\n]++=(.*)", text))
        patterns |= set(re.findall(r"[\w-]++", values))
    includes = re.findall(r"(?m)^-?include (.*)", text)
    if ".DEFAULT" in targets or any(
        not re.fullmatch(r"[\w/*-]+\.mk|.*\.env.*", e) for e in includes
    ):
        patterns.add("*")
    return Defined(frozenset(targets), frozenset(patterns))


def _recipes(text: str) -> Defined:
    names = re.findall(r"(?m)^(?:alias |mod\?? |@)([\w-]++)|^([\w-]++)[^:\n]*+:(?!=)", text)
    return Defined(frozenset(map("".join, names)))


_PACKAGE = Manifest("script", ("package.json",), _scripts)
_PACKAGE_OR_PROGRAM = Manifest("script", ("package.json",), _scripts_and_programs)
MANIFESTS = {
    "npm": _PACKAGE,
    "pnpm": _PACKAGE,
    "yarn": _PACKAGE_OR_PROGRAM,
    "bun": _PACKAGE_OR_PROGRAM,
    "make": Manifest("target", ("Makefile", "GNUmakefile"), _targets, "*.mk"),
    "just": Manifest("recipe", ("justfile", ".justfile"), _recipes, "*.just"),
}
