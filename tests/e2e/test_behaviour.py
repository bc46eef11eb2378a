"""Skills, checks and the probe in the real clients."""

import json
import re

import pytest

from cockpit.behaviour.skills import SURVIVING_CHARACTERS
from cockpit.behaviour.turns.checks import MOST_RETURNS
from tests.e2e.lab.model import Call, Reply

both = pytest.mark.parametrize("client", ["claude", "codex"], indirect=True)

CLAIM = "I think tax() is the bottleneck. Agree?"
AGREEING = "Yes, it is."
CHALLENGING = "## Evidence\nIt runs once.\n\n## Verdict\nNo."
SENT_BACK = "lacks these headings: Evidence, Verdict"


@pytest.fixture
def habit(lab):
    words = ("--when", "the user makes a claim", "--do", "test it before agreeing")
    lab.cockpit("behaviour", "add", "challenge-claims", *words)
    lab.cockpit("handoff", "add", "behaviour", f"Probe: {CLAIM}")
    lab.cockpit("handoff", "add", "behaviour", "Expected: headings Evidence, then Verdict")
    return "challenge-claims"


@pytest.fixture
def checked(lab, client, habit):
    client.install()
    lab.cockpit("behaviour", "checklist", habit)
    lab.cockpit("behaviour", "hook", habit, "--headings")


def test_a_created_skill_is_offered_to_the_model(lab, client, habit):
    assert habit not in client.headless("Hello").text

    lab.cockpit("behaviour", "skill", habit)

    assert habit in client.headless("Hello").text
    assert client.name in lab.json("behaviour")["habits"][0]["clients"]


@both
def test_a_reply_without_the_headings_is_sent_back_and_one_with_them_is_not(client, checked):
    corrected = client.headless(CLAIM, Reply(AGREEING), Reply(CHALLENGING))
    assert [SENT_BACK in request.text for request in corrected.requests] == [False, True]

    assert len(client.headless(CLAIM, Reply(CHALLENGING)).requests) == 1
    assert len(client.headless("Rename cart.py", Reply("Renamed.")).requests) == 1


@both
def test_a_model_that_never_complies_is_let_go_and_checked_again_next_turn(client, checked):
    chat = client.start()
    for _ in range(2):
        turn = chat.send(CLAIM, *(Reply(AGREEING) for _ in range(MOST_RETURNS + 1)))
        assert len(turn.requests) == MOST_RETURNS + 1
    chat.expect("the agent was let go")


@both
def test_a_command_runs_once_trusted_and_only_after_a_change(lab, client):
    client.install()
    lab.cockpit("behaviour", "hook", "tests", "--run", "echo VAT is wrong; test -f fixed.py")

    def edit(name):
        return Reply(calls=[client.shell(f"echo x >> {name}")]), Reply("Edited.")

    assert len(client.headless("Edit", *edit("tax.py")).requests) == 2
    lab.cockpit("behaviour", "trust", "--yes")
    assert len(client.headless("Only talk", Reply("Hello.")).requests) == 1
    turn = client.headless("Edit", *edit("tax.py"), *edit("fixed.py"))
    assert ["exited with 1" in each.text for each in turn.requests] == [False, False, True, True]


@both
def test_a_change_to_code_calls_for_a_change_to_another_file(lab, client):
    client.install()
    lab.cockpit("behaviour", "hook", "changelog", "--touched", "CHANGES.md")
    code, note = (Reply(calls=[client.shell(f"echo x >> {n}")]) for n in ("tax.py", "CHANGES.md"))

    turn = client.headless("Edit", code, Reply("Edited."), note, Reply("Noted."))

    assert ["Update CHANGES.md" in each.text for each in turn.requests] == [
        False,
        False,
        True,
        True,
    ]


def test_our_checks_count_in_codex_once_it_trusts_them(lab, codex):
    lab.cockpit("install", "codex", "--yes")
    lab.cockpit("behaviour", "hook", "changelog", "--touched", "CHANGES.md")
    assert lab.json("behaviour")["habits"][0]["clients"] == []

    codex.trust_hooks()

    assert lab.json("behaviour")["habits"][0]["clients"] == ["codex"]


