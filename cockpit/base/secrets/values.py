"""What a value looks like: no secret at all, plain words, a password, or a random string."""

import re
from enum import IntEnum
from functools import lru_cache

from cockpit.base.text import word_set


class Look(IntEnum):
    """From the least to the most like a secret."""

    HARMLESS = 0  # a reference, a placeholder, a path, an address, a flag
    IDENTIFIER = 1  # `created_at`, `userToken`: a secret only if it is surely a literal
    WORDS = 2  # `swordfish`, `correct-horse-battery`, `123456`
    MIXED = 3  # `hunter22`, `P@ssword`
    RANDOM = 4


_PIECE = r"[A-Z]?[a-z]++|[A-Z]++|\d++"
_STANDS_IN = (
    r"(?i)\[redacted|\.\.\.|…|\*\*\*|(?-i:xxxx|XXXX)|•"  # cut or masked
    r"|\$[{(]|\{\{|#\{|\{[\w.]*+\}|<[\w -]++>|^<|^%\(?\w++[%)]|^%\w$"  # a template
    r"|^[\[{(]\W|^\\|^[a-z_.]++\([A-Z_\d]++\)$|\]\("  # a structure, `env(NAME)`, a link
)
# Unless it is random: a variable, a YAML tag, or the next setting on the line.
_REFERENCE = r"(?i)[&*!]?\$[a-z_]\w*+(?:[\[.:/-]|$)|[@!][a-z_]++(?:[./]|$)|[a-z_-]++=(?!=)"
_PLACE = (
    r"(?i)^(?:[a-z][\w+]{1,20}://|[au]rn:|unix:|vault:|~/|\.{1,2}/|[a-z]:\\)"
    r"|^[\w./-]*\.(?:json|pem|key|pub|txt|ya?ml|toml|env|crt|p12|p8|md|[jt]sx?|py|go|rs|sh)(?::\d+)?$"
    r"|^[\w.+-]+@[a-z-]+(?:\.[a-z]{2,})+$|^(?:localhost|[\d.]+):\d+$"
)
_MEASURE = (
    r"(?i)[~^<>=v+-]{0,2}\d{1,4}(?:[.,_:/-]\d++)*+(?:[a-z%]{0,3}|-[a-z]{3,9})|\d{4}-\d\d-\d\d.*"
)
_TERM = (  # a remark in brackets, a ticket, or an algorithm
    r"[(\[][A-Za-z-]++[)\]]?|#\d++"
    r"|(?i:(?:base|sha|md|argon|utf|oauth|pbkdf)-?\d{1,3}+[a-z]{0,2}+(?:-[a-z]++)?)"
)
_NO_JUMBLE = r"[^!-~]|^[^a-z]*+$|\.\.\.|\*\*\*|a-z|A-Z"  # spaced, one case, cut, or a pattern
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_BIT_SIZES = ("16", "32", "64", "256", "512", "25519")
_NO_VALUE = word_set(
    "true false null none nil undefined empty unset blank required optional missing present valid "
    "invalid string text number boolean bytes object unknown secretstr varchar uint8array "
    "default same auto include omit inherit read write todo okay pass fail"
)
_STAND_IN_WORDS = word_set(
    "your here example placeholder dummy fake mock test sample redacted replace insert"
)
_SENTENCE_WORDS = word_set("a an the is are was be to of in on for not no must or and with")


@lru_cache(maxsize=4096)
def look_of(value: str) -> Look:
    look = _look_by_form(value)
    return Look.MIXED if look < Look.MIXED and is_jumble(value) else look


def is_jumble(value: str) -> bool:
    """Whether it has no words, as a password manager's. Its marks then only resemble syntax."""
    if len(value) < 10 or value.islower() or re.search(_NO_JUMBLE, value):
        return False
    pieces = re.findall(_PIECE, value)
    return len(pieces) >= 4 and sum(map(len, pieces)) < 2.5 * len(pieces)


