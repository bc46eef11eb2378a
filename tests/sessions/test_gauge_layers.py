"""Flags, profiles, aliases and managed settings all move the point of compaction."""

import json
import os

import pytest

from cockpit.base import stores
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from tests.support.hooks import Hooked
from tests.support.systems import process_named

OPUS = "claude-opus-5-6"
LIMIT = "model_auto_compact_token_limit"


def window(size):
    return {"autoCompactWindow": size}


def configure(agent, settings, name="settings.json"):
    (agent.profile / name).write_text(json.dumps(settings))


def as_an_older_client_writes(agent):
    records = [json.loads(line) for line in agent.path.read_text().splitlines()]
    older = ({k: v for k, v in each.items() if k != "requestedModel"} for each in records)
    agent.path.write_text("".join(f"{json.dumps(each)}\n" for each in older))


@pytest.mark.parametrize(
    ("arguments", "point"),
    [
        ([], 167_000),
        (["--autocompact", "300k"], 267_000),
        (["--autocompact=250"], 217_000),
        (["--autocompact", "auto"], 367_000),
        (["--settings", json.dumps(window(300_000))], 267_000),
        (["--settings", "small.json"], 117_000),
        (["--setting-sources", "project"], 367_000),
        (["--", "--autocompact", "300k"], 167_000),
    ],
)
def test_claudes_flags_beat_the_users_settings(folder, seen, arguments, point):
    (folder / "small.json").write_text(json.dumps(window(150_000)))
    with process_named("claude", *arguments) as client:
        agent = ClaudeAgent(folder, model=OPUS, pid=client.pid).reply("Hi")
        configure(agent, window(200_000))

        assert seen(agent)["context"]["compacts_at"] == point


