"""Comments that silence findings."""

import re
from collections import defaultdict
from collections.abc import Iterator

from cockpit.base.findings import Finding
from cockpit.handoff.page.model import Page

_COMMENT = r"<!--\s*+lint[: -]++ignore\b([^<>]{0,200}?)-->"
_ONCE_PER_PAGE = ("too-long", "dropped-item")


class Silenced:
    """`<!-- lint: ignore -->` covers its own line, or standing alone, the line or fence below.

    Words after `ignore` narrow it to those kinds or tokens.
    """

    def __init__(self, page: Page) -> None:
        self._only: defaultdict[int, list[list[str]]] = defaultdict(list)
        self._named: set[str] = set()
        for number, line in enumerate(page.lines, 1):
            for comment in re.finditer(_COMMENT, line) if "<!--" in line else ():
                names = comment[1].replace(",", " ").split()
                self._named.update(names)
                alone = comment[0] == line.strip()
                for covered in _lines_below(page, number) if alone else [number]:
                    self._only[covered].append(names)

    def __contains__(self, finding: Finding) -> bool:
        if finding.kind in _ONCE_PER_PAGE:
            return finding.kind in self._named
        return any(
            not names or finding.kind in names or finding.token in names
            for names in self._only.get(finding.line, ())
        )


def _lines_below(page: Page, number: int) -> Iterator[int]:
    number += 1
    while number <= len(page.lines) and not page.lines[number - 1].strip():
        number += 1
    yield number
    while number in page.outline.fenced and number + 1 in page.outline.fenced:
        number += 1
        yield number
