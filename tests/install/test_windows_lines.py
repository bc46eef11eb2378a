"""What `install` writes for Windows, and how programs and paths are treated there.

Only the seam takes the system for Windows here. `make windows` runs the lines in their shells.
"""

import json
from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import pytest

from cockpit.base.errors import Refused
from cockpit.base.system import programs, shells
from cockpit.base.system.path_names import (
    all_names,
    name_from,
    name_within,
    with_drive,
    without_folder,
)
from cockpit.install import changes
from tests.support.systems import NPM_LAUNCHER

ROOT = PureWindowsPath(r"C:\Users\Zoë\shop")
PROGRAM = "C:/Users/Zoë O'Neil’s/cockpit.exe"
IN_POWERSHELL = "& 'C:/Users/Zoë O''Neil’’s/cockpit.exe'"


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    """The only folder on PATH."""
    folder = tmp_path / "Git/cmd"
    folder.mkdir(parents=True)
    (folder / "pwsh.exe").touch()
    monkeypatch.setenv("PATH", str(folder))
    for module in (programs, shells):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(changes, "program", lambda: (PROGRAM,))
    return folder


def handler(file, event="SessionStart"):
    return json.loads(file.read_text())["hooks"][event][0]["hooks"][0]


@pytest.mark.parametrize(
    ("client", "file"),
    [
        ("claude", ".claude/settings.json"),
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
    ],
)
def test_a_line_for_powershell_is_installed_once_and_taken_back(
    on_path, cockpit, home, client, file
):
    cockpit("install", "--yes", client)

    line = f"try {{ {IN_POWERSHELL} hook {client} 2>$null }} catch {{}}; exit 0"
    assert handler(home / file)["command"] == line
    assert "nothing to change" in cockpit("install", "--yes", client).stderr
    cockpit("uninstall", "--yes", client)
    assert not (home / file).exists()


def test_claude_code_moves_to_git_bash_once_that_is_installed(on_path, cockpit, home):
    settings = home / ".claude/settings.json"
    cockpit("install", "--yes", "claude")
    assert handler(settings)["shell"] == "powershell"
    assert "PowerShell(cockpit carry add:*)" in settings.read_text()

    (on_path / "git.exe").touch()
    (on_path.parent / "bin").mkdir()
    (on_path.parent / "bin/bash.exe").touch()
    cockpit("install", "--yes", "claude")

    assert handler(settings)["shell"] == "bash"
    assert "catch" not in settings.read_text()


@pytest.mark.parametrize(
    ("line", "stays"),
    [("cockpit hook gemini", True), ("cockpit hook gemini 2>/dev/null || true", False)],
)
def test_a_portable_line_stays_only_if_powershell_can_run_it(on_path, cockpit, home, line, stays):
    (on_path / "cockpit").touch(0o700)
    settings = home / ".gemini/settings.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"hooks": {"SessionStart": [{"hooks": [{"command": line}]}]}}))

    cockpit("install", "--yes", "gemini")

    assert (handler(settings)["command"] == line) == stays


def test_install_refuses_a_client_whose_shell_is_missing(on_path, cockpit, home):
    (on_path / "pwsh.exe").unlink()

    refusal = cockpit("install", "--yes", "opencode", "gemini", exits=1).stderr

    assert "Gemini CLI could not run the hooks. PowerShell is not on PATH." in refusal
    assert not (home / ".config/opencode").exists()


def test_npms_batch_file_is_passed_by_so_that_text_stays_text(on_path):
    (on_path / "codex.cmd").write_text(NPM_LAUNCHER)
    (on_path / "claude.cmd").write_text('"%dp0%\\node_modules\\client\\claude.exe"   %*\n')
    (on_path / "node.exe").touch()
    text, package = 'Say "hi" & del %CD%\nthen stop', on_path / "node_modules/client"

    assert programs.startable(["claude", text]) == [str(package / "claude.exe"), text]
    node, script = str(on_path / "node.exe"), str(package / "cli.js")
    assert programs.startable(["codex", text]) == [node, script, text]


def test_another_batch_file_gets_only_plain_arguments(on_path):
    (batch := on_path / "codex.bat").write_text("@other-tool %*\n")

    assert programs.startable(["codex", "resume", "a1"]) == [str(batch), "resume", "a1"]
    with pytest.raises(Refused, match="batch file"):
        programs.startable(["codex", "this & that"])


def test_a_program_in_the_current_folder_is_never_found(on_path, home, monkeypatch):
    (home / "git.exe").touch()
    monkeypatch.setenv("PATH", f".:{on_path}")

    assert programs.find_program("git") is None


@pytest.mark.parametrize(
    "path",
    [r"C:\Users\Zoë\shop\src\a.py", "c:/users/zoë/Shop/src/a.py", "/c/Users/Zoë/shop/src/a.py"],
)
def test_the_root_leaves_a_path_however_it_is_spelled(path):
    assert name_within(ROOT, path) == "src/a.py"
    assert without_folder(ROOT, f"pytest {path} -q").replace("\\", "/") == "pytest src/a.py -q"


def test_a_path_elsewhere_stays_whole():
    assert name_within(ROOT, r"C:\Users\Zoë\shop2\a.py") == r"C:\Users\Zoë\shop2\a.py"
    assert name_from(ROOT, r"D:\notes\HANDOFF.md") == "D:/notes/HANDOFF.md"
    assert name_from(ROOT, r"C:\Users\Zoë\notes") == "../notes"


def test_a_rule_against_reading_is_tried_on_each_spelling():
    assert {"keys/a.pem", r"keys\a.pem"} < all_names(ROOT, ROOT / "keys/a.pem")
    assert with_drive(ROOT, "/c/Users/**") == "c:/Users/**"
    assert with_drive(PurePosixPath("/shop"), "/c/Users/**") == "/c/Users/**"


def test_a_pipe_gets_utf8_whatever_the_code_page(repo, cockpit):
    cockpit("carry", "add", "Net → gross ✓")

    listed = cockpit.process("carry", "list", env={"PYTHONIOENCODING": "cp1252"})

    assert "Net → gross ✓" in listed.stdout
