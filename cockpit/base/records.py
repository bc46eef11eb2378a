"""Typed records on disk: one to a JSON file, many to an append-only log, or a disposable cache."""

import codecs
import io
import re
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from cockpit.base.errors import Refused
from cockpit.base.files import FILE_LIMIT, MIB, append_bytes, read_bytes, write_bytes

Record = TypeVar("Record")

FORMAT = 1
LOG_LIMIT = 256 * MIB
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class Damaged(Refused):
    """A stored file that holds no record of its kind, as opposed to one of a newer format."""


class _Versioned(msgspec.Struct):
    """A record without a `format` field has the first format."""

    format: int = 1


def load(path: Path, kind: type[Record]) -> Record | None:
    """The record in `path`, or None if there is no such file."""
    content = _read(path, FILE_LIMIT)
    if content is None:
        return None
    try:
        _refuse_newer(content, path)
        return msgspec.json.decode(content, type=kind)
    except _UNREADABLE as error:
        raise Damaged(f"{path} is damaged ({error}). Mend it or delete it.") from error


def save(path: Path, record: object) -> None:
    write_bytes(path, msgspec.json.format(encode(record)) + b"\n")


def read_log(path: Path, kind: type[Record]) -> list[Record]:
    """A log's records in file order, less torn lines and the markers that a merge leaves."""
    content = _read(path, LOG_LIMIT) or b""
    decoder = msgspec.json.Decoder(kind)
    if not _may_be_newer(content):
        with suppress(*_UNREADABLE):
            return decoder.decode_lines(content)
    records = []
    for line in io.BytesIO(content):
        with suppress(*_UNREADABLE):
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
    with suppress(OSError, UnicodeEncodeError):
        write_bytes(path, encode(record), durable=False)


def encode(record: object) -> bytes:
    """JSON, with each `Path` as a string. A record that is to be read back holds `str` paths."""
    return msgspec.json.encode(record, enc_hook=str)


def _read(path: Path, limit: int) -> bytes | None:
    content = read_bytes(path, limit=limit)
    return content and content.removeprefix(codecs.BOM_UTF8)


def _may_be_newer(content: bytes) -> bool:
    """A quick look that spares decoding all twice. The key may be another's, further down."""
    versions = set(re.findall(rb'"format"\s*:\s*(\d{1,9})', content))
    return any(int(version) > FORMAT for version in versions)


def _refuse_newer(content: bytes, path: Path) -> None:
    if _may_be_newer(content) and msgspec.json.decode(content, type=_Versioned).format > FORMAT:
        raise Refused(f"{path} was written by a newer cockpit. Upgrade to read it.")
