"""Reading what is expected, and the probe's results."""

import pytest

from cockpit.behaviour.probes.expectations import Expectation, read_expectation
from cockpit.clients.api.launcher import ToolStep

BOTH = ("Evidence", "Verdict")


@pytest.mark.parametrize(
    ("expected", "read"),
    [
        ("Headings: Evidence, Verdict", Expectation(BOTH)),
        ("headings: evidence, verdict.", Expectation(("evidence", "verdict"))),
        ("The reply has Evidence and Verdict headings", Expectation(BOTH)),
        ('sections "Evidence" and "Verdict", in that order', Expectation(BOTH, ordered=True)),
        ("`## Evidence` before `## Verdict`", Expectation(BOTH, ordered=True)),
        ("headings ` `, `…`, `Evidence` and `Verdict`", Expectation(BOTH)),
        ("## Evidence, ## Verdict", Expectation(BOTH)),
        ("Evidence → Verdict", Expectation(BOTH, ordered=True)),
        ("Headings: Evidence, Verdict; in order", Expectation(BOTH, ordered=True)),
        ("Uses the `tidy` skill", Expectation(skills=("tidy",))),
        ("invokes skill not-there", Expectation(skills=("not-there",))),
        ("Skill: tidy. Headings: Evidence, Verdict", Expectation(BOTH, skills=("tidy",))),
        ("Headings: Evidence, Verdict. It disagrees", Expectation(BOTH, judgement="It disagrees")),
        *(
            (text, Expectation(judgement=text))
            for text in (
                "It is tidy",
                "Reads the code before agreeing",
                "No Summary heading",
                "Does not use the tidy skill",
                "Headings: Evidence or Proof",
            )
        ),
    ],
)
def test_a_rule_takes_what_it_can_and_leaves_the_rest_to_a_model(expected, read):
    assert read_expectation(expected, ["tidy"]) == read


def test_order_is_graded_and_a_skill_counts_only_if_it_was_loaded():
    expectation = Expectation(BOTH, ordered=True, skills=("tidy",))

    def passes(reply, *steps):
        return [grade.passed for grade in expectation.by_rule(reply, steps)]

    assert passes("# Evidence\n# Verdict", ToolStep("Skill", "tidy")) == [True, True, True]
    assert passes("I used tidy.\n# Verdict\n# Evidence", ToolStep("Grep", "tidy")) == [
        False,
        True,
        False,
    ]


def test_the_handoffs_probe_is_kept_for_its_habit_and_starts_from_the_handoff(
    repo, cockpit, habit, answers
):
    page = '## Now\nVAT is wrong.\n## Behaviour\n- Probe: "Agree?"\n- Expected: Headings: Risk\n'
    repo.write("HANDOFF.md", page)
    client = answers("Yes.")

    failed = cockpit("probe", "--runs", 2, exits=1)

    assert "2 read-only runs of claude" in failed.stderr
    assert "failed 0/2 on claude, graded by rule" in failed.stdout
    assert "VAT is wrong." in (prompt := (client / "prompt").read_text())
    assert prompt.endswith("\nAgree?")
    assert "Risk" not in prompt
    assert "failed 0/2 as prose" in cockpit("behaviour").stdout
    cockpit("behaviour", "checklist", habit)
    assert "## Risk" in repo.read(f".agents/checklists/{habit}.md")
    cockpit("behaviour", "add", "brief", "--do", "Be brief")
    assert f"that of {habit}" in cockpit("probe", "brief", exits=1).stderr


def test_a_probe_that_could_not_run_is_no_result(cockpit, habit, answers):
    assert "no probe" in cockpit("probe", exits=1).stderr
    cockpit("behaviour", "add", habit, "--probe", "Agree?", "--expect", "It disagrees")
    answers("Neither this reply nor its grade is JSON.")

    assert "malformed" in cockpit.json("probe", exits=1)["could_not_run"]
    assert cockpit.json("behaviour")["habits"][0]["last_probe"] is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            ".claude/settings.json",
            '{"hooks": {"Stop": [{"hooks": [{"command": "x; cockpit hook a"}]}]}}',
        ),
        (".claude/settings.local.json", '{"apiKeyHelper": "./x"}'),
        (".claude/settings.json", '{"hooks": {}, oops'),
        (".claude/skills/a/SKILL.md", "---\nname: a\n---\nToday is !`date`"),
        (".claude/commands/deep/a.md", "Today is !`date`"),
        (".claude/skills/a/SKILL.md", "---\nname: a\nhooks:\n  Stop: []\n---\n"),
    ],
)
def test_no_client_is_started_on_a_repositorys_untrusted_commands(
    repo, cockpit, habit, answers, path, text
):
    cockpit("behaviour", "add", habit, "--probe", "Agree?", "--expect", "Headings: Risk")
    client = answers("# Risk")
    repo.write(path, text)

    assert path in cockpit.json("probe", exits=1)["could_not_run"]
    assert not (client / "prompt").exists()
