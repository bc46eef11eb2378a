"""The installed wheel on Windows's Python, under Wine. `make windows` runs these."""

import json
import re

import pytest

from cockpit.clients.api.dialect import DOCTORS_ANSWER, DOCTORS_CALL
from tests.support.systems import NPM_LAUNCHER
from tests.windows.wine import make_program, on_windows

TEXT = "Net → gross ✓ 税"
_SESSION = """
import json, pathlib
from cockpit.demo.agents.claude import ClaudeAgent
agent = ClaudeAgent(pathlib.Path.cwd(), branch="main")
agent.prompt("Add VAT to shipping, and round once")
agent.edit("src/shipping.py")
agent.run("cd /" + agent.cwd.as_posix().replace(":", "").lower() + " && cat docs/rates.md")
line = r"Set-Location api; .\\gradlew.bat test"
agent.tool("PowerShell", {"command": line}, "Exit code 1", ok=False)
agent.finish("Shipping has VAT now.")
print(json.dumps({"session_id": agent.id, "transcript_path": str(agent.path)}))
"""


def line_in(file, event="SessionStart"):
    if file.suffix == ".js":
        return json.loads(re.search(r'const HOOK = (".*");', file.read_text())[1])
    return json.loads(file.read_text())["hooks"][event][0]["hooks"][0]["command"]


def test_notes_are_written_and_come_through_a_pipe_in_utf8(windows):
    windows.cockpit("handoff", "set", "--goal", TEXT, "--state", "See `tax.py`", "--next", "Test")
    windows.cockpit("carry", "add", TEXT)
    windows.cockpit("decide", TEXT, "--why", "It is the law")

    for command in ("handoff show", "carry list", "decisions", "digest", "search gross"):
        printed = windows.cockpit(*command.split()).stdout
        assert TEXT in printed, command
        assert "\r" not in printed, command


def test_a_repository_on_another_drive_than_the_notes_is_checked_and_learned(windows, repo):
    repo.commit("Add rates", {"src/rates.py": "def reduced_rate(): ...\n"})
    windows.cockpit("handoff", "set", "--goal", "VAT", "--state", r"See `src\rates.py`")
    windows.cockpit("learn")

    assert "src/rates.py" in windows.cockpit("search", "reduced_rate").stdout
    assert "rates.py" not in windows.cockpit("lint").stdout
    repo.git("mv", "src/rates.py", "src/vat.py")
    repo.commit("Rename")
    assert "src/vat.py" in windows.cockpit("lint", exits=None).stdout


@pytest.mark.parametrize(
    ("client", "file", "shell"),
    [
        ("claude", ".claude/settings.json", "in_bash"),
        ("claude", ".claude/settings.json", "in_powershell"),
        ("codex", ".codex/hooks.json", "in_powershell"),
        ("gemini", ".gemini/settings.json", "in_powershell"),
        ("opencode", ".config/opencode/plugins/cockpit.js", "in_cmd"),
    ],
)
def test_a_hook_line_runs_in_the_clients_shell_and_is_silent_once_we_are_gone(
    windows, home, client, file, shell
):
    if shell != "in_bash":
        del windows.env["CLAUDE_CODE_GIT_BASH_PATH"]
    windows.cockpit("install", "--yes", client)
    line, run = line_in(home / file), getattr(windows, shell)

    assert json.loads(run(line, DOCTORS_CALL).stdout) == DOCTORS_ANSWER
    assert "nothing to change" in windows.cockpit("install", "--yes", client).stderr

    windows.cockpit("uninstall", "--yes", client)
    assert not (home / file).exists()
    windows.program.unlink()
    gone = run(line, DOCTORS_CALL)
    assert gone.stdout + gone.stderr == ""


def test_doctor_runs_the_line_in_the_clients_shell(windows):
    windows.cockpit("install", "--yes", "opencode")

    report = windows.cockpit("doctor").stdout

    assert re.search(r"ok +runs", report), report


def test_work_crosses_a_compaction_with_paths_from_the_root(windows, home, repo):
    windows.cockpit("install", "--yes", "claude")
    windows.cockpit("carry", "add", TEXT)
    line = line_in(home / ".claude/settings.json")
    session = json.loads(windows.python(_SESSION)) | {"cwd": on_windows(repo.root)}

    windows.in_bash(line, session | {"hook_event_name": "PreCompact", "trigger": "auto"})
    start = session | {"hook_event_name": "SessionStart", "source": "compact"}
    answer = json.loads(windows.in_bash(line, start).stdout)

    digest = answer["hookSpecificOutput"]["additionalContext"]
    assert TEXT in digest
    assert "`src/shipping.py`" in digest
    assert "`docs/rates.md`" in digest
    assert r"failed: `.\gradlew.bat test` in api" in digest
    (listed,) = json.loads(windows.cockpit("sessions", "--json").stdout)["sessions"]
    assert listed["id"] == session["session_id"]


def test_the_status_line_runs_the_users_own_in_bash(windows, home):
    settings = home / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"statusLine": {"type": "command", "command": "echo $((6*7))"}}))
    windows.cockpit("install", "--yes", "--statusline", "claude")

    line = json.loads(settings.read_text())["statusLine"]["command"]

    assert windows.in_bash(line, {"session_id": "a"}).stdout.startswith("42\ncontext unknown")


def test_install_refuses_what_no_shell_could_run(windows, home):
    windows.program = make_program(windows.scratch / "100%" / "cockpit.exe")
    del windows.env["CLAUDE_CODE_GIT_BASH_PATH"]

    assert "'%'" in windows.cockpit("install", "--yes", "opencode", exits=1).stderr
    refusal = windows.cockpit("install", "--yes", "--statusline", "claude", exits=1).stderr
    assert "Git Bash" in refusal
    assert not (home / ".claude/settings.json").exists()


def test_a_client_that_npm_installed_starts_with_its_arguments_whole(windows, repo):
    (windows.on_path / "claude.cmd").write_text(NPM_LAUNCHER)
    make_program(repo.root / "git.exe", "raise SystemExit('the repository chose the program')")
    windows.cockpit("handoff", "set", "--goal", "VAT", "--state", "Half done", "--next", "Test")

    windows.cockpit("coldstart", "--live", "--client", "claude", exits=None)

    script, *arguments = json.loads((windows.scratch / "node.json").read_text())
    assert script == on_windows(windows.on_path / "node_modules/client/cli.js")
    assert json.loads(arguments[arguments.index("--json-schema") + 1])["type"] == "object"


def test_a_write_waits_for_a_reader_to_close_the_file(windows):
    source = """
import pathlib, threading
from cockpit.base.files import write_bytes
page = pathlib.Path("page.md")
page.write_bytes(b"old")
reader = page.open()
write_bytes(page, b"new", before_replace=threading.Timer(0.2, reader.close).start)
print(page.read_text(), end="")
"""
    assert windows.python(source) == "new"


@pytest.mark.parametrize("has_bash", [True, False])
def test_an_end_of_turn_command_gives_its_exit_code_and_both_streams(windows, has_bash):
    source = """
import json, pathlib, sys
from cockpit.behaviour.turns.checks import run_command
print(json.dumps(run_command(sys.argv[1], pathlib.Path.cwd(), 120)))
"""
    if not has_bash:
        del windows.env["CLAUDE_CODE_GIT_BASH_PATH"]

    code, output = json.loads(windows.python(source, 'echo "a b" && echo failed 1>&2 && exit 3'))

    assert code == 3
    assert output.replace('"', "").split()[-3:] == ["a", "b", "failed"]
