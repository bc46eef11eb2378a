"""Words in any script, and the English ones that say little."""

import re
from collections.abc import Callable

# These are the insides of character classes. So wide a class takes milliseconds to compile, so no
# module compiles one on import. Stored fingerprints and the search index depend on both.
KANA_AND_HAN = "\u3040-\u9fff"
"""Letters that each count as a word."""
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
)
"""Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, which put no space around every word."""
_WIDE_MARKS = "\u2e80-\u303f\u3100-\u33ff\ufe30-\ufe4f\uff00-\uffef"

FILLER = frozenset(
    """a about all also am an and are as at be been but by can could d do for from has have i if in
    into is it its ll m me my of on or our s should so that the their them then there these this
    those to us was we were which will with would you your""".split()  # noqa: SIM905
)
"""Words that a sentence can lose and still say the same."""
STOP_WORDS = FILLER | frozenset(
    """after again already any because before being both did didn does doesn doing don done had
    having he her here hers him his how isn just many might more most much no nor not once only
    other out over own same shall she some such than they through too under until up very what when
    where while who whom whose why""".split()  # noqa: SIM905
)
"""Words that do not tell what a text is about, though they may change what it says."""


def words(text: str) -> list[str]:
    """In lower case, without marks. Each letter of Chinese or Japanese is one."""
    word = r"[^\W_]+" if text.isascii() else rf"[{KANA_AND_HAN}]|[^\W_{KANA_AND_HAN}]+"
    return re.findall(word, text.casefold())


def is_unspaced(word: str) -> bool:
    """Whether the word is in a script in which it may touch its neighbours."""
    first = word[:1]
    return "\u0e00" <= first <= "\u109f" or "\u1780" <= first <= "\u17ff" or first >= "\u2e80"


def map_unspaced(change: Callable[[str], str], text: str) -> str:
    """Change each run of letters and marks that may touch a token with no space."""
    if text.isascii() or not any(map(is_unspaced, set(text))):
        return text
    return re.sub(f"[{UNSPACED}{_WIDE_MARKS}]++", lambda run: change(run[0]), text)
