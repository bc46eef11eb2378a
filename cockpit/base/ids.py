"""Ids that two machines can make without meeting."""

import hashlib
import os

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"  # no i, l, o or u, which are misread
_LENGTH = 8


def new_id(prefix: str) -> str:
    """A random id such as `c-7k2m9x4q`."""
    return _spell(prefix, os.urandom(_LENGTH))


def id_from(prefix: str, text: str) -> str:
    """An id of the same shape that is always the same for `text`."""
    return _spell(prefix, hashlib.sha256(text.encode(errors="replace")).digest())


def _spell(prefix: str, entropy: bytes) -> str:
    return f"{prefix}-" + "".join(_ALPHABET[byte % 32] for byte in entropy[:_LENGTH])
