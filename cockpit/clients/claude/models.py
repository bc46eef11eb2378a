"""Claude Code's table of models, and the several names by which it knows one."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

import msgspec

LONG_SUFFIX = "[1m]"
_FAMILY_AND_VERSION = r"claude-([a-z]+)-(\d{1,2})(?:[-.](\d{1,2}))?(?!\d)"


class Row(msgspec.Struct, frozen=True):
    names: tuple[str, ...]
    window: int
    # The client compacts 33,000 tokens short of it. With none, it does when the API refuses.
    compact_window: int | None = None
    until_version: tuple[int, ...] | None = None


# The first row that matches a model's plain id wins. A user corrects a figure with `limits`.
_MODELS = (
    Row(("claude-sonnet-4-6*", "claude-opus-4-6*"), window=200_000, compact_window=200_000),
    Row(("claude-*-4", "claude-*-4-[015]", "*claude-3-*"), window=200_000),
    Row(
        ("claude-opus-4-7",), window=1_000_000, compact_window=1_000_000, until_version=(2, 1, 150)
    ),
    Row(
        (
            *("claude-opus-4-[7-9]*", "claude-opus-[5-9]*", "claude-sonnet-[5-9]*"),
            *("claude-haiku-[5-9]*", "claude-fable*"),
            *("opus", "opusplan", "sonnet", "haiku", "best", "default"),
        ),
        window=1_000_000,
        compact_window=400_000,
    ),
)
# The model that each alias stands for. A later one of the family is taken to have succeeded it.
_ALIASES = {
    "opus": "claude-opus-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
    "fable": "claude-fable-5-2",
}


@lru_cache(maxsize=256)
def row_for(model: str, client_version: str | None) -> Row | None:
    release = tuple(map(int, re.findall(r"\d{1,9}", client_version or "")))
    for row in _MODELS:
        in_force = row.until_version is None or () < release <= row.until_version
        if in_force and any(fnmatchcase(plain_id(model), name) for name in row.names):
            return row
    return None


def plain_id(model: str) -> str:
    """Without `[1m]`, a date, or what a cloud provider puts around it."""
    found = re.search(_FAMILY_AND_VERSION, name := model.lower().removesuffix(LONG_SUFFIX))
    return found[0].replace(".", "-") if found else name


def family_of(model: str) -> str | None:
    """Such as `opus`, which is also the alias of the family's newest model."""
    return found[1] if (found := re.search(_FAMILY_AND_VERSION, model.lower())) else None


def is_newest(model: str) -> bool:
    newest = _ALIASES.get(family_of(model) or "")
    return newest is not None and _version(model) >= _version(newest)


def _version(model: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,2}", plain_id(model))))
