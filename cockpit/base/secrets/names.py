"""How surely a name, such as `DB_PASSWORD` or `sortKey`, says that its value is a secret."""

import re
from enum import IntEnum
from functools import lru_cache

from cockpit.base.text import word_set


class Sign(IntEnum):
    NONE = 0
    MAYBE = 1  # `key`, `auth`, `TOKEN_FOR_CI`: if the value is random
    LIKELY = 2  # `token`, `STRIPE_KEY`: unless the value reads as words
    SURE = 3  # `password`, `api_key`


# Each is part of a word below. Text without any is not searched.
STEMS = (
    *("pass", "pw", "secret", "token", "key", "cred", "auth", "salt", "pepper", "_pat", "psk"),
    *("mnemonic", "kennwort", "contrase", "senha", "密码"),
)

_SURE = (
    r"(?:pass(?:word|wd|wort|phrase|code)|secret)$|^(?:pg|db|store|key|ssh|require|bind|root)(?:pass|pwd?)$"
    r"|^(?:pwd|psk|mnemonic|kennwort|contraseña|senha|密码)$"
)
_WORD = r"[Ss]3|[A-Z]?[a-zñ]++|[A-Z]++(?![a-z])|[A-Z]+(?=[A-Z])|密码"
_LIKELY = r"token$|^(?:pass|pw|credentials?|creds|masterauth)$"
_MAYBE = word_set("auth authorization salt pepper pat secrets passwords")
_SECRET_KEYS = word_set(
    "api access secret private priv signing encryption master account auth license licence"
)
_PLAIN_KEYS = word_set(
    "sort partition primary foreign cache hash range row object storage idempotency public pub "
    "publishable site project issue translation routing lookup dedupe host s3 query map"
)
_PLAIN_TOKENS = word_set("page next continuation cancel cancellation design max eos pad")
_QUALIFIERS = word_set(
    "dev development prod production stage staging test live local ci qa old new base value "
    "primary secondary admin hex b v"
)
# As in `PASSWORD_FILE`: the value is something about the secret.
_ABOUT = word_set(
    "id ids name names file path dir url uri ref arn type field header prefix length size count "
    "version fingerprint algorithm format pattern regex at ttl address env var"
)


@lru_cache(maxsize=4096)
def sign_of(name: str) -> Sign:
    words = [each.lower() for each in re.findall(_WORD, name)]
    while len(words) > 1 and words[-1] in _QUALIFIERS:
        words.pop()
    if not words or words[-1] in _ABOUT:
        return Sign.NONE
    signs = [_sign_of_word(word, before) for before, word in zip(["", *words], words, strict=False)]
    return signs[-1] or (Sign.MAYBE if max(signs) >= Sign.LIKELY else Sign.NONE)


def _sign_of_word(word: str, before: str) -> Sign:
    if word.endswith("key"):
        kind = word.removesuffix("key") or before
        if kind in _SECRET_KEYS:
            return Sign.SURE
        if kind in _PLAIN_KEYS:
            return Sign.NONE
        return Sign.LIKELY if word == "key" and before else Sign.MAYBE
    if word == "secret" and before in ("existing", "pull", "tls"):  # the name of one
        return Sign.NONE
    if re.search(_SURE, word):
        return Sign.SURE
    if word == "token" and before in _PLAIN_TOKENS:
        return Sign.NONE
    if re.search(_LIKELY, word):
        is_qualified = before in _SECRET_KEYS or (before and word in ("pass", "pw"))
        return Sign.SURE if is_qualified else Sign.LIKELY
    return Sign.MAYBE if word in _MAYBE else Sign.NONE
