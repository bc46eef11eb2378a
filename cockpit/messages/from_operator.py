"""Which notes the operator really sent from this machine's dashboard.

An agent's sandbox can write the inbox, so a line there proves nothing. The proof is a fingerprint
in the config folder, which no sandbox opens.
"""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base import records
from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint, locked
from cockpit.base.folders import config_dir
from cockpit.messages.inbox import Message


class _Sent(Struct, frozen=True):
    note: str


def record_sent(note: Message) -> None:
    """If this cannot be written, the note still goes out, as an unconfirmed one."""
    with suppress(OSError), locked(_path()):
        records.append(_path(), _proof(note))


def is_unconfirmed(note: Message) -> bool:
    """Whether it claims to be the operator's, with no proof."""
    if note.origin != "dashboard":
        return False
    with suppress(OSError, Refused):
        return _proof(note) not in records.read_log(_path(), _Sent)
    return True


def sender_of(note: Message) -> str:
    return "an unconfirmed sender" if is_unconfirmed(note) else note.sender_name or note.origin


def _proof(note: Message) -> _Sent:
    return _Sent(fingerprint(f"{note.id} {note.session} {note.thread} {note.text}", 32))


def _path() -> Path:
    return config_dir() / "sent-notes.jsonl"
