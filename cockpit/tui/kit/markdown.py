"""Markdown that agents wrote: nothing in it is dropped, and remarks stand beside claims."""

from collections.abc import Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, ListItem, Markdown
from rich.padding import Padding
from rich.text import Text

from cockpit.base.findings import Severity
from cockpit.base.text import clean

_SEVERITIES = ("error", "warning", "advice")


class Remark(NamedTuple):
    line: int  # from 1
    severity: Severity
    text: str


class _Heading(Heading):
    LEVEL_ALIGN = {}  # noqa: RUF012
    new_line = False


class _Item(ListItem):
    new_line = False  # or each list would stand a line apart from its heading


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Padding(Text(self.text.plain.rstrip(), style="markdown.code"), (0, 0, 0, 2))


class PlainMarkdown(Markdown):
    """rich's own parser takes `Vec<T>` for HTML and hides it, and joins `Goal:` to `State:`."""

    elements = Markdown.elements | {
        "heading_open": _Heading,
        "list_item_open": _Item,
        "fence": _Code,
        "code_block": _Code,
    }
    inlines = Markdown.inlines | {*_SEVERITIES, "mark"}

    def __init__(self, text: str, remarks: Sequence[Remark] = (), mark: int = 0) -> None:
        """`mark` is the number of a line that gets a `▶`."""
        super().__init__("", hyperlinks=False)
        parser = MarkdownIt("commonmark", {"html": False}).enable("table")
        self.parsed = parser.disable(["image", "reference"]).parse(clean(text))
        paragraphs = [token for token in self.parsed if token.children and token.map]
        for remark in sorted(remarks, reverse=True):
            _insert(remark, paragraphs)
        for paragraph in paragraphs:
            if paragraph.children and paragraph.map and paragraph.map[0] + 1 == mark:
                paragraph.children.insert(0, Token("mark", "mark", 0, content="▶ "))
            for token in paragraph.children or ():
                if token.type == "softbreak":
                    token.type = "hardbreak"


def _insert(remark: Remark, paragraphs: list[Token]) -> None:
    """Put `remark` below its line or, if that is code, below the text that introduces it."""
    begun = [each for each in paragraphs if each.map and each.map[0] < remark.line]
    for paragraph in begun[-1:] or paragraphs[:1]:
        children, (first, _) = paragraph.children or [], paragraph.map or (0, 0)
        line_ends = [index for index, token in enumerate(children) if token.type == "softbreak"]
        place = next(iter(line_ends[max(remark.line - 1 - first, 0) :]), len(children))
        words = Token("remark", remark.severity, 0, content=f"! {clean(remark.text)}")
        children[place:place] = [Token("hardbreak", "br", 0), words]
