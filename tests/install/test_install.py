"""Being a guest in the clients' settings."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from cockpit.base.folders import cache_dir, config_dir, data_dir, state_dir
from cockpit.clients import registry
from cockpit.clients.shared.json_edit import JsonText
from cockpit.install.changes import current_setup
from tests.support.command import EXECUTABLE
from tests.support.hooks import Hooked

THEIR_HOOKS = [
    {"hooks": [{"type": "command", "command": "echo one"}]},
    {"matcher": "startup", "hooks": [{"type": "command", "command": "echo two"}]},
]
THEIRS = {
    "model": "opus",
    "hooks": {"SessionStart": THEIR_HOOKS, "Stop": []},
    "permissions": {"allow": ["Bash(make:*)", "Bash(cockpit decide:*)"], "deny": ["Read(.env)"]},
    "statusLine": {"type": "command", "command": 'echo "it\'s mine"', "padding": 0},
}


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    path = home / ".claude/settings.json"
    path.write_text(json.dumps(THEIRS, indent=4))
    return path


@pytest.fixture
def config(home):
    (home / ".codex").mkdir()
    return home / ".codex/config.toml"


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run(line, stdin=""):
    return subprocess.run(["sh", "-c", line], input=stdin, capture_output=True, text=True)


def findings(cockpit, client):
    report = cockpit.json("doctor", exits=None)
    return {each["name"]: each["status"] for each in report["checks"][client]}


def test_what_was_there_stays_in_order_and_a_second_run_changes_nothing(cockpit, settings):
    original = settings.read_bytes()
    cockpit("install", "claude", "--yes")
    once = files(settings.parent)
    cockpit("install", "claude", "--yes")

    now = json.loads(settings.read_text())
    *kept, ours = now["hooks"]["SessionStart"]
    assert (kept, now["model"], now["statusLine"]) == (THEIR_HOOKS, "opus", THEIRS["statusLine"])
    assert "matcher" not in ours
    assert now["permissions"]["allow"][:2] == THEIRS["permissions"]["allow"]
    assert files(settings.parent) == once
    assert original in once.values()


def test_note_commands_are_allowed_and_nothing_that_runs_a_repositorys_commands(cockpit, settings):
    cockpit("install", "claude", "--yes")

    allowed = json.loads(settings.read_text())["permissions"]["allow"][1:]
    commands = {rule.removesuffix(":*)").rpartition("cockpit ")[2] for rule in allowed}
    assert {"handoff set", "carry add", "decide", "thread use"} <= commands
    assert commands.isdisjoint({"", "*", "behaviour", "config", "install", "probe", "hook"})
    for command in commands:
        cockpit(*command.split(), "--help")


@pytest.mark.parametrize("style", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_uninstall_restores_every_byte(cockpit, settings, config, home, style):
    settings.write_bytes(style(settings.read_text()).encode())
    config.write_bytes(style('# mine\nmodel = "gpt-5.5" # fast\n\n[tools]\nweb = true\n').encode())
    before = files(home / ".claude") | files(home / ".codex")

    cockpit("install", "claude", "codex", "--yes", "--statusline")
    assert b"# fast" in config.read_bytes()
    cockpit("uninstall", "--yes")

    assert files(home / ".claude") | files(home / ".codex") == before


def test_uninstall_keeps_what_the_user_changed_meanwhile(cockpit, settings, config):
    cockpit("install", "claude", "codex", "--yes", "--statusline")
    edited = json.loads(settings.read_text()) | {"model": "sonnet"}
    edited["hooks"]["PreCompact"][0]["hooks"].append({"type": "command", "command": "echo three"})
    settings.write_text(json.dumps(edited))
    config.write_text('model = "gpt-5.5"\n' + config.read_text())

    cockpit("uninstall", "--yes")

    now = json.loads(settings.read_text())
    assert (now["model"], now["statusLine"]) == ("sonnet", THEIRS["statusLine"])
    assert now["hooks"] == {
        "SessionStart": THEIR_HOOKS,
        "PreCompact": [{"hooks": [{"type": "command", "command": "echo three"}]}],
    }
    assert tomllib.loads(config.read_text()) == {"model": "gpt-5.5"}


@pytest.mark.parametrize("text", ['{"model": "opus",\n// no\n}', '\n{"hooks": []}', "[]"])
def test_settings_that_do_not_parse_stop_everything(cockpit, settings, home, text):
    settings.write_text(text)

    refusal = cockpit("install", "codex", "claude", "--yes", exits=1).stderr

    assert str(settings) in refusal
    assert "line " in refusal or "`hooks`" in refusal
    assert files(home / ".claude") == {settings: text.encode()}
    assert not (home / ".codex").exists()


def test_symlinks_and_the_mode_stay(cockpit, settings, home):
    target = settings.rename(home / "dotfiles.json")
    target.chmod(0o600)
    (home / "middle").symlink_to(target)
    settings.symlink_to(home / "middle")

    cockpit("install", "claude", "--yes")

    assert (settings.readlink(), (home / "middle").readlink()) == (home / "middle", target)
    assert "hook claude" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("options", "code"), [(["--dry-run"], 0), ([], 1)])
def test_with_no_yes_the_change_is_shown_and_not_made(cockpit, settings, options, code):
    before = files(settings.parent)

    shown = cockpit("install", *options, exits=code).stdout

    assert all(each in shown for each in ("hook claude", "carry add", "SKILL.md"))
    assert files(settings.parent) == before


def test_the_line_survives_an_odd_path_a_move_and_the_packages_removal(
    cockpit, settings, home, monkeypatch
):
    odd = home / "Dev Tools/it's here/cockpit"
    odd.parent.mkdir(parents=True)
    odd.symlink_to(EXECUTABLE)
    cockpit("install", "claude", "--yes")
    monkeypatch.setattr(sys, "argv", [str(odd)])
    cockpit("install", "claude", "--yes", "--statusline")
    status_line = json.loads(settings.read_text())["statusLine"]["command"]

    assert settings.read_text().count("hook claude") == settings.read_text().count("timeout")
    assert findings(cockpit, "claude")["runs"] == "ok"
    assert run(status_line, "{}").stdout.startswith("it's mine\ncontext unknown")

    odd.unlink()
    gone = run(registry.installer("claude").installed_line(), "{}")
    assert (gone.returncode, gone.stdout, gone.stderr) == (0, "", "")
    assert run(status_line, "{}").stdout == "it's mine\n"
    assert findings(cockpit, "claude")["runs"] == "problem"
    cockpit("uninstall", "--yes")
    assert json.loads(settings.read_text()) == THEIRS


@pytest.mark.parametrize(
    ("theirs", "table"),
    [
        ('[sandbox_workspace_write]\nwritable_roots = ["/srv"] # mine\n', None),
        ('default_permissions = "dev"\n[permissions.dev.filesystem]\n"/srv" = "write"\n', "dev"),
    ],
)
def test_codexs_sandbox_opens_to_notes_but_not_to_settings_or_trust(cockpit, config, theirs, table):
    config.write_text(theirs)

    told = cockpit("install", "codex", "--yes").stderr

    now = tomllib.loads(config.read_text())
    roots = (
        now["permissions"][table]["filesystem"]
        if table
        else now["sandbox_workspace_write"]["writable_roots"]
    )
    assert list(roots) == ["/srv", str(data_dir()), str(state_dir()), str(cache_dir())]
    assert all(map(os.path.isdir, list(roots)[1:]))
    assert not any(config_dir().is_relative_to(root) for root in roots)
    assert "hooks" not in now
    assert "Hooks need review" in told
    assert findings(cockpit, "codex")["trusted"] == "problem"


def test_a_skill_of_the_users_own_comes_back(cockpit, settings):
    skill = settings.parent / "skills/cockpit/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("Mine")

    for command in ("uninstall", "install", "uninstall"):
        cockpit(command, "claude", "--yes")

    assert files(skill.parent) == {skill: b"Mine"}


def test_doctor_follows_the_chain_from_install_to_receipt(cockpit, settings, repo):
    assert not cockpit.json("doctor", exits=1)["healthy"]
    cockpit("install", "claude", "--yes")
    assert findings(cockpit, "claude")["firing"] == "note"

    Hooked("claude", repo, ago=-1).agent.prompt("Add VAT")
    assert findings(cockpit, "claude")["firing"] == "problem"

    session = Hooked("claude", repo).door("startup", recorded=False)
    session.agent.prompt("Add VAT").finish("Done.")
    assert findings(cockpit, "claude")["last receipt"] == "problem"
    cockpit.process("hook", "claude", stdin="garbage")
    assert "JSONDecodeError" in cockpit("doctor", exits=1).stdout


@pytest.mark.parametrize(
    ("hook", "is_enough"),
    [
        ("k8s-cockpit hook sync", False),
        ("notify-send hi; cockpit hook claude", True),
        ("COCKPIT_HOME=/data cockpit hook claude", True),
    ],
)
def test_lines_that_the_user_built_around_the_cockpit_stay(cockpit, settings, hook, is_enough):
    theirs = {
        "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": hook}]}]},
        "statusLine": {"type": "command", "command": "cockpit statusline | cut -c1-40"},
    }
    settings.write_text(json.dumps(theirs))

    cockpit("install", "claude", "--yes", "--statusline")
    installed = json.loads(settings.read_text())
    settings.with_name("settings.json.before-cockpit").unlink()
    cockpit("uninstall", "--yes")

    assert installed["statusLine"] == theirs["statusLine"]
    assert len(installed["hooks"]["SessionStart"]) == (1 if is_enough else 2)
    assert json.loads(settings.read_text()) == theirs


@pytest.mark.parametrize(
    "profile",
    [
        "permissions.dev.network.enabled = true\n{rest}",
        'permissions.dev.filesystem."/srv" = "read"\n{rest}',
        'permissions = {{ dev = {{ extends = ":workspace" }} }}\n{rest}',
        '{rest}[permissions]\ndev.network.enabled = true\nother.extends = ":workspace"\n',
        '{rest}[permissions]\ndev.filesystem."/srv" = "read"\nother.extends = ":workspace"\n',
        "{rest}[permissions.dev.network]\nenabled = true\n[tools]\nweb = true\n[permissions.b]\n",
        '{rest}[permissions.dev]\nnetwork.enabled = true\nextends = ":workspace"',
    ],
)
def test_no_other_setting_changes_however_a_profile_is_written(cockpit, config, profile):
    rest = 'model = "gpt-5.5"\napproval_policy = "untrusted"\n'
    config.write_text(theirs := 'default_permissions = "dev"\n' + profile.format(rest=rest))
    wanted = tomllib.loads(theirs)
    folders = {str(each): "write" for each in (data_dir(), state_dir(), cache_dir())}
    wanted["permissions"]["dev"].setdefault("filesystem", {}).update(folders)

    cockpit("install", "codex", "--yes")
    assert tomllib.loads(config.read_text()) == wanted
    assert "sandbox" not in findings(cockpit, "codex")
    cockpit("uninstall", "--yes")
    assert config.read_text() == theirs


def test_dotted_sandbox_keys_keep_the_settings_after_them(cockpit, config):
    config.write_text('sandbox_workspace_write.network_access = true\nmodel = "gpt-5.5"\n')

    cockpit("install", "codex", "--yes")

    now = tomllib.loads(config.read_text())
    assert now["model"] == "gpt-5.5"
    assert set(now["sandbox_workspace_write"]) == {"network_access", "writable_roots"}


def test_an_edit_that_would_change_another_setting_is_never_written(cockpit, settings, monkeypatch):
    append = JsonText.append

    def careless(self, place, value):
        append(self, place, value)
        self.set(("model",), "haiku")

    monkeypatch.setattr(JsonText, "append", careless)

    assert "another of your settings" in cockpit("install", "claude", "--yes", exits=1).stderr
    assert json.loads(settings.read_text()) == THEIRS


@pytest.mark.parametrize("client", registry.NAMES)
@pytest.mark.parametrize("spelled", ["$HOME", "~", '\\"${HOME}\\"'])
def test_a_portable_line_stays_while_it_works(cockpit, home, monkeypatch, client, spelled):
    (link := home / ".local/bin/cockpit").parent.mkdir(parents=True)
    link.symlink_to(EXECUTABLE)
    monkeypatch.setattr(sys, "argv", [str(link)])
    cockpit("install", client, "--yes", "--statusline")
    file = registry.installer(client).edits(current_setup())[0].path
    portable = re.sub(
        rf'(command":|HOOK =) "{home}', lambda m: f'{m[1]} "{spelled}', file.read_text()
    )
    assert portable != file.read_text()
    file.write_text(portable)

    cockpit("install", client, "--yes", "--statusline")
    assert file.read_text() == portable
    assert findings(cockpit, client)["installed"] == "ok"

    link.unlink()
    cockpit("install", client, "--yes")
    assert registry.installer(client).installed_line().startswith(EXECUTABLE)


@pytest.mark.parametrize(
    ("environment", "tagged", "is_refused"),
    [
        (".cache/uv/archive-v0/a1", None, True),
        ("elsewhere/archive-v0/a1", "elsewhere", True),
        (".local/pipx/.cache/b2", None, True),
        ("Library/Caches/pipx/b2", None, True),
        (".local/share/uv/tools/cockpit", ".local/share/uv/tools/cockpit", False),
    ],
)
def test_hooks_never_point_into_a_cache(
    cockpit, settings, home, monkeypatch, environment, tagged, is_refused
):
    (program := home / environment / "bin/cockpit").parent.mkdir(parents=True)
    shutil.copy(EXECUTABLE, program)
    if tagged:
        (home / tagged / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "argv", [str(program)])

    told = cockpit("install", "claude", "--yes", exits=int(is_refused)).stderr

    assert ("uv tool install" in told) == is_refused
    assert (str(program) in settings.read_text()) != is_refused
    assert ("uv tool install" in cockpit("carry", "git-hook", exits=None).stderr) == is_refused


def test_an_empty_status_line_gives_way_to_ours(cockpit, settings):
    settings.write_text('{"statusLine": {"type": "command", "command": ""}}')

    cockpit("install", "claude", "--yes", "--statusline")

    assert "cockpit statusline" in json.loads(settings.read_text())["statusLine"]["command"]


def test_below_the_long_change_it_says_which_clients_it_is_for(cockpit):
    shown = cockpit("install", "claude", "codex", "--dry-run").stdout

    assert "Claude Code, Codex" in shown.splitlines()[-2]


def test_uninstall_names_a_backup_that_it_leaves(cockpit, home):
    (home / ".claude").mkdir(exist_ok=True)
    (settings := home / ".claude/settings.json").write_text('{"model": "opus"}')
    cockpit("install", "claude", "--yes")
    settings.write_text(settings.read_text().replace("opus", "sonnet"))

    assert "settings.json.before-cockpit is left" in cockpit("uninstall", "--yes").stderr


@pytest.mark.parametrize(
    ("program", "fix"),
    [
        ("$(command -v cockpit)", ""),
        ('"$(which cockpit)"', ""),
        ("${MY_COCKPIT:-cockpit}", ""),
        ("$UNSET/cockpit", "Correct or delete that line"),
    ],
)
def test_a_line_that_computes_our_path_is_kept_and_tried(
    cockpit, settings, monkeypatch, program, fix
):
    monkeypatch.setenv("PATH", os.path.dirname(EXECUTABLE), prepend=os.pathsep)
    cockpit("install", "claude", "--yes")
    theirs = settings.read_text().replace(f"{EXECUTABLE} hook", json.dumps(f"{program} hook")[1:-1])
    settings.write_text(theirs)

    cockpit("install", "claude", "--yes")

    assert f"{EXECUTABLE} hook" not in settings.read_text() == theirs
    checks = cockpit.json("doctor", exits=None)["checks"]["claude"]
    assert [each["fix"].partition(".")[0] for each in checks if each["name"] == "runs"] == [fix]