def _look_by_form(value: str) -> Look:
    if len(value) < 4:
        return Look.HARMLESS
    if len(value) < 20 and value.isascii() and value.isalpha() and value.islower():
        # Most values are the next word of a sentence, which needs none of the patterns.
        is_no_value = value in _NO_VALUE or value in _STAND_IN_WORDS or "xxxx" in value
        return Look.HARMLESS if is_no_value else Look.WORDS
    if re.search(_STANDS_IN, value) or re.search(_PLACE, value):
        return Look.HARMLESS
    if (
        value.lower().strip("_*!?") in _NO_VALUE
        or re.fullmatch(_MEASURE, value)
        or re.fullmatch(_TERM, value)
    ):
        return Look.HARMLESS
    pieces = re.findall(_PIECE, value)
    if _is_random(value, pieces):
        return Look.RANDOM
    if re.match(_REFERENCE, value):
        return Look.HARMLESS
    words = {piece.lower() for piece in pieces}
    has_digit = any(map(str.isdigit, pieces))
    if not pieces or value.startswith(("/", "--")) or (words & _STAND_IN_WORDS and not has_digit):
        return Look.HARMLESS
    if " " in value:
        is_passphrase = (value.islower() or has_digit) and not words & _SENTENCE_WORDS
        return Look.WORDS if is_passphrase else Look.HARMLESS
    return _look_of_word(value, pieces, has_digit=has_digit)


def may_be_an_id(value: str) -> bool:
    """Whether it looks like the id of a commit, a session or a note."""
    return bool(
        re.fullmatch(r"[\da-f]{7,12}|[\da-f]{40}|\^?[a-z]-[\da-z]{8}", value)
        or re.fullmatch(_UUID, value)
    )


def _look_of_word(value: str, pieces: list[str], *, has_digit: bool) -> Look:
    if re.fullmatch(r"[A-Z][A-Z\d]*+(?:_[A-Z\d]++)++", value):  # the name of a variable
        return Look.HARMLESS
    if re.fullmatch(r"[&*!]?[A-Za-z_][\w-]*+(?:(?:\??\.|::|->|/)[A-Za-z_][\w-]*+)++!?", value):
        return Look.IDENTIFIER
    if value.isdigit() or (value.isalpha() and len(pieces) == 1):
        return Look.WORDS
    if re.fullmatch(r"[a-z]++(?:-[a-z]++)++", value):
        return Look.WORDS
    if re.fullmatch(r"[A-Z]++(?:-[A-Z\d]{1,5}+)++|[A-Z]{2,4}\d{3}", value):  # `SHA-256`, `RS256`
        return Look.IDENTIFIER
    if re.fullmatch(r"[&*]?[A-Za-z_][\w-]*+\??", value):
        is_numbered = pieces[-1].isdigit() and len(pieces[-1]) > 1 and pieces[-1] not in _BIT_SIZES
        is_code = re.search(r"^(?:[a-z]\w*)?(?:[Kk]ey|[Tt]oken|_v\d|Secret|Password)", value)
        if not has_digit or (is_code and not is_numbered):
            return Look.IDENTIFIER
    return Look.MIXED if value.isascii() or has_digit else Look.HARMLESS


def _is_random(value: str, pieces: list[str]) -> bool:
    """Words run on for four letters or so, where random text changes case or kind every two."""
    length = sum(map(len, pieces))
    parts = re.split(r"[-_./:]", value)
    longest = max(parts, key=len)
    if len(parts) > 1 and len(longest) >= 20 and longest.lower() != longest:  # after any prefix
        return _is_random(longest, re.findall(_PIECE, longest))
    if sum(bool(re.fullmatch(r"[A-Z]?[a-z]{2,12}|[A-Z]{2,4}|\d{1,4}", each)) for each in parts) > 2:
        return bool(re.fullmatch(_UUID, value))  # `AES-256-GCM`, `node-cache-linux-3fa91c2b`
    if length < 8 or " " in value or (len(pieces) == 1 and (length < 20 or value.isdigit())):
        return False
    if length >= 16 and re.fullmatch(r"(?i)(?:0x)?[\da-f-]+", value):
        return True
    in_words = sum(len(each) for each in pieces if re.fullmatch(_WORD, each))
    run = length / len(pieces)
    # By chance, much of a long random string can be pronounced.
    is_partly_words = len(parts) == 1 and run < 4 and in_words < 0.8 * length
    if length >= 20 and (run < 2.7 or is_partly_words):
        return True
    return in_words < 0.5 * length and (run < 3.2 or length >= 16)


# Letters with a vowel, and never four consonants in a row but at the end.
_WORD = r"(?i)(?=.{3})(?:[^aeiouy\d]{0,3}+[aeiouy]++)++[^aeiouy\d]{0,4}+|db|id|v\d"
