"""The size in tokens of text that no client has counted."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.files import Stamp, read_bytes, stamp
from cockpit.base.xdg import make_private

if TYPE_CHECKING:
    from tiktoken import Encoding

VOCABULARY_FILE = "fb374d419588a4632f3f557e76b4b70aebbca790"  # tiktoken's name for o200k_base
_VOCABULARY_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
_BYTES_PER_TOKEN = 4
_CHUNK = 1 << 16  # a much longer run of spaces makes tiktoken panic


class Size(NamedTuple):
    tokens: int
    estimated: bool

    def __str__(self) -> str:
        return f"{'~' if self.estimated else ''}{self.tokens:,} tokens"


def count_tokens(text: str) -> Size:
    """Counted by tiktoken if its vocabulary is here. Loading that takes a third of a second."""
    if not has_vocabulary():
        return estimate_tokens(text)
    chunks = (text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))
    return Size(sum(len(_encoding().encode_ordinary(chunk)) for chunk in chunks), estimated=False)


def estimate_tokens(text: str) -> Size:
    return Size(-(-len(text.encode(errors="replace")) // _BYTES_PER_TOKEN), estimated=True)


def vocabulary_path() -> Path:
    return stores.VOCABULARIES.path(VOCABULARY_FILE)


def has_vocabulary() -> bool:
    """tiktoken would silently download a missing or damaged vocabulary, so look first."""
    path = vocabulary_path()
    try:
        return _is_intact(path, stamp(path))
    except (OSError, Refused):
        return False


def fetch_vocabulary() -> None:
    """Download the vocabulary from tiktoken's makers."""
    make_private(vocabulary_path().parent)
    _encoding.cache_clear()
    try:
        _encoding()
    except (OSError, ValueError) as error:
        raise Refused(
            f"tiktoken's vocabulary could not be downloaded ({type(error).__name__}). "
            "Sizes stay estimates until `cockpit models` succeeds."
        ) from error


@cache
def _is_intact(path: Path, _stamp: Stamp) -> bool:
    return hashlib.sha256(read_bytes(path) or b"").hexdigest() == _VOCABULARY_SHA256


@cache
def _encoding() -> "Encoding":
    from tiktoken import Encoding
    from tiktoken_ext.openai_public import o200k_base  # type: ignore[import-untyped]

    os.environ["TIKTOKEN_CACHE_DIR"] = str(vocabulary_path().parent)
    definition = o200k_base()
    encoding = Encoding(**definition)
    definition["mergeable_ranks"].clear()  # 29 MB, of which the encoder has made its own copy
    return encoding
