"""Every regular expression in the package with the way it is run, and long lines to tax each."""

import ast
import builtins
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from re import _parser as parser
from typing import NamedTuple

import cockpit
from cockpit.clients.shared import output_signs

_ROOT = Path(cockpit.__file__).parent
_RUNS = ("match", "fullmatch", "search", "finditer", "findall", "sub", "subn", "split")
_CHARACTERS = " a1A-._/\n\t`*#:=\"'<>[]()\\|,@~$"


class Use(NamedTuple):
    place: str
    pattern: re.Pattern
    method: str


def uses():
    """A compiled pattern whose use we cannot follow counts as searched for."""
    paths = sorted(set(_ROOT.rglob("*.py")) - {Path(output_signs.__file__)})
    found = [*(use for path in paths for use in _uses_in(path)), *_signs()]
    run = {use.pattern for use in found if use.method != "compile"}
    return [use for use in found if use.method != "compile" or use.pattern not in run]


def _signs():
    """These are put together at run time."""
    tables = (vars(output_signs), output_signs.PASSED, output_signs.OWN_LINES)
    for each in (value for table in tables for value in table.values()):
        for sign in each.patterns if isinstance(each, output_signs.Signs) else ():
            yield Use(f"output_signs.py {sign}", output_signs.compiled(sign), "match")


def _uses_in(path):
    module = ".".join(path.relative_to(_ROOT.parent).with_suffix("").parts)
    scope = vars(import_module(module))
    for node in ast.walk(ast.parse(path.read_text())):
        place = f"{path.relative_to(_ROOT)}:{getattr(node, 'lineno', 0)}"
        match node:
            case ast.Call(ast.Attribute(ast.Name("re"), method)) if method in (*_RUNS, "compile"):
                patterns = [known] if (known := _pattern_of(node, scope)) else _in_tables(scope)
                yield from (Use(place, pattern, method) for pattern in patterns)
            case ast.Attribute(holder, method) if method in _RUNS:
                if isinstance(pattern := _value(holder, scope), re.Pattern):
                    yield Use(place, pattern, method)


def _pattern_of(call, scope):
    flags = [each.value for each in call.keywords if each.arg == "flags"]
    flags += call.args[{"compile": 1, "sub": 4, "subn": 4, "split": 3}.get(call.func.attr, 2) :]
    source = _value(call.args[0], scope)
    if isinstance(source, str | bytes | re.Pattern):
        return re.compile(source, *(_value(each, scope) or 0 for each in flags))
    return None


def _in_tables(table):
    """For a pattern that is chosen at run time: all that looks like one in the module's tables."""
    for value in table.values() if isinstance(table, dict) else table:
        if isinstance(value, str) and re.search(r"\\[bdsw]|\(\?", value):
            with suppress(re.error):
                yield re.compile(value)
        elif isinstance(getattr(value, "pattern", None), str):
            yield re.compile(value.pattern, getattr(value, "flags", 0))
        elif isinstance(value, dict | list | tuple) and value is not vars(builtins):
            yield from _in_tables(value)


def _value(node, scope):
    """What an expression is worth among a module's names, if it calls nothing but `re`."""
    calls = (ast.unparse(each.func) for each in ast.walk(node) if isinstance(each, ast.Call))
    if all(name.startswith("re.") or name.endswith((".join", ".format")) for name in calls):
        with suppress(NameError, AttributeError, TypeError):
            return eval(ast.unparse(node), dict(scope))
    return None


def taxing_lines(pattern):
    """Pairs of a start and a piece to repeat: for each loop, what leads to it and what it eats."""
    source = pattern.pattern
    tree = parser.parse(
        source if isinstance(source, str) else source.decode("latin-1"), pattern.flags & ~re.UNICODE
    )
    found = set()
    for lead, bites in _loops(tree, ""):
        for bite in filter(None, bites):
            found |= {(lead, bite), ("", lead + bite), ("", lead + bite + " ")}
        found.add(("", lead or "a"))
    return sorted(found)


def _loops(tree, lead):
    for index, (kind, argument) in enumerate(tree):
        here = lead + _samples(tree[:index])[0]
        if "REPEAT" in kind.name and argument[1] > 1:
            yield here, _samples(argument[2])
        for part in _parts(kind, argument):
            yield from _loops(part, here)


def _parts(kind, argument):
    if kind.name == "BRANCH":
        return argument[1]
    if kind.name == "ATOMIC_GROUP":
        return [argument]
    is_nested = "REPEAT" in kind.name or kind.name in ("SUBPATTERN", "ASSERT", "ASSERT_NOT")
    return [argument[-1]] if is_nested else []


def _samples(tree):
    """Short texts that `tree` matches, give or take its assertions."""
    choices = [_choices(kind, argument, tree.state) for kind, argument in tree]
    width = max(map(len, choices), default=1)
    return ["".join(each[n % len(each)] for each in choices) for n in range(width)]


def _choices(kind, argument, state):
    if kind.name == "LITERAL":
        return [chr(argument)]
    if kind.name in ("IN", "ANY", "NOT_LITERAL"):
        one = re._compiler.compile(parser.SubPattern(state, [(kind, argument)]))
        own = (
            "".join(chr(code) for name, code in argument if name.name == "LITERAL")
            if kind.name == "IN"
            else ""
        )
        return [each for each in dict.fromkeys(_CHARACTERS + own) if one.match(each)] or [""]
    if "ASSERT" in kind.name or not (parts := _parts(kind, argument)):
        return [""]
    samples = [sample for part in parts for sample in _samples(part)][:40]
    if "REPEAT" in kind.name:
        return [each * argument[0] for each in samples] + samples
    return samples
