"""`doctor` names each reason why hooks would not fire or an agent could not write."""

import json

import pytest

from cockpit.base.folders import data_dir
from tests.support.command import EXECUTABLE

POLICY = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "deny"\npriority = {}\n'
RULE = 'prefix_rule(\n  pattern = {},  # mine\n  decision = "{}",\n)\n'


@pytest.fixture
def problems(cockpit, repo, home, monkeypatch):
    """What `doctor` says of a client once it is installed and `path` has this content."""
    monkeypatch.setenv("CLAUDE_CODE_MANAGED_SETTINGS_PATH", str(home / "managed"))
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(f'[projects."{repo.root}"]\ntrust_level = "trusted"\n')
    (home / ".gemini").mkdir()
    (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(repo.root): "TRUST_FOLDER"}))

    def run(client, path, content, status="problem"):
        cockpit("install", client, "--yes")
        file = home / path[2:] if path.startswith("~/") else repo.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        found = cockpit.json("doctor", exits=None)["checks"][client]
        return "\n".join(f"{e['detail']} {e['fix']}" for e in found if e["status"] == status)

    return run


@pytest.mark.parametrize(
    ("path", "content", "named"),
    [
        (".claude/settings.json", {"disableAllHooks": True}, ".claude/settings.json"),
        (".claude/settings.local.json", {"disableAllHooks": True}, "settings.local.json"),
        ("~/managed/managed-settings.json", {"allowManagedHooksOnly": True}, "allowManagedHooks"),
        ("~/managed/managed-settings.d/1.json", {"disableAllHooks": True}, "1.json"),
        (".claude/settings.json", {"env": {"COCKPIT_OFF": "1"}}, "COCKPIT_OFF"),
        (".claude/settings.json", {"permissions": {"deny": ["Bash(cockpit:*)"]}}, "Bash(cockpit"),
        (
            ".claude/settings.json",
            {"sandbox": {"enabled": True, "filesystem": {"denyWrite": ["~/cockpit"]}}},
            "denyWrite",
        ),
        (
            ".claude/settings.json",
            {"sandbox": {"enabled": True}, "permissions": {"deny": ["Edit(~/**)"]}},
            "Edit(~/**)",
        ),
    ],
)
def test_each_layer_of_claude_codes_settings_counts(problems, path, content, named):
    assert named in problems("claude", path, content)


@pytest.mark.parametrize(
    ("client", "path", "content", "named"),
    [
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n", "hooks = false"),
        ("codex", ".codex/config.toml", "sandbox_workspace_write.writable_roots = []", "closed to"),
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig"),
        ("gemini", "~/.gemini/policies/mine.toml", POLICY.format(500), "priority 500"),
        ("codex", ".codex/config.toml", "features.codex_hooks = false", "codex_hooks"),
        ("codex", ".codex/config.toml", "features.shell_tool = false", "shell_tool"),
        ("codex", ".codex/config.toml", "shell_environment_policy.inherit = 'none'", "no PATH"),
        ("codex", "~/.codex/rules/a.rules", RULE.format(["cockpit"], "forbidden"), "a.rules"),
        (
            "codex",
            ".codex/rules/a.rules",
            RULE.format(["cockpit", ["lint", "decide"]], "forbidden"),
            "`cockpit decide`",
        ),
        ("gemini", ".gemini/settings.json", {"tools": {"exclude": ["ShellTool"]}}, "tools.exclude"),
        ("gemini", ".gemini/settings.json", {"tools": {"core": ["ShellTool(git)"]}}, "tools.core"),
        ("opencode", "opencode.json", {"permission": {"bash": {"* carry *": "deny"}}}, "carry add"),
        ("opencode", "opencode.json", {"permission": {"bash": "deny"}}, "permission.bash"),
    ],
)
def test_the_other_clients_obstacles_are_named(problems, client, path, content, named):
    assert named in problems(client, path, content)


@pytest.mark.parametrize(
    ("client", "path", "content"),
    [
        ("claude", ".claude/settings.local.json", {"sandbox": {"enabled": True}}),
        ("claude", ".claude/settings.json", {"permissions": {"deny": ["Bash(rm:*)", "Read"]}}),
        ("claude", ".claude/settings.json", {"allowManagedHooksOnly": True}),
        ("claude", ".claude/settings.json", {"permissions": {"deny": ["Edit(~/**)"]}}),
        ("gemini", "~/.gemini/policies/mine.toml", POLICY.format(50)),
        ("gemini", ".gemini/settings.json", {"tools": {"core": ["run_shell_command(cockpit)"]}}),
        (
            "opencode",
            "opencode.json",
            {"permission": {"bash": {"*": "deny", "cockpit *": "allow"}}},
        ),
    ],
)
def test_a_setting_that_is_no_obstacle_is_no_problem(problems, client, path, content):
    assert problems(client, path, content) == ""


@pytest.mark.parametrize(
    "rules",
    [
        RULE.format(["cockpit"], "allow"),
        RULE.format(["cockpit", "lint"], "forbidden"),
        RULE.format("COMPUTED", "forbidden"),
        "prefix_rule(",
    ],
)
def test_codexs_other_rules_are_no_problem(problems, rules):
    assert "a.rules" not in problems("codex", "~/.codex/rules/a.rules", rules)


@pytest.mark.parametrize(
    ("client", "file"),
    [("claude", "settings.json"), ("codex", "hooks.json"), ("gemini", "settings.json")],
)
def test_a_matcher_that_narrows_our_hook_is_named(cockpit, home, problems, client, file):
    cockpit("install", client, "--yes")
    settings = json.loads((home / f".{client}/{file}").read_text())
    settings["hooks"]["SessionStart"][0]["matcher"] = "startup"

    notes = problems(client, f"~/.{client}/{file}", settings, "note")

    assert notes.count("fires only for") == notes.count("fires only for `startup`") == 1


def test_a_line_that_starts_from_the_projects_folder_is_tried_there(cockpit, repo, home, problems):
    (repo.root / "cockpit").write_text(f'#!/bin/sh\nexec "{EXECUTABLE}" "$@"\n')
    (repo.root / "cockpit").chmod(0o755)
    cockpit("install", "claude", "--yes")
    settings = json.loads((home / ".claude/settings.json").read_text())
    [ours] = settings["hooks"]["SessionStart"][0]["hooks"]
    ours["command"] = '"$CLAUDE_PROJECT_DIR"/cockpit hook claude'

    assert problems("claude", "~/.claude/settings.json", settings) == ""


def test_a_folder_that_gemini_does_not_trust_is_named(problems):
    assert "No hook runs in" in problems("gemini", "~/.gemini/trustedFolders.json", {}, "note")


def test_an_earlier_releases_install_must_be_run_again_for_the_sandbox(cockpit, home, problems):
    cockpit("install", "claude", "--yes")
    settings = json.loads((home / ".claude/settings.json").read_text())
    assert str(data_dir()) in settings["sandbox"]["filesystem"]["allowWrite"]
    earlier = ("claude", "~/.claude/settings.json", settings | {"sandbox": {"enabled": True}})

    assert "is closed to" in problems(*earlier)
    assert "must be run again" in problems(*earlier, "note")


def test_the_last_screenful_holds_the_problem_and_the_verdict(cockpit, repo):
    cockpit("install", "claude", "codex", "gemini", "opencode", "--yes")

    last_screenful = cockpit("doctor", exits=1).stdout.splitlines()[-24:]

    assert any("Hooks need review" in line for line in last_screenful)
    assert last_screenful[-1].startswith("1 problem found.")
