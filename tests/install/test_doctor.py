"""`doctor` names each reason why hooks would not fire or an agent could not write."""

import json

import pytest

from cockpit.base.folders import data_dir

POLICY = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "deny"\npriority = {}\n'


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
        ("gemini", "~/.gemini/policies/mine.toml", POLICY.format(50)),
        (
            "opencode",
            "opencode.json",
            {"permission": {"bash": {"*": "deny", "cockpit *": "allow"}}},
        ),
    ],
)
def test_a_setting_that_is_no_obstacle_is_no_problem(problems, client, path, content):
    assert problems(client, path, content) == ""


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
    assert last_screenful[-1] == "1 problem found."
