"""What the gauge and the listing say, against what the real clients do."""

import pytest

from tests.e2e.lab.model import Call, Reply

LIMIT = "model_auto_compact_token_limit"


def assert_compacts_where_the_gauge_says(lab, client, chat, point):
    def work(used):
        chat.send("Go on", Reply(calls=[client.shell("true")], used=used), Reply("Done."))
        return len(client.model.seen("summary"))

    session = chat.send("Add VAT").session

    assert lab.json("session", session)["context"]["compacts_at"] == point
    assert work(point - 3_000) == 0
    assert work(point + 1_000) == 1


@pytest.mark.parametrize(
    ("settings", "arguments", "point"),
    [
        ({}, ["--autocompact", "300k"], 267_000),
        ({"modelSettings": {"opus": {"autoCompactWindow": 200_000}}}, [], 167_000),
    ],
    ids=["flag", "alias"],
)
def test_claude_compacts_where_the_gauge_says(lab, claude, settings, arguments, point):
    claude.configure(settings)

    assert_compacts_where_the_gauge_says(lab, claude, claude.start(*arguments), point)


@pytest.mark.parametrize(
    ("arguments", "point"),
    [(["--profile", "small"], 70_000), (["-p", "small", "-c", f"{LIMIT}=90000"], 90_000)],
    ids=["profile", "override"],
)
def test_codex_compacts_where_the_gauge_says(lab, codex, arguments, point):
    lab.write(codex.settings.with_name("small.config.toml"), f"{LIMIT} = 70000\n")

    assert_compacts_where_the_gauge_says(lab, codex, codex.start(*arguments), point)


def test_another_buckets_use_is_not_shown_as_the_plans(lab, codex):
    def report(bucket, percent):
        return {f"x-{bucket}-primary-used-percent": str(percent)}

    chat = codex.start()
    chat.send("Add VAT", Reply("Added.", headers=report("codex", 95)))
    turn = chat.send(
        "Go on", Reply("Done.", headers=report("codex", 95) | report("codex-other", 1))
    )

    assert [each["used_percent"] for each in lab.json("session", turn.session)["plan_limits"]] == [
        95
    ]

    named = {"x-codex-other-limit-name": "Spark"}
    chat.send("And on", Reply("Done.", headers=report("codex-other", 97) | named))

    assert "Spark 5h limit 97% used" in lab.cockpit("attention")


def test_geminis_session_is_listed_when_it_runs_as_in_its_macos_sandbox(lab, gemini):
    lab.env["SANDBOX"] = "sandbox-exec"
    lab.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    lab.run("gemini", *gemini.headless_arguments, stdin="Add VAT")

    assert list(lab.home.glob(".cache/.gemini/tmp/*/chats/*"))
    assert [each["title"] for each in lab.json("sessions")["sessions"]] == ["Add VAT"]


def test_claude_in_a_pid_namespace_of_its_own_is_live_until_it_exits(lab, claude):
    container = ("unshare", "--pid", "--fork", "--mount-proc")
    chat = claude.attach(lab.terminal(*container, "claude", *claude.interactive_arguments).pane)
    session = chat.send("Add VAT").session
    assert lab.json("session", session)["state"] == "idle"

    chat.quit()

    assert lab.json("session", session)["state"] == "ended"


def test_a_hooked_client_in_a_pid_namespace_of_its_own_counts_as_live(lab, client):
    client.install()
    container = ("unshare", "--pid", "--fork", "--mount-proc")
    chat = client.attach(lab.terminal(*container, client.name, *client.interactive_arguments).pane)
    session = chat.send("Add VAT").session

    assert "next tool call" in lab.cockpit("send", "Round it", "--to", session)


def test_a_teammate_is_live_until_its_lead_exits(lab, claude):
    def teammates_state():
        sessions = lab.json("sessions")["sessions"]
        return next(each["state"] for each in sessions if each["title"] == "Check the rate")

    lab.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    chat = claude.start("--teammate-mode", "tmux")
    task = {"name": "checker", "description": "Check", "prompt": "Check the rate"}
    claude.model.script(Reply(calls=[Call("Agent", task | {"subagent_type": "general-purpose"})]))
    chat.enter("Form a team")
    chat.wait(lambda: "@checker finished" in chat.screen())
    assert teammates_state() == "idle"

    chat.enter("/exit")
    chat.wait(lambda: "Exit and stop tasks" in chat.screen())
    chat.press("Enter")
    chat.wait(lambda: not chat.is_open())

    assert teammates_state() == "ended"
