"""Reading settings that may hold comments and trailing commas."""

from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.clients.configs import read_config
from cockpit.clients.jsonl import Record
from cockpit.clients.jsontext import JsonText


def read_jsonc(path: str | Path) -> Record:
    return read_config(str(path), parse_jsonc)


def parse_jsonc(text: str) -> Record:
    """Empty if the text is broken."""
    try:
        return JsonText(text, comments=True).object_at(())
    except Refused:
        return {}
