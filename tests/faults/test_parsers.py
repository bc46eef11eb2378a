"""No text breaks a parser: it gives a result, or it refuses with a reason."""

import ast
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cockpit.base.errors import Refused
from tests.faults.parsers import PARSERS
from tests.faults.usual_files import FILES

PATHS = ("a.py", "a.ts", "a.rs", "a.md", "package.json", "pyproject.toml", "go.mod", "Cargo.toml")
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


def needed_by(function):
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.default is each.empty]


def texts_for(module):
    """Made of the words that the module itself looks for, and of everyone's punctuation."""
    nodes = ast.walk(ast.parse(inspect.getsource(module)))
    constants = " ".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    words = sorted({f"{word} " for word in re.findall(r"(?<!\\)\w+", constants)})
    return st.lists(st.sampled_from(words) | st.sampled_from(SYNTAX), max_size=30).map("".join)


@pytest.mark.hypothesis
@pytest.mark.parametrize("name", PARSERS)
def test_no_text_breaks_a_function_that_reads_text(name):
    module = import_module(f"cockpit.{name}")
    parsers, texts = [getattr(module, each) for each in PARSERS[name].split()], texts_for(module)

    @settings(max_examples=settings().max_examples // 2)
    @given(st.tuples(texts, texts), st.sampled_from(PATHS))
    def parse(two_texts, path):
        for function in parsers:
            unused = iter(two_texts)
            arguments = {
                each: path if each == "path" else _fit_for(each, next(unused))
                for each in needed_by(function)
            }
            with suppress(Refused):
                result = function(**arguments)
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
