"""The names of the packages that a manifest depends on."""

import json
import re
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import PurePosixPath

_REQUIREMENT = r"(?m)^[ \t]{0,8}([A-Za-z0-9][\w.-]*)"
_NAMES_IN_TEXT = {
    "requirements*.txt": _REQUIREMENT,
    "requirements*.in": _REQUIREMENT,
    "go.mod": r"(?m)^(?:require |\t| {2,8})(\S++) v\S++(?! // indirect)",
    "Gemfile": r"""(?m)^[ \t]{0,8}gem ["']([\w-]+)""",
    "pom.xml": r"<artifactId>([\w.-]+)",
    "build.gradle*": r"""["']([\w.-]++:[\w.-]++)[:"']""",
    "*.csproj": r'<PackageReference Include="([\w.-]+)',
}
_TABLES = ("pyproject.toml", "Cargo.toml", "package.json", "composer.json")
_HOLDS_DEPENDENCIES = re.compile(r"(?i)dependenc|^require(?:-dev)?$")
_GROUPS = ("optional-dependencies", "dependency-groups")


def is_manifest(path: str) -> bool:
    name = PurePosixPath(path).name
    return any(fnmatch(name, pattern) for pattern in (*_TABLES, *_NAMES_IN_TEXT))


def dependencies_in(path: str, text: str) -> set[str]:
    """Nothing, if the manifest does not parse."""
    name = PurePosixPath(path).name
    for pattern, names in _NAMES_IN_TEXT.items():
        if fnmatch(name, pattern):
            return set(re.findall(names, text))
    try:
        return set(_search(json.loads(text) if name.endswith(".json") else tomllib.loads(text)))
    except (ValueError, RecursionError):
        return set()


def _search(table: object) -> Iterator[str]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if key in _GROUPS and isinstance(value, dict):
            yield from (name for group in value.values() for name in _listed(group))
        elif _HOLDS_DEPENDENCIES.search(key):
            yield from _listed(value)
        else:
            yield from _search(value)


def _listed(value: object) -> list[str]:
    if isinstance(value, list):
        return re.findall(_REQUIREMENT, "\n".join(map(str, value)))
    return list(value) if isinstance(value, dict) else []
