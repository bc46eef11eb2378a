"""A source file's purpose, main symbols and imports, read from its syntax tree and redacted."""

import re
import time
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile
from pkgutil import resolve_name

import msgspec
import tree_sitter
from tree_sitter import Node

from cockpit.base.redact import scrub
from cockpit.memory.code.languages import Language, language_of

MOST_SYMBOLS = 20
MOST_IMPORTS = 20
QUERY_SECONDS = 2  # a query is quadratic in the length of a stretch that does not parse
DEEPEST_NODE = 8  # what lies deeper is the inside of a function

_PREAMBLE = ("php_tag", "hash_bang_line", "shebang", "shebang_line")
_COMMENT_MARKS = ("#", "//", "/*", "--", ";", "<!--")
_NOT_A_PURPOSE = re.compile(
    r"^!|copyright|\bspdx-|\blicen[sc]ed (under|to)|all rights reserved|-\*-|^coding[:=]|^-+$"
    r"|^(go:|\+build|nolint|eslint|@ts-|prettier|pylint|ruff:|mypy:|type:|noqa|frozen_string"
    r"|shellcheck|<reference)",
    re.IGNORECASE,
)


class CodeOutline(msgspec.Struct, frozen=True):
    language: str | None = None
    purpose: str = ""
    symbols: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()


def outline(path: str, source: str) -> CodeOutline:
    language = language_of(path)
    if language is None:
        return CodeOutline(purpose=_opening_comment(path, source))
    grammar, query = _compiled(language)
    root = tree_sitter.Parser(grammar).parse(source.encode()).root_node
    cursor = tree_sitter.QueryCursor(query)
    cursor.set_max_start_depth(DEEPEST_NODE)
    deadline = time.thread_time() + QUERY_SECONDS
    found = cursor.matches(root, progress_callback=lambda _: time.thread_time() > deadline)
    matches = [{name: nodes[0] for name, nodes in each.items()} for _, each in found]
    definitions = _by_importance(
        [(m["definition"], _text(m["name"])) for m in matches if "name" in m]
    )
    docstrings = [_text(each["docstring"]) for each in matches if "docstring" in each]
    comments = _telling_comments(root, definitions[0][0] if definitions else None)
    symbols = dict.fromkeys(name for _, name in definitions)
    imports = dict.fromkeys(_text(each["import"]) for each in matches if "import" in each)
    return CodeOutline(
        language=language.name,
        purpose=next(filter(None, map(_first_paragraph, [*docstrings, *comments])), ""),
        symbols=tuple(map(scrub, islice(symbols, MOST_SYMBOLS))),
        imports=tuple(map(scrub, islice(imports, MOST_IMPORTS))),
    )


@cache
def _compiled(language: Language) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    grammar = tree_sitter.Language(resolve_name(language.grammar)())
    return grammar, tree_sitter.Query(grammar, language.query)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _by_importance(definitions: list[tuple[Node, str]]) -> list[tuple[Node, str]]:
    """Public before private, outer before inner, large before small."""
    depths, enclosing_ends = {}, list[int]()
    for node, _ in sorted(definitions, key=lambda each: each[0].start_byte):
        enclosing_ends = [end for end in enclosing_ends if end > node.start_byte]
        depths[node.id] = len(enclosing_ends)
        enclosing_ends.append(node.end_byte)

    def importance(definition: tuple[Node, str]) -> tuple[bool, int, int]:
        node, name = definition
        return name.startswith("_"), depths[node.id], node.start_byte - node.end_byte

    return sorted(definitions, key=importance)


def _telling_comments(root: Node, main_definition: Node | None) -> Iterator[str]:
    """The comments at the head of the file, and then the one above its main definition."""
    is_head = True
    run: list[Node] = []
    for node in root.children:
        is_comment = "comment" in node.type
        if run and (not is_comment or node.start_point.row > run[-1].end_point.row + 1):
            holds_it = main_definition and main_definition.start_byte in range(*node.byte_range)
            if is_head or holds_it:
                yield "\n".join(_text(each).rstrip() for each in run)
            run = []
        if is_comment and not _text(node).startswith("#!/"):
            run.append(node)
        is_head = is_head and (is_comment or node.type in _PREAMBLE)
    if is_head:
        yield "\n".join(map(_text, run))


def _opening_comment(path: str, source: str) -> str:
    """For a file with no grammar: its first comment or Markdown title, never a line of content."""
    most = 1 if path.lower().endswith(".md") else 40
    lines = source.lstrip().split("\n", most)[:most]
    comment = takewhile(lambda line: line.startswith(_COMMENT_MARKS), lines)
    return _first_paragraph("\n".join(line for line in comment if not line.startswith("#!")))


def _first_paragraph(comment: str) -> str:
    whole = scrub(comment).split("\n")  # a secret may span the lines of several comments
    lines = (line.strip().removeprefix("<!--").removesuffix("-->") for line in whole)
    text = "\n".join(line.lstrip("#/*!;-= ").rstrip("*/=- ") for line in lines).strip()
    paragraph = " ".join(text.partition("\n\n")[0].split())
    return "" if _NOT_A_PURPOSE.search(paragraph) else paragraph
