"""A reply from the dashboard that a hook carried: its envelope, and the proof that it is genuine.

Agents can get text of their own into what hooks say, so an envelope alone proves nothing. It
counts as the user's only with its fingerprint in the config folder, which no sandbox opens.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base import records
from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint
from cockpit.base.folders import answers_dir
from cockpit.clients import events as ev
from cockpit.clients.shared import speakers

_HEADING = "Handoff Cockpit: the user has just typed this message to you, in their dashboard."
_OPENING = re.compile(rf"{re.escape(_HEADING)}\n\[(r-\w{{8}})\]\n")
_ESCAPED = re.compile(r"&(?:amp;)*(?:lt;|gt;)?|[<>]")  # Gemini CLI escapes these in a hook's text


class _Proof(Struct, frozen=True):
    reply: str


def envelope(reply_id: str, text: str) -> str:
    return f"{_HEADING}\n[{reply_id}]\n{text}{_closing(reply_id)}"


def record_reply(session_id: str, reply_id: str, text: str) -> None:
    records.append(_path(), _proof(session_id, reply_id, text))


def replies_in(told: ev.HookText, session_id: str) -> Iterator[ev.Prompt]:
    if not told.text.lstrip().startswith(_HEADING):
        return
    with suppress(OSError, Refused):
        proofs, position = set(records.read_log(_path(), _Proof)), 0
        while opening := _OPENING.search(told.text, position):
            if (position := told.text.find(_closing(opening[1]), opening.end())) < 0:
                return
            text = told.text[opening.end() : position]
            if _proof(session_id, opening[1], text) in proofs:
                yield speakers.prompt(told.at, opening[1], [(text, False)])


def _closing(reply_id: str) -> str:
    return f"\n[end of {reply_id}]"


def _proof(session_id: str, reply_id: str, text: str) -> _Proof:
    return _Proof(fingerprint(f"{session_id} {reply_id} {_ESCAPED.sub('', text)}", 32))


def _path() -> Path:
    return answers_dir() / "sent-replies.jsonl"
