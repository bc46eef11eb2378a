"""Splitting a paragraph into sentences."""

import re

# Each match is what ends a sentence, and then the space after it.
_END = (
    r"""(?:(?<![.!?{also}])[.!?{also}]++[*_)"'”’]{{0,3}}+(?=\s)|[。！？{wide}]++[」』）]?)(\s*+)"""
)
_ABBREVIATION = r"(?i)\b(?:e\.g|i\.e|vs|cf|z\.b)\.\Z"
_MAY_GO_ON = ("etc.", "...")


def split_sentences(paragraph: str, *, at_semicolons: bool = False) -> list[str]:
    """Each keeps its closing mark. The last is empty if a space follows the last mark."""
    end = _END.format(also=";" * at_semicolons, wide="；" * at_semicolons)
    found, start = [], 0
    for stop in re.finditer(end, paragraph):
        ending = paragraph[max(stop.start(1) - 5, 0) : stop.start(1)]
        goes_on = ending.endswith(_MAY_GO_ON) and paragraph[stop.end() : stop.end() + 1].islower()
        if not goes_on and not re.search(_ABBREVIATION, ending):
            found.append(paragraph[start : stop.start(1)])
            start = stop.end()
    return [*found, paragraph[start:]]
