"""The inventory, and putting habits on rungs."""

import json
import os
from pathlib import Path

import pytest

from cockpit.base.folders import config_dir
from cockpit.behaviour.skills import link_skill
from cockpit.behaviour.trust import untrusted

FORMATS = Path(__file__).parents[1] / "formats/behaviour"
SKILL = "---\nname: {}\ndescription: Use it well\n---\n1. Work\n"


def habits(cockpit):
    return {each["name"]: each for each in cockpit.json("behaviour")["habits"]}


def test_a_habit_moves_from_prose_to_hook_and_the_handoff_names_each_part(repo, cockpit, habit):
    repo.write("HANDOFF.md", "# Notes\r\n\r\n## Behavior\r\n* **Skills:** none\r\n")
    cockpit("install", "claude", "--yes")
    seen = [habits(cockpit)[habit]]
    for _ in range(3):
        cockpit("behaviour", "down", habit)
        seen.append(habits(cockpit)[habit])

    assert [each["rung"] for each in seen] == ["prose", "skill", "checklist", "hook"]
    assert [len(each["clients"]) for each in seen] == [1, 4, 4, 1]
    assert (repo.root / "HANDOFF.md").read_bytes().decode() == (
        f"# Notes\r\n\r\n## Behavior\r\n* **Skills:** {habit}\r\n"
        f"* Checklists: {habit}\r\n* Hooks: {habit}\r\n"
    )
    assert cockpit.json("behaviour", "check")["findings"] == []
    way = repo.read(f".claude/skills/{habit}/SKILL.md").rpartition("](")[2].rstrip(").\n")
    assert os.path.isfile(os.path.normpath(f".claude/skills/{habit}/{way}"))
    assert "last rung" in cockpit("behaviour", "down", habit, exits=1).stderr


def test_the_digest_says_what_to_load_and_keeps_the_probes_answer_back(repo, cockpit, habit):
    repo.write("HANDOFF.md", "## Behaviour\n- Skills: mine\n- Probe: Is it?\n- Expected: Zebras\n")
    cockpit("behaviour", "skill", habit)
    cockpit("behaviour", "checklist", habit)

    digest = cockpit("digest").stdout

    assert "When the user makes a claim → test it before agreeing" in digest
    assert f".agents/skills/{habit}/SKILL.md" in digest
    assert "Evidence, Against, Verdict" in digest
    assert "Load the skill `mine`" in digest
    assert "Zebras" not in digest


@pytest.mark.parametrize("linked", [None, ".claude/skills", ".agents/skills"])
def test_a_skill_is_one_file_that_both_folders_reach(repo, cockpit, linked):
    folders = [repo.root / ".agents/skills", repo.root / ".claude/skills"]
    if linked:
        (real,) = set(folders) - {repo.root / linked}
        real.mkdir(parents=True)
        (repo.root / linked).parent.mkdir()
        (repo.root / linked).symlink_to(real)

    cockpit("behaviour", "skill", "no", "--step", 'Say: "no" # twice', "--step", "Wait")

    first, second = (folder / "no/SKILL.md" for folder in folders)
    assert first.samefile(second)
    assert '1. Say: "no" # twice\n2. Wait\n' in first.read_text()
    assert cockpit.json("behaviour", "check")["findings"] == []


@pytest.mark.parametrize("command", [("skill", "--step=x"), ("checklist",), ("hook", "--judge=x")])
def test_a_name_cannot_leave_its_folder(repo, cockpit, command):
    for name in ("../out", "/tmp/out", "a/b", ".", "A", "a--b", "a\n", "x" * 65):
        assert "cannot name a habit" in cockpit("behaviour", *command, name, exits=1).stderr
    assert repo.git("status", "--porcelain") == ""


def test_a_habit_may_not_take_the_name_of_the_files_version(repo, cockpit, habit):
    assert "format-code" in cockpit("behaviour", "add", "format", "--do", "x", exits=1).stderr
    assert list(habits(cockpit)) == [habit]


@pytest.mark.parametrize("folder", [".agents", ".claude"])
def test_a_repositorys_link_cannot_send_a_skill_outside(repo, cockpit, tmp_path, folder):
    (outside := tmp_path / "outside").mkdir()
    (repo.root / folder).symlink_to(outside)

    cockpit("behaviour", "skill", "tidy", "--step", "Tidy", exits=1)

    assert list(outside.iterdir()) == []


def test_a_folder_left_by_a_failed_write_does_not_stand_in_the_way(repo, cockpit):
    (repo.root / ".agents/skills/tidy").mkdir(parents=True)
    link_skill(repo.root, repo.root / ".agents/skills/tidy")
    cockpit("behaviour", "skill", "tidy", "--step", "Sweep")

    assert "exists" in cockpit("behaviour", "skill", "tidy", "--step", "Mop", exits=1).stderr
    assert "1. Sweep" in repo.read(".claude/skills/tidy/SKILL.md")


def test_no_secret_reaches_a_file_that_may_be_committed(repo, cockpit):
    for command, option in (("skill", "--step"), ("checklist", "--heading"), ("hook", "--judge")):
        written = cockpit.json("behaviour", command, "login", option, "Use API_KEY=hunter2hunter2")
        assert "API_KEY=[redacted]" in repo.read(written["paths"][0])
        assert "hunter2" not in repo.read(written["paths"][0])


def test_a_damaged_list_of_trusted_commands_trusts_nothing(repo, cockpit):
    cockpit("behaviour", "hook", "tests", "--run", "true")
    repo.write(config_dir() / "trusted.json", "{oops")

    assert "untrusted-command" in cockpit("behaviour", "check").stdout
    assert "trusted.json is damaged" in cockpit("behaviour", "trust", "--yes", exits=1).stderr


