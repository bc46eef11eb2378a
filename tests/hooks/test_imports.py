"""What the hooks may import. An agent waits for every module, so a new one is a decision.

To allow one, add it to its list. A name that ends in a dot allows a whole package.
"""

import json
import sys

import pytest

HOT_PATH = """
    __future__ _json _sre _thread _collections _functools _operator _types collections copyreg enum
    functools gc itertools json json. keyword operator re re. reprlib types encodings.
    cockpit cockpit.__main__
    cockpit.base cockpit.base.figures cockpit.base.log cockpit.base.stores cockpit.base.xdg
    cockpit.base.system cockpit.base.system.busy_files
    cockpit.clients cockpit.clients.api cockpit.clients.api.dialect
    cockpit.clients.shared cockpit.clients.shared.jsonl
    cockpit.clients.claude cockpit.clients.claude.dialect cockpit.clients.claude.usage
    cockpit.clients.claude.status_line
    cockpit.clients.codex cockpit.clients.codex.dialect cockpit.clients.codex.usage
    cockpit.hooks cockpit.hooks.entry cockpit.hooks.guard cockpit.hooks.hot_cache
    cockpit.hooks.statusline
    cockpit.sessions cockpit.sessions.signals cockpit.sessions.signals.write
"""
START = """
    msgspec msgspec. psutil psutil.
    cockpit cockpit.__main__
    cockpit.base cockpit.base. cockpit.prose cockpit.prose. cockpit.repo cockpit.repo.
    cockpit.clients cockpit.clients. cockpit.sessions cockpit.sessions.
    cockpit.hooks cockpit.hooks. cockpit.handover cockpit.handover. cockpit.digest cockpit.digest.
    cockpit.handoff cockpit.handoff. cockpit.threads cockpit.threads. cockpit.said cockpit.said.
    cockpit.messages cockpit.messages. cockpit.carry cockpit.carry.
    cockpit.decisions cockpit.decisions. cockpit.lint cockpit.lint.
    cockpit.behaviour cockpit.behaviour. cockpit.fleet cockpit.fleet.plan_limits
    cockpit.memory cockpit.memory.digest_lines cockpit.memory.record
    cockpit.answers cockpit.answers.folder
"""
SLOW_STANDARD = "asyncio dataclasses inspect logging tempfile"


def imports_of(cockpit, arguments, payload):
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = cockpit.process(*arguments, stdin=json.dumps(payload), env=env)
    lines = done.stderr.partition("| site\n")[2].splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def beyond(allowed, imported):
    names = allowed.split()
    packages = tuple(name for name in names if name.endswith("."))
    return sorted(each for each in imported if each not in names and not each.startswith(packages))


@pytest.mark.parametrize("command", ["hook", "statusline"])
def test_the_hot_path_imports_only_what_is_listed(start, cockpit, command):
    session = start().prompt("Add VAT").tool()
    arguments = ["hook", session.client] if command == "hook" else [command]
    payload = session.payload("PostToolUse", tool_name="Bash")
    if command == "statusline":
        cockpit.process(command, stdin=json.dumps(payload))

    imported = imports_of(cockpit, arguments, payload)

    assert "cockpit.hooks.hot_cache" in imported
    assert beyond(HOT_PATH, imported) == []


def test_noting_a_list_of_todos_does_not_import_typing(codex, cockpit):
    session = codex().prompt("Add VAT").tool()
    plan = {"plan": [{"step": "Round per line", "status": "pending"}]}
    payload = session.payload("PostToolUse", tool_name="update_plan", tool_input=plan)

    imported = imports_of(cockpit, ["hook", "codex"], payload)

    assert "cockpit.base.redact" in imported
    assert "typing" not in imported


def test_the_start_hook_imports_only_the_standard_library_and_what_is_listed(start, cockpit):
    cockpit("handoff", "set", "--next", "Round per line in `tax.py`")
    cockpit("carry", "add", "Rotate the password")
    session = start().work("Add VAT").end()

    payload = session.payload("SessionStart", source="resume")
    imported = imports_of(cockpit, ["hook", session.client], payload)

    assert "cockpit.lint.run" in imported
    # On Python 3.15 msgspec itself imports `inspect`.
    unavoidable = {"inspect"} if sys.version_info >= (3, 15) else set()
    assert imported & set(SLOW_STANDARD.split()) <= unavoidable
    # `copy` looks for Jython's `org`, and msgspec for `typing_extensions`. Neither finds it.
    standard = {*sys.stdlib_module_names, "org", "typing_extensions"}
    assert beyond(START, {each for each in imported if each.split(".")[0] not in standard}) == []
