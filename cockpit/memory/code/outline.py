"""A source file's purpose, main symbols and imports, read from its syntax tree and redacted."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pkgutil import resolve_name

import msgspec
import tree_sitter
from tree_sitter import Node

from cockpit.base.redact import scrub
from cockpit.memory.code.languages import Language, language_of

MOST_SYMBOLS = 20
MOST_IMPORTS = 20
DEEPEST_NODE = 8  # what lies deeper is the inside of a function

_COMMENT_MARKS = ("#", "//", "/*", "--", ";", "<!--")
_NOT_A_PURPOSE = re.compile(
    r"^!|copyright|\bspdx-|\blicen[sc]ed (under|to)|all rights reserved|-\*-|^coding[:=]|^-+$"
    r"|^(go:|\+build|nolint|eslint|@ts-|prettier|pylint|ruff:|mypy:|type:|noqa|frozen_string"
    r"|shellcheck|<reference)",
    re.IGNORECASE,
)


class Outline(msgspec.Struct, frozen=True):
    language: str | None = None
    purpose: str = ""
    symbols: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()


def outline(path: str, source: str) -> Outline:
    language = language_of(path)
    if language is None:
        return Outline(purpose=_opening_comment(source))
    grammar, query = _compiled(language)
    root = tree_sitter.Parser(grammar).parse(source.encode()).root_node
    cursor = tree_sitter.QueryCursor(query)
    cursor.set_max_start_depth(DEEPEST_NODE)
    matches = [{name: nodes[0] for name, nodes in each.items()} for _, each in cursor.matches(root)]
    docstrings = [_text(each["docstring"]) for each in matches if "docstring" in each]
    purposes = map(_first_paragraph, [*docstrings, *_top_level_comments(root)])
    imports = dict.fromkeys(_text(each["import"]) for each in matches if "import" in each)
    definitions = [(each["definition"], _text(each["name"])) for each in matches if "name" in each]
    return Outline(
        language=language.name,
        purpose=next(filter(None, purposes), ""),
        symbols=tuple(map(scrub, _main_symbols(definitions))),
        imports=tuple(map(scrub, imports))[:MOST_IMPORTS],
    )


@cache
def _compiled(language: Language) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    grammar = tree_sitter.Language(resolve_name(language.grammar)())
    return grammar, tree_sitter.Query(grammar, language.query)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _main_symbols(definitions: list[tuple[Node, str]]) -> tuple[str, ...]:
    """Public before private, outer before inner, large before small."""
    ranked = []
    enclosing_ends: list[int] = []
    for node, name in sorted(definitions, key=lambda each: each[0].start_byte):
        enclosing_ends = [end for end in enclosing_ends if end > node.start_byte]
        size = node.end_byte - node.start_byte
        ranked.append((name.startswith("_"), len(enclosing_ends), -size, name))
        enclosing_ends.append(node.end_byte)
    return tuple(dict.fromkeys(name for *_, name in sorted(ranked)))[:MOST_SYMBOLS]


def _top_level_comments(root: Node) -> Iterator[str]:
    """Each run of adjacent comment lines, the file's header first."""
    run: list[Node] = []
    code_row = -1
    for node in root.children:
        is_comment = "comment" in node.type and node.start_point.row > code_row
        if run and (not is_comment or node.start_point.row > run[-1].end_point.row + 1):
            yield "\n".join(_text(each).rstrip() for each in run)
            run = []
        if not is_comment:
            code_row = node.end_point.row - (node.end_point.column == 0)
        elif not _text(node).startswith("#!/"):
            run.append(node)
    yield "\n".join(map(_text, run))


def _opening_comment(source: str) -> str:
    """For a file with no grammar: its first comment or Markdown title, never a line of content."""
    lines = source.lstrip().split("\n", 40)[:40]
    comment = takewhile(lambda line: line.startswith(_COMMENT_MARKS), lines)
    return _first_paragraph("\n".join(line for line in comment if not line.startswith("#!")))


def _first_paragraph(comment: str) -> str:
    whole = scrub(comment).split("\n")  # a secret may span the lines of several comments
    lines = (line.strip().removeprefix("<!--").removesuffix("-->") for line in whole)
    text = "\n".join(line.lstrip("#/*!;-= ").rstrip("*/=- ") for line in lines).strip()
    paragraph = " ".join(text.partition("\n\n")[0].split())
    return "" if _NOT_A_PURPOSE.search(paragraph) else paragraph
