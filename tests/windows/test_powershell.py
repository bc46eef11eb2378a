"""Verdicts on lines that a real PowerShell ran, in its build for Linux."""

import os
import subprocess

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from tests.windows import wine

CHECKS = {
    "pytest": ("41 passed in 2.0s", "1 failed, 40 passed in 2.1s"),
    "mypy": ("Success: no issues found in 4 source files", "a.py:3: error: Bad return"),
}
# Claude Code takes the last program's exit code; others take PowerShell's own.
ENDINGS = ("", "\nexit $LASTEXITCODE")


@pytest.mark.parametrize("failing", CHECKS)
@pytest.mark.parametrize(
    ("line", "is_plain"),
    [
        ("$env:CI = 1; & 'pytest'", True),
        ("mypy; pytest; Set-Location ..", True),
        ("pytest 2>&1 | Select-Object -Last 5 && mypy", True),
        ("mypy; if ($?) { pytest }", True),
        ("mypy `\n  pytest", True),
        ("mypy\nif ($LASTEXITCODE -eq 0) {\n  pytest\n}", False),
        ("@'\nDon't\nmypy\n'@ > notes.md; pytest", False),
    ],
)
def test_no_verdict_contradicts_what_ran(cockpit, tmp_path, line, is_plain, failing):
    for name, outputs in CHECKS.items():
        code = int(name == failing)
        (tmp_path / name).write_text(f"#!/bin/sh\n: >$0.ran; echo '{outputs[code]}'; exit {code}")
        (tmp_path / name).chmod(0o700)
    env = os.environ | wine.FOR_POWERSHELL | {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}

    for ending in ENDINGS:
        command = [wine.POWERSHELL, "-NoProfile", "-NonInteractive", "-Command", line + ending]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        output = f"Exit code {done.returncode}\n{done.stdout}" if done.returncode else done.stdout
        agent = ClaudeAgent(tmp_path).prompt("Check it")
        agent.tool("PowerShell", {"command": line}, output, ok=not done.returncode)

        ran = [each.stem for each in tmp_path.glob("*.ran")]
        truth = {(name, "failed" if name == failing else "passed") for name in ran}
        checks = cockpit.json("session", agent.id)["checks"]
        told = {(each["command"].split()[0], each["verdict"]) for each in checks}
        told = {each for each in told if each[1] != "unknown"}
        assert ran
        assert told <= truth
        assert bool(told) == is_plain