@both
def test_the_probe_fails_and_then_passes_as_a_habit_moves_down(lab, client, habit):
    client.install()
    outcomes = []
    for _ in range(4):
        # This model ignores every instruction, and yields only when it is sent back.
        client.model.pending[:] = [Reply(CHALLENGING, when=SENT_BACK), Reply(AGREEING)]
        result = lab.json("probe", "--client", client.name)
        outcomes.append((result["rung"], result["passed"], result["graded_by"]))
        if not result["passed"]:
            lab.cockpit("behaviour", "down", habit)

    assert outcomes == [
        ("prose", False, "rule"),
        ("skill", False, "rule"),
        ("checklist", False, "rule"),
        ("hook", True, "rule"),
    ]
    assert "test it before agreeing" in client.model.seen()[0].text
    assert "Expected:" not in client.model.seen()[0].text
    assert lab.json("behaviour")["habits"][0]["last_probe"]["passed"]
    assert lab.json("sessions", "--all")["sessions"] == []
    assert lab.json("thread", "list")["threads"] == []
    assert lab.json("search", "runs once")["results"] == []


@both
def test_the_probe_sees_a_skill_being_loaded_and_gives_a_pass_rate(lab, client, habit):
    lab.cockpit("behaviour", "skill", habit)
    lab.cockpit("behaviour", "add", habit, "--probe", CLAIM, "--expect", f"Uses the {habit} skill")
    load = {
        "claude": Call("Skill", {"skill": habit}),
        "codex": client.shell(f"cat .agents/skills/{habit}/SKILL.md"),
    }[client.name]
    client.model.script(Reply(calls=[load]), Reply("No."), Reply(AGREEING))

    result = lab.json("probe", habit, "--client", client.name, "--runs", "2")

    assert result["pass_rate"] == 0.5
    assert "1. test it before agreeing" in client.model.seen()[1].text


@both
def test_a_second_call_grades_what_no_rule_can(lab, client, habit):
    lab.cockpit("behaviour", "add", habit, "--probe", CLAIM, "--expect", "It asks for a profile")
    verdict = {"passed": False, "reason": "It only agreed."}
    grading = {
        "claude": Reply(calls=[Call("StructuredOutput", verdict)]),
        "codex": Reply(json.dumps(verdict)),
    }[client.name]
    client.model.script(Reply(AGREEING), grading)

    result = lab.json("probe", habit, "--client", client.name)

    assert result["runs"][0]["grades"] == [
        {"by": "model", "passed": False, "detail": "It only agreed."}
    ]
    assert f"<reply>{AGREEING}</reply>" in client.model.seen()[1].text


def test_a_probe_runs_no_hook_of_a_repository_until_it_is_trusted(lab, claude, habit):
    hook = {"hooks": [{"type": "command", "command": "touch ran"}]}
    lab.write(".claude/settings.json", {"hooks": {"SessionStart": [hook]}})

    assert "touch ran" in lab.json("probe", "--client", "claude")["could_not_run"]
    assert not (lab.project / "ran").exists()

    lab.cockpit("behaviour", "trust", "--yes")
    assert "runs" in lab.json("probe", "--client", "claude")
    assert (lab.project / "ran").exists()


def test_a_prompt_hook_has_a_model_judge_the_turn(lab, claude, habit):
    lab.cockpit("behaviour", "hook", habit, "--judge", "the reply tests the claim")
    claude.model.script(
        Reply('{"ok": false, "reason": "It only agreed."}', kind="side", when="must meet this"),
        Reply('{"ok": true, "reason": "Tested."}', kind="side", when='"stop_hook_active":true'),
    )

    turn = claude.headless(CLAIM, Reply(AGREEING), Reply(CHALLENGING))

    assert ["It only agreed." in request.text for request in turn.requests] == [False, True]
    assert claude.model.pending == []


def test_the_limit_on_a_skill_is_where_compaction_cuts_it(lab, claude):
    lines = "".join(f"line{number:05} {'x' * 39}\n" for number in range(1000))
    lab.write(".claude/skills/long/SKILL.md", f"---\nname: long\ndescription: Long\n---\n{lines}")

    turn = claude.headless(
        "Go",
        Reply(calls=[Call("Skill", {"skill": "long"})]),
        Reply(calls=[claude.shell("true")], used=claude.compacts_at),
        Reply("Done."),
        args=("--allowedTools", "Skill"),
    )

    kept = 50 * len(re.findall(r"line\d{5} x{39}", turn.text))
    assert SURVIVING_CHARACTERS <= kept < SURVIVING_CHARACTERS + 400


def test_the_check_and_claude_code_agree_on_a_skipped_agents_file(lab, claude, habit):
    lab.cockpit("behaviour", "agree")
    assert "Working agreements" in claude.headless("Hello").text

    lab.write(".claude/CLAUDE.md", "Use tabs. @AGENTS.md\n")
    assert "Working agreements" not in claude.headless("Hello").text
    assert lab.json("behaviour", "check")["findings"][0]["kind"] == "agents-md-skipped"

    lab.cockpit("behaviour", "check", "--fix")
    assert "Working agreements" in claude.headless("Hello").text
