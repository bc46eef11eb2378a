"""Typed records on disk: one to a JSON file, many to an append-only log, or a disposable cache."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, append_bytes, read_bytes, write_bytes

Record = TypeVar("Record")

FORMAT = 1
LOG_LIMIT = 256 * MIB


class _Versioned(msgspec.Struct):
    """A record without a `format` field has the first format."""

    format: int = 1


def load(path: Path, kind: type[Record]) -> Record | None:
    """The record in `path`, or None if there is no such file."""
    content = read_bytes(path)
    if content is None:
        return None
    try:
        _refuse_newer(content, path)
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refused(f"{path} is damaged ({error}). Mend it or delete it.") from error


def save(path: Path, record: object) -> None:
    write_bytes(path, msgspec.json.format(encode(record)) + b"\n")


def read_log(path: Path, kind: type[Record]) -> list[Record]:
    """A log's records in file order, less torn lines and the markers that a merge leaves."""
    decoder = msgspec.json.Decoder(kind)
    records = []
    for line in (read_bytes(path, limit=LOG_LIMIT) or b"").split(b"\n"):
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            _refuse_newer(line, path)
            records.append(decoder.decode(line))
    return records


def append(path: Path, *records: object) -> None:
    if records:
        append_bytes(path, b"".join(encode(record) + b"\n" for record in records))


def load_cached(path: Path, kind: type[Record]) -> Record | None:
    """Like `load`, but a damaged or unreadable cache is only a miss."""
    try:
        return load(path, kind)
    except (Refused, OSError):
        return None


def save_cached(path: Path, record: object) -> None:
    with suppress(OSError):
        write_bytes(path, encode(record), durable=False)


def encode(record: object) -> bytes:
    """JSON, with each `Path` as a string. A record that is to be read back holds `str` paths."""
    return msgspec.json.encode(record, enc_hook=str)


def _refuse_newer(content: bytes, path: Path) -> None:
    if b'"format"' not in content or not content.startswith(b"{"):
        return
    if msgspec.json.decode(content, type=_Versioned).format > FORMAT:
        raise Refused(f"{path} was written by a newer cockpit. Upgrade to read it.")
