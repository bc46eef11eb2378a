"""Codex's rules on which commands may run: `prefix_rule` calls in Starlark files."""

import ast
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cockpit.clients.shared.config_files import read_config
from cockpit.clients.shared.jsonl import JsonRecord, tables


def rules_against(command: str, folders: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    """Each matching rule that is `forbidden` or `prompt`, which no other rule overrides."""
    words = shlex.split(command)
    for file in (file for folder in folders for file in sorted(folder.glob("rules/*.rules"))):
        for rule in tables(read_config(str(file), _parse).get("rules")):
            if rule.get("decision") in ("forbidden", "prompt") and _matches(rule, words):
                yield file, rule["decision"]


def _parse(text: str) -> JsonRecord:
    """Starlark is written as Python is. Nothing is run, so a computed rule is not judged."""
    rules = []
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(text)):
            match node:
                case ast.Call(func=ast.Name(id="prefix_rule"), keywords=given):
                    with suppress(ValueError, TypeError):
                        rules.append({each.arg: ast.literal_eval(each.value) for each in given})
    return {"rules": rules}


def _matches(rule: JsonRecord, words: list[str]) -> bool:
    """A pattern holds, for each leading word, that word or a list of alternatives."""
    pattern = rule.get("pattern")
    if not (isinstance(pattern, list) and 0 < len(pattern) <= len(words)):
        return False
    choices = (each if isinstance(each, list) else [each] for each in pattern)
    return all(word in choice for word, choice in zip(words, choices, strict=False))
