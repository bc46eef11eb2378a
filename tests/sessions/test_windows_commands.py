"""Commands and paths in a transcript that was written on Windows."""

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.sessions.find import find_session
from cockpit.sessions.story import read_story

ROOT = r"C:\My Code\shop"
RED = "FAILED tests/test_tax.py::test_shipping - assert 1001 == 1000\n1 failed, 40 passed in 2.1s"
GREEN = "41 passed in 2.0s"
NO_AND = """At line:1 char:8
+ cd web && npm test
+        ~~
The token '&&' is not a valid statement separator in this version.
    + CategoryInfo          : ParserError: (:) [], ParentContainsErrorRecordException
    + FullyQualifiedErrorId : InvalidEndOfLine"""
WRAPPED = """cargo :    Compiling shop v0.1.0
    + CategoryInfo          : NotSpecified: (   Compiling shop v0.1.0:String) [], RemoteException
    + FullyQualifiedErrorId : NativeCommandError"""


def in_claude(line, output="", code=0):
    output = f"Exit code {code}\n{output}" if code else output
    agent = ClaudeAgent(ROOT).prompt("Add VAT")
    return agent.tool("PowerShell", {"command": line}, output, ok=not code)


def in_codex(line, output="", code=0):
    return CodexAgent(ROOT).prompt("Add VAT").run(line, output, code)


def files_of(agent):
    used = read_story(find_session(agent.id)).working_set
    return [each.name for each in reversed(used) if each.kind != "command"]


@pytest.mark.parametrize("run", [in_claude, in_codex])
@pytest.mark.parametrize(
    ("line", "code", "output", "expected"),
    [
        ("pytest -q", 1, "", {"pytest -q": "failed"}),
        ("$env:CI = '1'; cd api; pytest", 0, "", {"pytest": "passed"}),
        (r"& '.\.venv\Scripts\pytest.exe'", 0, "", {r".\.venv\Scripts\pytest.exe": "passed"}),
        (r".\gradlew.bat test", 1, "", {r".\gradlew.bat test": "failed"}),
        ("pytest `\r\n  tests\\test_a.py", 0, "", {r"pytest tests\test_a.py": "passed"}),
        ("pytest 2>&1 | Select-Object -Last 5", 1, RED, {"pytest": "failed"}),
        ("pytest *>&1 | Out-String", 0, GREEN, {"pytest": "passed"}),
        ("cargo test | select -First 1", 0, "test result: ok. 3 passed", {"cargo test": "unknown"}),
        ("cargo build 2>&1", 1, WRAPPED, {"cargo build": "unknown"}),
        ("cd web && npm test", 1, NO_AND, {"npm test": "unknown"}),
        ("pytest; Set-Location ..", 0, "", {"pytest": "unknown"}),
        ("mypy .; if ($?) { pytest }", 1, RED, {"mypy .": "passed", "pytest": "failed"}),
        ("if (Test-Path web) {\n  npm test\n}", 0, "", {}),
        ("@'\nDon't forget\npytest\n'@ | Set-Content notes.md", 0, "", {}),
        ("<#\npytest\n#>", 0, "", {}),
        ("cd $env:TEMP; pytest", 0, "", {}),
    ],
)
def test_powershell_gets_no_verdict_that_it_has_not_proved(
    cockpit, run, line, code, output, expected
):
    checks = cockpit.json("session", run(line, output, code).id)["checks"]

    assert {each["command"]: each["verdict"] for each in checks} == expected


@pytest.mark.parametrize("run", [in_claude, in_codex])
@pytest.mark.parametrize(
    ("line", "file"),
    [
        (r"Get-Content -Path src\.env.local -TotalCount 9", rf"{ROOT}\src\.env.local"),
        (r"Set-Location -LiteralPath 'd:\it''s'; type .\tax.py", r"D:\it's\tax.py"),
        (r'cd "D:\api\"; cat ..\tax.py', r"D:\tax.py"),
        (r"Push-Location api; Pop-Location; gc src/tax.py", rf"{ROOT}\src\tax.py"),
        (r"echo 1 > D:\api\rate.txt", r"D:\api\rate.txt"),
    ],
)
def test_a_file_in_a_powershell_line_is_found_where_powershell_finds_it(run, line, file):
    assert files_of(run(line)) == [file]


def test_a_file_has_one_name_however_it_was_spelled():
    agent = ClaudeAgent(ROOT).prompt("Add VAT")
    for path in (rf"{ROOT}\src\tax.py", "c:/My Code/shop/src/tax.py", rf"\\?\{ROOT}\src\tax.py"):
        agent.tool("Read", {"file_path": path}, "RATE = 19")
    agent.run("cd '/c/My Code/shop/src' && cat tax.py /tmp/out.txt")

    assert files_of(agent) == [rf"{ROOT}\src\tax.py", "/tmp/out.txt"]


@pytest.mark.parametrize(
    ("shell", "url", "file"),
    [
        (["pwsh.exe", "-NoProfile", "-Command"], "file:///C:/My%20Code", r"C:\My Code\tax.py"),
        (["/bin/bash", "-lc"], "file:///home/zo%C3%AB", "/home/zoë/tax.py"),
    ],
)
def test_codex_names_a_commands_folder_by_a_url(folder, shell, url, file):
    agent = CodexAgent(folder).prompt("Add VAT")
    item = {"type": "CommandExecution", "id": "call_1", "status": "completed", "exit_code": 0}
    item |= {"command": [*shell, "cat tax.py"], "cwd": url}

    assert files_of(agent.record("event_msg", type="item_completed", item=item)) == [file]