@pytest.mark.parametrize(
    ("model", "keys", "more", "point"),
    [
        (OPUS, {"opus": 200_000}, {}, 167_000),
        ("claude-opus-6", {"opus": 200_000}, {}, 167_000),
        ("claude-opus-4-7", {"opus": 200_000}, {}, 367_000),
        ("claude-opus-4-7", {"opus": 200_000}, {"model": "opus"}, 167_000),
        (OPUS, {"opus": 200_000}, {"env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "other"}}, 367_000),
        (OPUS, {"sonnet": 200_000}, {}, 367_000),
        (OPUS, {"opus": 200_000, OPUS: 300_000}, {}, 267_000),
        (OPUS, {f"{OPUS}[1m]": 300_000}, {}, 267_000),
        (
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            {"claude-sonnet-4-5": 150_000},
            {},
            117_000,
        ),
    ],
)
def test_a_models_window_is_found_under_any_of_its_names(folder, seen, model, keys, more, point):
    agent = ClaudeAgent(folder, model=model).reply("Hi")
    configure(agent, {"modelSettings": {key: window(size) for key, size in keys.items()}} | more)

    assert seen(agent)["context"]["compacts_at"] == point


def test_managed_settings_beat_the_projects(folder, seen):
    agent = ClaudeAgent(folder, model=OPUS).reply("Hi")
    (folder / ".claude").mkdir()
    (folder / ".claude/settings.local.json").write_text(json.dumps(window(300_000)))
    configure(agent, window(150_000), "remote-settings.json")

    assert seen(agent)["context"]["compacts_at"] == 117_000


@pytest.mark.parametrize(
    ("settings", "size"),
    [
        ({"model": "claude-opus-4-6[1m]"}, 1_000_000),
        ({"model": "opus[1m]"}, 1_000_000),
        ({"env": {"ANTHROPIC_MODEL": "claude-opus-4-6[1m]"}}, 1_000_000),
        ({"model": "opus", "env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-6[1m]"}}, 10**6),
        ({"model": "sonnet[1m]"}, 200_000),
        ({"model": "opus"}, 200_000),
    ],
)
def test_an_older_client_has_the_long_window_that_its_settings_choose(folder, seen, settings, size):
    agent = ClaudeAgent(folder, model="claude-opus-4-6").reply("Hi", 150_000)
    as_an_older_client_writes(agent)
    configure(agent, settings)

    assert seen(agent)["context"]["window"] == size


def test_an_older_client_has_the_long_window_that_it_named_at_its_start(repo, seen):
    session = Hooked("claude", repo, model="claude-opus-4-6")
    session.door("startup", model="claude-opus-4-6[1m]").agent.prompt("Go").reply("Hi", 150_000)
    as_an_older_client_writes(session.agent)

    assert session.send("PostToolUse", tool_name="Bash").said == ""
    assert seen(session)["context"]["window"] == 1_000_000


def test_a_session_far_past_the_point_in_the_settings_does_not_heed_them(folder, seen):
    claude = ClaudeAgent(folder, model=OPUS).reply("Hi", 150_000)
    codex = CodexAgent(folder).prompt("Go").reply("Hi", 150_000)
    configure(claude, window(100_000))
    (codex.profile / "config.toml").write_text(f"{LIMIT} = 70000\n")

    contexts = [seen(each)["context"] for each in (claude, codex)]

    assert [(each["compacts_at"], each["source"]) for each in contexts] == [
        (967_000, "observed"),
        (244_800, "observed"),
    ]


@pytest.mark.parametrize(
    ("arguments", "point"),
    [
        ([], 200_000),
        (["--profile", "small"], 70_000),
        (["-psmall", "-c", f"{LIMIT}=80_000"], 80_000),
        ([f"--config={LIMIT} = 90000", "-c", "model=not toml"], 90_000),
    ],
)
def test_codexs_profile_and_overrides_beat_its_settings(codex, seen, arguments, point):
    (codex.profile / "config.toml").write_text(f"{LIMIT} = 200000\n")
    (codex.profile / "small.config.toml").write_text(f"{LIMIT} = 70000\n")
    codex.reply("Hi").crash()
    lock = os.open(codex.profile / f"thread-writer-locks/{codex.id}.lock", os.O_RDONLY)
    with process_named("codex", *arguments, stdin=lock):
        os.close(lock)

        assert seen(codex)["context"]["compacts_at"] == point


@pytest.mark.parametrize(("name", "point"), [("config", 200_000), ("managed_config", 60_000)])
def test_of_codexs_system_files_only_the_managed_one_beats_the_users(
    codex, home, seen, monkeypatch, name, point
):
    monkeypatch.setattr("cockpit.clients.codex.limits.SYSTEM_FOLDER", home)
    (home / f"{name}.toml").write_text(f"{LIMIT} = 60000\n")
    (codex.profile / "config.toml").write_text(f"{LIMIT} = 200000\n")

    assert seen(codex.reply("Hi"))["context"]["compacts_at"] == point


def test_another_buckets_report_does_not_replace_the_plans(codex, seen):
    codex.plan_use(95, 40).reply("Hi")
    other = {"limit_id": "codex_other", "primary": {"used_percent": 1, "window_minutes": 300}}
    for _ in range(8):
        codex.record("event_msg", type="token_count", rate_limits=other)

    assert [each["used_percent"] for each in seen(codex)["plan_limits"]] == [95, 40]


def test_flags_still_count_once_the_process_is_gone_and_no_other_argument_is_kept(repo, seen):
    inline = json.dumps({"env": {"GATEWAY": "private words"}})
    flags = ["--autocompact", "300k", "--settings", inline, "private words"]
    with process_named("claude", *flags) as client:
        session = Hooked.start("claude", repo, terminal=client.pid, model=OPUS).work("Add VAT")

    assert seen(session.end())["context"]["compacts_at"] == 267_000
    assert not [path for path in stores.SIGNALS.files() if "private" in path.read_text()]


def test_codexs_overrides_still_count_once_its_process_is_gone(repo, seen):
    session = Hooked("codex", repo)
    session.agent.prompt("Add VAT").reply("Hi").crash()
    lock = os.open(session.agent.profile / f"thread-writer-locks/{session.id}.lock", os.O_RDONLY)
    with process_named("codex", "-c", f"{LIMIT}=90000", "-c", "key=private", stdin=lock):
        os.close(lock)
        session.stop()

    assert seen(session)["state"] == "ended"
    assert seen(session)["context"]["compacts_at"] == 90_000
    assert not [path for path in stores.SIGNALS.files() if "private" in path.read_text()]


@pytest.mark.parametrize(("level", "point"), [("trusted", 70_000), ("untrusted", 244_800)])
def test_codex_ignores_the_settings_of_a_project_that_it_distrusts(codex, seen, level, point):
    (codex.cwd / ".codex").mkdir()
    (codex.cwd / ".codex/config.toml").write_text(f"{LIMIT} = 70000\n")
    (codex.profile / "config.toml").write_text(f'projects."{codex.cwd}".trust_level = "{level}"')

    assert seen(codex.reply("Hi"))["context"]["compacts_at"] == point