def test_nothing_that_exists_is_overwritten(repo, cockpit):
    repo.write(".claude/skills/tidy/SKILL.md", "mine")
    repo.write(".agents/checklists/tidy.md", "mine")
    repo.commit("Mine")

    assert "exists" in cockpit("behaviour", "skill", "tidy", "--step", "x", exits=1).stderr
    assert "exists" in cockpit("behaviour", "checklist", "tidy", exits=1).stderr
    assert repo.git("status", "--porcelain") == ""


def test_what_the_user_already_has_is_found_and_the_cockpits_own_is_not(repo, cockpit, home):
    cockpit("install", "claude", "codex", "--yes")
    repo.write(".claude/skills/review/SKILL.md", SKILL.format("review"))
    repo.write(home / ".codex/skills/mine/SKILL.md", SKILL.format("mine"))
    repo.write("docs/checklists/release.md", "# Release\n## Tagged\n")
    hook = {"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/.claude/hooks/no-push.sh'}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    repo.write(".codex/config.toml", '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = "make lint"')

    assert {name: (each["rung"], each["clients"]) for name, each in habits(cockpit).items()} == {
        "review": ("skill", ["claude", "opencode"]),
        "mine": ("skill", ["codex"]),
        "release": ("checklist", []),
        "no-push": ("hook", ["claude"]),
        "make-lint": ("hook", []),
    }


def test_a_codex_hook_counts_once_codex_trusts_it(repo, cockpit, home):
    config = repo.write(".codex/config.toml", '[[hooks.Stop]]\nhooks = [{command = "make lint"}]')
    (found,) = cockpit.json("behaviour", "check")["findings"]
    assert (found["kind"], found["severity"]) == ("untrusted-hook", "warning")

    repo.write(home / ".codex/config.toml", f'[hooks.state."{config}:stop:0:0"]\ntrusted_hash="x"')

    assert habits(cockpit)["make-lint"]["clients"] == ["codex"]
    assert cockpit.json("behaviour", "check")["findings"] == []


def test_a_sentence_in_the_handoff_is_a_habit_that_can_move_down(repo, cockpit):
    repo.write("HANDOFF.md", "## Behaviour\n- Challenge my claims before agreeing\n")
    (name,) = habits(cockpit)

    cockpit("behaviour", "down", name)

    assert "1. Challenge my claims" in repo.read(f".agents/skills/{name}/SKILL.md")
    assert [each["rung"] for each in habits(cockpit).values()] == ["skill"]


def test_agreements_change_only_their_block_and_follow_the_habits(repo, cockpit, habit):
    mine = "\ufeff# Rules\r\n\r\nUse tabs.\r\n".encode()
    agents = repo.write("AGENTS.md", mine)
    cockpit("behaviour", "agree")
    agents.write_bytes(agents.read_bytes() + b"The end.\r\n")

    cockpit("behaviour", "add", "brief", "--when", "before replying", "--do", "cut it <!-- by half")

    text = agents.read_bytes()
    assert text.startswith(mine)
    assert text.endswith(b"<!-- /cockpit:agreements -->\r\nThe end.\r\n")
    assert "- Before replying → cut it <\\!-- by half.\r\n".encode() in text
    assert text.count(b"## Working agreements") == 1


def test_agreements_edited_by_hand_are_kept_unless_forced(repo, cockpit, habit):
    cockpit("behaviour", "agree")
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace("test it", "doubt it"))

    cockpit("behaviour", "agree", exits=1)
    cockpit("behaviour", "down", habit)
    assert "doubt it" in repo.read("AGENTS.md")

    cockpit("behaviour", "agree", "--force")
    assert "doubt it" not in repo.read("AGENTS.md")


def test_removing_a_habit_takes_its_hooks_and_names_and_leaves_the_rest(repo, cockpit, habit):
    settings = '{\n    "model": "opus"\n}\n'
    repo.write(".claude/settings.local.json", settings)
    repo.write("HANDOFF.md", "## Behaviour\n- Skills: `other`\n")
    cockpit("behaviour", "skill", habit)
    for standard in ("it is tested", "it is tested well"):
        cockpit("behaviour", "hook", habit, "--judge", standard)
    assert repo.read(".claude/settings.local.json").count('"type": "prompt"') == 1

    assert f"Kept .agents/skills/{habit}/SKILL.md" in cockpit("behaviour", "remove", habit).stdout

    assert repo.read(".claude/settings.local.json") == settings
    assert repo.read("HANDOFF.md") == "## Behaviour\n- Skills: `other`\n"


def test_the_first_stored_formats_still_open(repo, cockpit):
    def sample(name):
        return (FORMATS / name).read_text().replace("/home/dev/shop-api", str(repo.root))

    repo.write(".agents/habits.toml", sample("habits.toml"))
    repo.write(".agents/checklists/challenge-claims.md", sample("challenge-claims.md"))
    repo.write(repo.project.notes / "probes.jsonl", sample("probes.jsonl"))
    repo.write(config_dir() / "trusted.json", sample("trusted.json"))

    found = habits(cockpit)
    assert [each["rung"] for each in found.values()] == ["hook"] * 3
    assert found["challenge-claims"]["last_probe"]["pass_rate"] == 0
    assert untrusted(repo.project) == []

    repo.write(".agents/habits.toml", "format = 2\n")
    assert "newer cockpit" in cockpit("behaviour", exits=1).stderr
