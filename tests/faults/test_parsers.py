"""No text breaks a parser: it gives a result, or it refuses with a reason."""

import ast
import inspect
import pkgutil
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import cockpit
from cockpit.base.errors import Refused
from tests.faults.usual_files import FILES

# A public function is a parser if all that it needs is strings with names like these.
TEXTS = {
    *("text", "line", "head", "title", "prompt", "reply", "message", "question", "answer"),
    *("query", "spelling", "typed", "source", "plan", "subject", "retelling", "original", "item"),
}
PATHS = ("a.py", "a.ts", "a.rs", "a.md", "package.json", "pyproject.toml", "go.mod", "Cargo.toml")
NO_PARSERS = ("cockpit.cli", "cockpit.tui", "cockpit.mcp", "cockpit.demo", "cockpit.base.tokens")
_ALSO_A_REFUSAL = {"parse_jsonc": (ValueError,)}  # as `json.loads`, which it stands in for
SYNTAX = (
    *"\n \t#`*_-[](){}<>|:;,.'\"\\/=@!?&%^~\0\xa0\u2028\u0130é中²",
    *("\n\n", "\r\n", "---\n", "\n## ", "\n- ", "- [ ] ", "```", "<!--", "-->", "\x1b[1m"),
    *("0", "-1", "1e999", "9" * 30, "2026-12-25", "0000-00-00", "9999-12-31", "31/02/26", "null"),
)
# Files that are parsed whole, each with a command that shows it.
READ_BY = {
    "HANDOFF.md": "coldstart",
    "Makefile": "lint",
    "justfile": "lint",
    "package.json": "lint",
    "docs/guide.md": "lint",
    "docs/decisions.log": "decisions",
    "docs/adr/0001-tabs.md": "digest",
    "CLAUDE.local.md": "behaviour check",
    ".agents/habits.toml": "behaviour",
    ".agents/skills/own/SKILL.md": "behaviour check --fix",
    ".agents/checklists/own.md": "behaviour check",
    ".claude/settings.json": "behaviour check",
    ".claude/settings.local.json": "sessions",
    ".codex/config.toml": "sessions",
    "{notes}/carry.md": "carry restore",
    "{notes}/carry-ledger.jsonl": "carry review",
    "{notes}/threads.jsonl": "timeline",
    "{notes}/inbox.jsonl": "inbox --all",
    "{notes}/snapshots/*.md": "handoff show",
    "{notes}/observations/*.md": "search rate",
    "{store}/config/config.toml": "config",
    "{store}/data/projects.json": "project list",
    "{home}/.claude/settings.json": "install claude --dry-run",
    "{home}/.codex/config.toml": "install codex --dry-run",
    "{home}/.claude/projects/*/*.jsonl": "snapshot --session {session.id}",
    "{home}/.codex/sessions/*/*/*/*.jsonl": "loss",
}


def parsers_in(module):
    for name, function in inspect.getmembers(module, inspect.isfunction):
        parameters = inspect.signature(function).parameters.values()
        needed = [each for each in parameters if each.default is each.empty]
        names = {each.name for each in needed}
        is_own = function.__module__ == module.__name__ and not name.startswith("_")
        takes_text = names & TEXTS and names <= TEXTS | {"path"}
        if is_own and takes_text and all(each.annotation in (str, "str") for each in needed):
            yield function, sorted(names)


def modules_with_parsers():
    names = (each.name for each in pkgutil.walk_packages(cockpit.__path__, "cockpit."))
    modules = (import_module(name) for name in names if not name.startswith(NO_PARSERS))
    return [module for module in modules if any(parsers_in(module))]


def texts_for(module):
    """Made of the words that the module itself looks for, and of everyone's punctuation."""
    nodes = ast.walk(ast.parse(inspect.getsource(module)))
    constants = " ".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    words = sorted({f"{word} " for word in re.findall(r"(?<!\\)\w+", constants)})
    return st.lists(st.sampled_from(words) | st.sampled_from(SYNTAX), max_size=30).map("".join)


@pytest.mark.hypothesis
@pytest.mark.parametrize("module", modules_with_parsers(), ids=lambda module: module.__name__)
def test_no_text_breaks_a_function_that_reads_text(module):
    parsers, texts = list(parsers_in(module)), texts_for(module)

    @settings(max_examples=settings().max_examples // 2)
    @given(st.tuples(texts, texts), st.sampled_from(PATHS))
    def parse(two_texts, path):
        for function, names in parsers:
            given_texts = zip(sorted(set(names) - {"path"}), two_texts, strict=False)
            arguments = {name: _fit_for(name, text) for name, text in given_texts}
            with suppress(Refused, *_ALSO_A_REFUSAL.get(function.__name__, ())):
                result = function(**arguments, **({"path": path} if "path" in names else {}))
                if isinstance(result, Iterator):
                    list(result)

    parse()


def _fit_for(name, text):
    return re.sub("[\r\n]", " ", text) if name == "line" else text


EDITS = st.lists(
    st.tuples(st.integers(0, 9999), st.sampled_from((0, 1, 1, 9)), st.sampled_from(("", *SYNTAX))),
    min_size=1,
    max_size=8,
)


def edited(text, edits):
    """Each edit replaces some words or signs with a piece of syntax."""
    pieces = re.findall(r"(?s)\w+|.", text)
    for place, length, piece in edits:
        start = place * 7919 % (len(pieces) + 1)
        pieces[start : start + length] = [piece]
    return "".join(pieces)


@pytest.mark.hypothesis
def test_no_edit_of_a_file_breaks_the_command_that_reads_it(world):
    world.repo.commit("Add the usual files", FILES)
    start = world.save()

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(sorted(READ_BY)), EDITS)
    def read(name, edits):
        world.restore(start)
        pattern = world.repo.root / name.format(**vars(world))
        paths = list(world.root.glob(str(pattern.relative_to(world.root))))
        for path in paths:
            path.write_text(edited(path.read_text(), edits))

        assert paths
        assert world.do(READ_BY[name]).code in (0, 1)  # and `do` fails on a bug

    read()
