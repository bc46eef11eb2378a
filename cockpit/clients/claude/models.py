"""Claude Code's table of models, and the several names by which it knows one."""

import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path

import msgspec

LONG_SUFFIX = "[1m]"
_FAMILY_AND_VERSION = r"claude-([a-z]+)-(\d{1,2})(?:-(\d{1,2}))?(?!\d)"


class Row(msgspec.Struct, frozen=True):
    names: tuple[str, ...]
    window: int
    compact_window: int | None = None
    until_version: tuple[int, ...] | None = None


class _Table(msgspec.Struct, frozen=True):
    aliases: dict[str, str]
    models: list[Row]


@lru_cache(maxsize=256)
def row_for(model: str, client_version: str | None) -> Row | None:
    release = tuple(map(int, re.findall(r"\d{1,9}", client_version or "")))
    for row in _table().models:
        in_force = row.until_version is None or () < release <= row.until_version
        if in_force and any(fnmatchcase(plain_id(model), name) for name in row.names):
            return row
    return None


def plain_id(model: str) -> str:
    """Without `[1m]`, a date, or what a cloud provider puts around it."""
    found = re.search(_FAMILY_AND_VERSION, name := model.lower().removesuffix(LONG_SUFFIX))
    return found[0] if found else name


def family_of(model: str) -> str | None:
    """Such as `opus`, which is also the alias of the family's newest model."""
    return found[1] if (found := re.search(_FAMILY_AND_VERSION, model.lower())) else None


def is_newest(model: str) -> bool:
    newest = _table().aliases.get(family_of(model) or "")
    return newest is not None and _version(model) >= _version(newest)


def _version(model: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,2}", plain_id(model))))


@cache
def _table() -> _Table:
    return msgspec.toml.decode(Path(__file__).with_name("models.toml").read_bytes(), type=_Table)
