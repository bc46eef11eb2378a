"""Text in `<private>` tags, as opposed to a sentence about such tags."""

import re
from collections.abc import Iterator

_TAG = r"(?i)<(/?)private>"
_ARTICLE = r"(?i)\b(?:the|an?|unclosed|literal) $"
_NOUN = r"(?i)(?: (?:tag|block|marker|element|section)s?\b|[.,;:)]?(?:\n|\Z)|[.,;)] )"
_PARAGRAPH_END = r"\n[ \t]*+(?:\n|#|[-*] )|\Z"


def find_private(text: str) -> Iterator[tuple[str, int, int]]:
    opened: list[re.Match[str]] = []
    for tag in re.finditer(_TAG, text):
        if _is_quoted(tag) or all(_signs_of_a_mention(tag)):
            continue
        if not tag[1]:
            opened.append(tag)
        elif opened:
            yield "private text", opened.pop().start(), tag.end()
    # A tag that was never closed hides its paragraph or, if it opens a line, all that follows.
    end = 0
    for tag in opened:
        opens_line = text[tag.start() - 1 : tag.start()] in ("", "\n")
        if tag.start() >= end and (opens_line or not any(_signs_of_a_mention(tag))):
            paragraph_end = re.compile(_PARAGRAPH_END).search(text, tag.end())
            end = len(text) if opens_line or not paragraph_end else paragraph_end.start()
            yield "private text", tag.start(), end


def _is_quoted(tag: re.Match[str]) -> bool:
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return before + after in ("``", '""', "''", "“”")


def _signs_of_a_mention(tag: re.Match[str]) -> tuple[bool, bool]:
    before = tag.string[max(tag.start() - 12, 0) : tag.start()]
    after = re.compile(_NOUN).match(tag.string, tag.end())
    return bool(re.search(_ARTICLE, before)), bool(after)
