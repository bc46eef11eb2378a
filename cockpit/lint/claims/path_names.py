"""Picking out the words of a passage that could be paths in this repository."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain

from msgspec import Struct

from cockpit.handoff.page.model import Page
from cockpit.handoff.page.topics import Topic
from cockpit.lint.claims.mentions import Mention, Passage, blank
from cockpit.lint.file_tree import FileTree
from cockpit.lint.rules.links import LINK, LINK_CUES
from cockpit.prose.words import map_unspaced

LONGEST_PATH = 240

_CHARACTER = r"[\w./\\*@~$%+<>{}\[\]-]|…"
_ROUTE_GROUP = r"(?<=/)\([\w.-]++\)(?=/)"  # app/(shop)/page.tsx
_COMMA_IN_BRACES = r"(?<=\w),(?=[\w,.-]{0,60}+\})"
_WORD = rf"(?:\b[A-Za-z]:(?=[\\/]))?(?:{_CHARACTER}|{_ROUTE_GROUP}|{_COMMA_IN_BRACES})++"
_JOINED = r"[/\\]|\.[A-Za-z*]"
_WITH_SPACES = r"`(\w[\w./-]{0,100}+ [\w ./-]{0,100}\.\w{1,5})`"
_HAS_EXTENSION = r"[\w*\]]\.[A-Za-z*]\w{0,11}$|(?:^|/)\.[a-z][\w-]+$"
_PLACEHOLDER = r"[<>{}$%@~]|…|\.\.\.|path/to/"
_STAND_IN = (
    r"\[[A-Z_]{3,}+\]|/(?:example|file|[Ss]ome_?[Ff]ile)\.|(?<![A-Za-z])(?:my[_A-Z-]"
    r"|(?:N+|X{1,8}|x{3,}|yyy+|zzz+|(?:YY|MMDD)\w*|MM|DD|[Ff]oo|bar|tmp|NAME|ID|your\w*)(?![A-Za-z]))"
)
_INTERPRETER = r"\b(?:(?:ba|z|pw)?sh|source|py(?:thon)?[\d.]*|node|tsx|ts-node|ruby|php|run) $"
_OTHER_MACHINE = r"[A-Za-z]:|~|\\\\|/(?:Users|home|Volumes|mnt|media|opt|srv)/"
_REST_OF_SPACED_PATH = (
    r"(?:(?: [A-Z(\d-][^\s/\\`]{0,40}+){0,3} [^\s/\\`&]{1,40}+[/\\][^\s`]*+){0,4}"
)


class NamedPath(Struct, frozen=True):
    mention: Mention
    path: str  # with forward slashes, and none at either end

    @property
    def is_pattern(self) -> bool:
        return "*" in self.path

    @property
    def is_a_stand_in(self) -> bool:
        """Such as `notes/day-NN.md`, unless git held a file of that very name."""
        return bool(re.search(_STAND_IN, self.path))

    @property
    def extension(self) -> str:
        return posixpath.splitext(self.path)[1].lower()

    def find_in(self, tree: FileTree) -> str | None:
        path = re.sub(r"^(?:\.\./)+", "", self.path)
        if self.is_pattern:
            return next(chain(tree.matching(path), tree.matching(f"{path}.*")), None)
        return next(chain(tree.ending_with(path), tree.matching(path) if "[" in path else ()), None)


def paths_named(passage: Passage) -> Iterator[NamedPath]:
    if passage.holds("`"):
        spaced = (each for each in passage.find(_WITH_SPACES) if each.in_code)
        yield from filter(None, map(_named, spaced))
    text = re.sub(LINK, _without_link, passage.bare) if passage.holds(*LINK_CUES) else passage.bare
    text = map_unspaced(lambda run: " " * len(run), text)
    foreign_until = 0
    for word in re.finditer(_WORD, text):
        token = word[0]
        if token.isalnum() or word.start() < foreign_until or not re.search(_JOINED, token):
            continue
        if re.match(_OTHER_MACHINE, token.lstrip("*[<")):
            foreign_until = _end_of_spaced_path(text, word)
        elif len(token) <= LONGEST_PATH and (named := _named(_widened(passage, word))):
            yield named


def is_run(mention: Mention) -> bool:
    if not mention.in_code:
        return False
    opens_command = mention.token.startswith("./") and mention.before[-1:] in ("", "`")
    return opens_command or bool(re.search(_INTERPRETER, mention.before[-20:]))


def next_step_lines(page: Page) -> set[int]:
    steps = [*page.parts(Topic.NEXT), *(thread.next_step for thread in page.threads)]
    return {line.number for step in steps if step for line in step.body}


def _without_link(link: re.Match[str]) -> str:
    """A link is checked once, as a link. Of one to its writer's disk, only the label can be."""
    return link[0] if re.match(_OTHER_MACHINE, link[1] or link[2] or "") else blank(link)


def _end_of_spaced_path(text: str, start: re.Match[str]) -> int:
    r"""Where `E:\My Code\shop\a.md` ends, given its first word."""
    if re.search(_HAS_EXTENSION, start[0]):
        return start.end()
    spaced = re.compile(_REST_OF_SPACED_PATH).match(text, start.end())
    return spaced.end() if spaced else start.end()


def _widened(passage: Passage, word: re.Match[str]) -> Mention:
    """The word, or its whole code span if that is one name in any script."""
    span = passage.code_span_at(word.start())
    if span and span[1] - span[0] <= LONGEST_PATH:
        whole = passage.text[span[0] : span[1]]
        if not whole.isascii() and re.fullmatch(r"[\w./-]+", whole):
            return Mention(passage, *span)
    return Mention(passage, *word.span())


def _named(mention: Mention) -> NamedPath | None:
    token = _without_markup(mention)
    start = mention.start + mention.token.find(token)
    # `\_` is Markdown's escape, unless backslashes are what divides this path.
    is_divided = "/" not in token and (mention.in_code or re.search(r"\\[^_]|(?<!\\)_", token))
    path = (token if is_divided else token.replace("\\_", "_")).replace("\\", "/")
    could_be_path = "/" in path or re.search(_HAS_EXTENSION, path)
    if not could_be_path or path.startswith(("/", "-")) or re.search(_PLACEHOLDER, path):
        return None
    # After a colon it is on a host or in a revision; before `()` it is a function.
    text, end = mention.passage.text, start + len(token)
    if re.search(r"(?a)[\w}>]:$", text[max(start - 2, 0) : start]) or text[end : end + 2] == "()":
        return None
    path = posixpath.normpath(path)
    if not re.search(r"[^\W\d]", path) or re.search(r"\.\w{1,4}/\w*\.\w", path):
        return None
    return NamedPath(Mention(mention.passage, start, end), path)


def _without_markup(mention: Mention) -> str:
    token = mention.token.rstrip(".\\")
    if not mention.in_code:
        is_pattern = token.startswith("*.") or token.endswith(("/*", "/**"))
        token = token if is_pattern else token.strip("*")
        token = token[1:-1] if token.startswith("_") and token.endswith("_") else token
    if token.startswith("@") and re.search(_HAS_EXTENSION, token):  # as agents' prompts have it
        token = token[1:]
    if node := re.fullmatch(r"\w+\[([^/]+/.+)\]", token):  # of a Mermaid diagram
        token = node[1]
    if token.count("[") != token.count("]") or (token[:1], token[-1:]) == ("[", "]"):
        token = token.strip("[]")
    return token.rstrip(".")
