"""What a short answer refers to: the question that a text ends on, or an entry of its list.

Both are found by punctuation and place alone, in any language.
"""

import re
from unicodedata import normalize

from cockpit.prose.markdown import BULLET, outside_fences, without_bullet
from cockpit.prose.sentences import split_sentences

_CODE = re.compile(r"`[^`\n]*`")
_ASKS = re.compile(r"[?？؟][*_)）\s]*\Z")  # a closing quotation mark makes it someone else's
_HIDDEN = "\0"  # stands in for a question mark in code
_NUMBERS = r"\d{1,2}(?:\W{0,2}(?:\w{1,3} )?(?<!\d)\d{1,2}){0,4}"  # "2", "1, 3" or "1 and 3"
_PICK = re.compile(
    rf"#?({_NUMBERS})(?![\d%]|[.:/-]\d|[A-Za-z]|[.)] \w)"  # it opens with the number
    rf"|\D{{1,12}}?(?<![\w.-][A-Za-z])(?<!all )({_NUMBERS})\W*$"  # or is short and ends with it
)
# A capital that stands alone, but not the article, or a small letter that is the whole answer.
_LETTER = re.compile(r"(?<![\w./#+-])(?:[B-H]|A(?! [^\W\d]))(?![\w#+'’/-]|\.\w)|^[a-h](?=\W?$)")
_END = 6000  # characters of a paragraph that are looked at


def closing_question(text: str) -> str | None:
    """The questions in the last paragraph, or in the list that it is, or just above that list."""
    for line in last_passage(text):
        prose = _CODE.sub(lambda code: code[0].replace("?", _HIDDEN), without_bullet(line)[-_END:])
        if asked := list(filter(_ASKS.search, split_sentences(prose))):
            return " ".join(asked).replace("**", "").replace(_HIDDEN, "?").strip()
    return None


def picked_entries(text: str, answer: str) -> str | None:
    """The entries of a list or table that an answer such as "2", "option 2" or "B" names."""
    if not (labels := _labels_in(normalize("NFKC", answer))):
        return None
    lines = [line.replace("**", "").strip(" #|") for _, line in outside_fences(text)]
    entries = []
    for label in dict.fromkeys(labels):
        gap = " ?" if label.isdecimal() else " "
        labelled = re.compile(
            rf"(?:[-*] )?\(?{label}(?:[.)](?!\d)|[、．]| *\|)"
            rf"|(?:[-*] )?[^\W\d]+{gap}{label}(?:[:：]| [—–-])"
        )
        if len(found := list(filter(labelled.match, lines))) != 1:  # or of two lists, which?
            return None
        entries += found
    return " ".join(entry.lstrip("-* ") for entry in entries)


def _labels_in(answer: str) -> list[str]:
    if pick := _PICK.match(answer):
        return re.findall(r"\d+", pick[1] or pick[2])
    return [letter.upper() for letter in _LETTER.findall(answer)]


def last_passage(text: str) -> list[str]:
    """The lines of the last paragraph. A list takes in the paragraph that introduces it."""
    passage: list[str] = []
    at_a_break = False
    for _, line in reversed(list(outside_fences(text))):
        if not line.strip():
            at_a_break = bool(passage)
        elif at_a_break and not _is_in_list(passage[0]):
            break
        elif not line.lstrip().startswith((">", "|")):  # a quotation, or a table
            passage.insert(0, line)
            at_a_break = False
    return passage


def _is_in_list(line: str) -> bool:
    return bool(BULLET.match(line)) or line.startswith(("  ", "\t"))
