"""`behaviour check`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cockpit.behaviour.page_section import read_section
from cockpit.behaviour.probes.expectations import read_expectation
from cockpit.behaviour.turns.changes import dependencies_in
from cockpit.handoff.page.model import Page

HEAD = "---\nname: tidy\ndescription: Use it to tidy\n---\n"
FILLER = "Background that goes on and on and on, well past any use.\n" * 400
PATH = ".agents/skills/tidy/SKILL.md"


def findings(cockpit, *options):
    result = cockpit("behaviour", "check", "--json", *options, exits=None)
    found = json.loads(result.stdout)["findings"]
    assert result.exit_code == any(each["severity"] == "error" for each in found)
    return found


def kinds(cockpit, *options):
    return [(each["kind"], each["severity"]) for each in findings(cockpit, *options)]


def test_each_named_thing_that_is_missing_is_an_error_here_and_advice_in_the_cold_start(
    repo, cockpit
):
    cockpit("behaviour", "skill", "tidy", "--step", "Tidy")
    repo.write(
        "HANDOFF.md",
        "## Behaviour\n- Skills: tidy, gone\n- Checklists: lost\n- Hooks: never.sh\n"
        "- Examples: docs/example.md\n",
    )

    assert [(each["kind"], each["line"], each["token"]) for each in findings(cockpit)] == [
        ("missing-skill", 2, "gone"),
        ("missing-checklist", 3, "lost"),
        ("missing-hook", 4, "never.sh"),
        ("missing-example", 5, "docs/example.md"),
    ]
    checks = cockpit.json("coldstart", exits=1)["checks"]
    [check] = [each for each in checks if each["name"] == "behaviour"]
    assert check["passed"]
    assert "gone" in check["detail"]


def settings(command):
    return json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})


OWN_FILES = {
    "process/lists/before-done.md": "# Before done\n## Verified\n",
    "team/broken.md": "---\nmoment: [open\n---\n",
    "team/talks/push back.md": "Are you sure?",
    "tools/tidy/SKILL.md": HEAD,
    "scripts/gate-keeper.sh": "true",
    "scripts/idle.sh": "true",
    ".husky/pre-push": "true",
    ".claude/commands/ship.md": "Ship it",
    ".claude/settings.json": settings("bash scripts/gate-keeper.sh"),
}


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("Checklists: before-done, process/lists/before-done.md#verified", []),
        ("Checklists: team, docs/before-done.md", [("missing-checklist", "error")] * 2),
        ("Checklists: team/broken.md", [("invalid-front-matter", "error")]),
        ("Examples: push-back, [a](team/talks/push%20back.md), team/talks/*.md, team/talks/", []),
        ("Examples: [a talk](https://example.com/talk)", []),
        ("Examples: idle, team/*.txt", [("missing-example", "error")] * 2),
        ("Skills: /simplify, ship, plugin:name", []),
        ("Skills: tools/tidy", [("unreachable-skill", "warning")]),
        ("Skills: tidy", [("unreachable-skill", "warning")]),
        ("Skills: before-done", [("missing-skill", "error")]),
        ("Hooks: gate-keeper, ./scripts/gate-keeper.sh, Stop, pre-push", []),
        ("Hooks: idle", [("unused-hook", "warning")]),
        ("Hooks: gate, other/gate-keeper.sh", [("missing-hook", "error")] * 2),
        ("Load the `gone` skill first.", [("missing-skill", "error"), ("prose-only", "advice")]),
        ("No pushing to main", [("prose-only", "advice")]),
    ],
)
def test_what_the_page_names_is_looked_for_in_the_users_own_folders(repo, cockpit, line, found):
    for name, text in {**OWN_FILES, "HANDOFF.md": f"## Behaviour\n- {line}\n"}.items():
        repo.write(name, text)
    assert kinds(cockpit) == found


def test_a_skill_in_the_users_own_folder_is_linked_to_and_the_digest_gives_paths(repo, cockpit):
    page = "## Behaviour\n- Skills: tidy\n- Checklists: before-done\n- Examples: push-back\n"
    for name, text in {**OWN_FILES, "HANDOFF.md": page}.items():
        repo.write(name, text)

    assert kinds(cockpit, "--fix") == []
    assert repo.read(".claude/skills/tidy/SKILL.md") == HEAD
    digest = cockpit("digest").stdout
    for path in ("tools/tidy/SKILL.md", "process/lists/before-done.md", "team/talks/push back.md"):
        assert path in digest


@pytest.mark.parametrize("broken", [".agents", ".claude"])
def test_each_of_two_files_of_one_skill_is_checked(repo, cockpit, broken):
    for folder in (".agents", ".claude"):
        repo.write(f"{folder}/skills/tidy/SKILL.md", "1. Tidy" if folder == broken else HEAD)
    assert [each["path"] for each in findings(cockpit)] == [f"{broken}/skills/tidy/SKILL.md"]


@pytest.mark.parametrize(
    ("command", "gone"),
    [
        ("bash scripts/gone.sh", ["scripts/gone.sh"]),
        ('"$CLAUDE_PROJECT_DIR"/.claude/hooks/gone --quiet', [".claude/hooks/gone"]),
        ("cd web && ./gone.sh", []),
        ("~/bin/gone.sh", []),
    ],
)
def test_a_hooks_script_is_missed_only_where_its_place_is_certain(repo, cockpit, command, gone):
    repo.write(".claude/settings.json", settings(command))
    assert [each["token"] for each in findings(cockpit)] == gone


@pytest.mark.parametrize(
    "section",
    [
        "## Behaviour\n- Skills: one, two\n- Hooks: none\n",
        "\ufeff# Title\r\n\r\n## BEHAVIOR\r\n\r\n* **skills:** `one`, `two`.\r\n* Hooks: —\r\n",
        "## Behaviour\nSkills: /one (load it, first) and $two\nChecklists: none yet\n",
        "## Behaviour\n- Skills:\n  - one — for plans, reviews\n  - two: for the rest\n",
        "## Behaviour\n### Skills\n\n- [One](.claude/skills/one/SKILL.md)\n- [[two]]\n",
        "## Behaviour\n| Kind | Names |\n|---|---|\n| Skills | one, two |\n",
        "## Behaviour\nRequired skills: one — for plans, two — for reviews. Hooks: none\n",
        "## Behaviour to load\n- Skills in use: `one` `two`\n- Expected:\n  - Skill: three\n",
        "## Behaviour\n1. Skills: one,\n   two\n",
    ],
)
def test_the_section_reads_the_same_however_it_is_typed(tmp_path, section):
    read = read_section(Page(tmp_path, section))
    assert [(each.kind, each.name) for each in read.mentions] == [
        ("skill", "one"),
        ("skill", "two"),
    ]
    assert read.prose == []


@pytest.mark.parametrize(
    ("text", "severity", "mendable"),
    [
        ("1. Tidy\n", "error", False),
        ("---\nname: tidy\ndescription: x\n1. Tidy\n", "error", False),
        ("---\nname: tidy\n---\n", "error", False),
        ("---\nname: tidy\ndescription: [open\n---\n", "error", False),
        ("---\nname: tidy\ndescription: [a, list]\n---\n", "error", False),
        (b"---\nname: \xff\n---\n", "error", False),
        ("---\ndescription: x\n---\n", "error", True),
        ("\ufeff" + HEAD, "error", True),
        ("---\nname: other\ndescription: x\n---\n", "warning", False),
        ("---\nname: tidy\ndescription: Use when: it is a mess\n---\n", "warning", True),
    ],
)
def test_invalid_front_matter_is_found(repo, cockpit, text, severity, mendable):
    repo.write(PATH, text)
    assert kinds(cockpit) == [("invalid-front-matter", severity)]
    assert (kinds(cockpit, "--fix") == []) == mendable


def test_sound_skills_raise_no_alarm(repo, cockpit):
    repo.write(PATH, "---\r\nname: tidy\r\ndescription: >\r\n  Folded\r\n  text\r\n---\r\nGo\r\n")
    long = HEAD.replace("tidy", "long") + f"## Steps\n1. Go\n## Notes\n{FILLER}1. A footnote\n"
    repo.write(".claude/skills/long/SKILL.md", "\ufeff" + long)
    assert kinds(cockpit) == []


@pytest.mark.parametrize("top", ["", "# Tidy\n", "# Tidy\n## Background\n"])
def test_steps_past_the_cut_are_found_and_moved_up(repo, cockpit, top):
    text = f"{HEAD}{top}{FILLER}## Steps\n1. Sweep\n"
    repo.write(PATH, text)

    (found,) = findings(cockpit)
    assert (found["kind"], found["severity"]) == ("steps-cut", "error")
    assert text.split("\n")[found["line"] - 1] == found["token"] == "## Steps"

    assert kinds(cockpit, "--fix") == []
    assert set(repo.read(PATH).split("\n")) == set(text.split("\n"))
    assert repo.read(PATH).index("1. Sweep") < 100


@pytest.mark.parametrize(
    ("files", "skipped"),
    [
        ({}, False),
        ({"CLAUDE.md": ""}, False),
        ({"CLAUDE.md": "Tabs"}, True),
        ({"CLAUDE.local.md": "Tabs"}, True),
        ({"../CLAUDE.md": "Tabs"}, True),
        ({".claude/CLAUDE.md": "@AGENTS.md"}, True),
        ({".claude/CLAUDE.md": "@../AGENTS.md"}, False),
        ({"CLAUDE.md": "`@AGENTS.md`\n```\n@AGENTS.md\n```\n<!-- @AGENTS.md -->"}, True),
        ({"CLAUDE.md": "See @./AGENTS.md."}, False),
        ({"CLAUDE.md": "@more.md", "more.md": "@CLAUDE.md **@AGENTS.md**"}, False),
        ({"../CLAUDE.md": "Tabs", "CLAUDE.local.md": "\ufeff@AGENTS.md\r\n"}, False),
    ],
)
def test_an_agents_file_that_claude_code_skips_is_found_and_mended(repo, cockpit, files, skipped):
    for name, text in {"AGENTS.md": "Be brief.\n", **files}.items():
        repo.write(name, text)

    assert kinds(cockpit) == [("agents-md-skipped", "error")] * skipped
    assert kinds(cockpit, "--fix") == []
    assert all(repo.read(name) == text for name, text in files.items() if name.startswith(".."))


def test_an_agents_file_that_is_not_utf8_is_not_blamed_on_the_habits(repo, cockpit, habit):
    repo.write("AGENTS.md", b"Caf\xe9\n")
    assert kinds(cockpit) == [("prose-only", "advice")]
    assert cockpit.json("behaviour")["habits"][0]["name"] == habit


def test_a_copy_of_the_agents_file_is_only_a_warning(repo, cockpit):
    repo.write("AGENTS.md", "Be brief.\n")
    repo.write("CLAUDE.md", "Be brief.\n")
    assert kinds(cockpit) == [("agents-md-skipped", "warning")]


def test_the_users_own_claude_file_and_a_link_to_agents_are_no_fault(repo, cockpit, home):
    repo.write("AGENTS.md", "Be brief.\n")
    repo.write(home / ".claude/CLAUDE.md", "Tabs")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert kinds(cockpit) == []


def test_files_linked_from_outside_are_not_read_and_not_missing(repo, cockpit, tmp_path):
    repo.write(tmp_path / "shared/SKILL.md", "No front matter")
    repo.write("HANDOFF.md", "## Behaviour\n- Skills: tidy\n")
    (repo.root / ".claude/skills").mkdir(parents=True)
    (repo.root / ".claude/skills/tidy").symlink_to(tmp_path / "shared")
    (repo.root / "AGENTS.md").symlink_to(tmp_path / "shared/SKILL.md")

    assert kinds(cockpit) == []
    assert "outside" in cockpit("behaviour", "agree", exits=1).stderr


def test_a_habit_that_is_only_prose_gets_advice(cockpit, habit):
    (found,) = findings(cockpit)
    assert (found["kind"], found["severity"], found["line"]) == ("prose-only", "advice", 3)
    assert f"cockpit behaviour down {habit}" in found["fix"]


def test_hooks_that_cannot_run_are_found(repo, cockpit):
    cockpit("behaviour", "hook", "tests", "--run", "make test")
    hook = {"command": "bash $CLAUDE_PROJECT_DIR/.claude/hooks/gone.sh"}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    repo.write(".claude/settings.local.json", '{"hooks": {},}')

    assert {kind for kind, _ in kinds(cockpit)} == {
        *("missing-hook", "invalid-settings", "untrusted-command", "hooks-not-installed")
    }


def test_a_misspelt_field_is_named_and_hides_no_other_finding(repo, cockpit):
    repo.write(".agents/habits.toml", '[tests]\ncomand = "make test"\n')
    repo.write("HANDOFF.md", "## Behaviour\n- Skills: gone\n")
    misspelt, missing = findings(cockpit)
    assert "comand" in misspelt["message"]
    assert missing["token"] == "gone"


def test_a_section_past_its_limit_is_named_and_hides_no_other_finding(repo, cockpit):
    repo.write("HANDOFF.md", "## Behaviour\n- Skills: " + "a, " * 100_000)
    repo.write(PATH, "1. Tidy")

    assert {kind for kind, _ in kinds(cockpit)} == {"invalid-habits", "invalid-front-matter"}
    assert "over 50,000 characters" in cockpit("digest").stdout


def test_json_may_be_asked_for_before_the_command(repo, cockpit):
    assert json.loads(cockpit("behaviour", "--json", "check").stdout) == {"findings": []}


PIECES = st.sampled_from(
    [*'\n -#*`"[]():,.;|', "Skills:", "Expected:", "headings", "then", "A", "a-b"]
)


@given(st.lists(PIECES).map("".join))
def test_no_text_breaks_a_parser(text):
    page = Page(None, f"## Behaviour\n{text}")
    assert all(0 < each.line <= len(page.lines) for each in read_section(page).mentions)
    assert all(read_expectation(text, ["a-b"]).headings)
    assert dependencies_in("package.json", text) == set()
