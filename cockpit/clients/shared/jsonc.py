"""Reading settings that may hold comments and trailing commas."""

from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.clients.shared.config_files import read_config
from cockpit.clients.shared.json_edit import JsonText
from cockpit.clients.shared.jsonl import JsonRecord


def read_jsonc(path: str | Path) -> JsonRecord:
    return read_config(str(path), parse_jsonc)


def parse_jsonc(text: str) -> JsonRecord:
    """Empty if the text is broken."""
    try:
        return JsonText(text, comments=True).object_at(())
    except Refused:
        return {}
