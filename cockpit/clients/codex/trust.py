"""What Codex has noted of the user's trust in a hook. It is only ever read."""

import hashlib
import json
import re
import tomllib
from pathlib import Path

from cockpit.clients.codex.home import default_profile
from cockpit.clients.shared.config_files import read_config, setting
from cockpit.clients.shared.jsonl import JsonRecord, table


def was_accepted(file: Path, event: str, place: tuple[int, int]) -> bool:
    """Whether the user accepted the hook at that place. It may have been edited since."""
    return _trusted_hash(file, event, place) is not None


def is_trusted(file: Path, event: str, place: tuple[int, int], handler: JsonRecord) -> bool:
    identity = {"event_name": _snake_case(event), "hooks": [{"async": False} | handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return _trusted_hash(file, event, place) == f"sha256:{digest}"


def _trusted_hash(file: Path, event: str, place: tuple[int, int]) -> object:
    config = read_config(str(default_profile() / "config.toml"), tomllib.loads)
    for path in (file, file.parent.resolve() / file.name):
        key = f"{path}:{_snake_case(event)}:{place[0]}:{place[1]}"
        if state := table(setting([config], "hooks", "state", key)):
            return None if state.get("enabled") is False else state.get("trusted_hash")
    return None


def _snake_case(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
