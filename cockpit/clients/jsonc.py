"""Reading settings that may hold comments and trailing commas."""

from typing import Any

from cockpit.base.errors import Refused
from cockpit.clients.configs import read_config
from cockpit.clients.jsonl import table
from cockpit.clients.jsontext import JsonText

Settings = dict[str, Any]


def read_jsonc(path: object) -> Settings:
    return read_config(str(path), parse_jsonc)


def parse_jsonc(text: str) -> Settings:
    """Empty if the text is broken."""
    try:
        return JsonText(text, comments=True).object_at(())
    except Refused:
        return {}


def setting(layers: list[Settings], *keys: str) -> Any:
    """The value under `keys` in the last layer that has one."""
    for layer in reversed(layers):
        value: Any = layer
        for key in keys:
            value = table(value).get(key)
        if value is not None:
            return value
    return None
