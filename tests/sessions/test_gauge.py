import json
import os

import pytest

from cockpit.base.settings import save_setting
from cockpit.clients.claude.usage import read_usage
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.sessions.signals.write import note_host, note_status


def limit(session):
    return tuple(session["context"][name] for name in ("window", "compacts_at", "source"))


def reply(agent, usage, model="claude-sonnet-4-6", **fields):
    agent.record("assistant", message={"model": model, "content": [], "usage": usage}, **fields)


def token_count(agent, last, total=950_000):
    info = {"last_token_usage": last, "total_token_usage": {"total_tokens": total}}
    agent.record("event_msg", type="token_count", info=info | {"model_context_window": 258_400})


def test_before_the_first_reply_the_gauge_is_unknown(agent, seen):
    assert seen(agent)["context"]["used"] is None
    assert list(seen(agent)["context"]) == ["used", "window", "compacts_at", "source"]


@pytest.mark.parametrize("model", ["<synthetic>", "claude-sonnet-4-6"])
def test_an_error_or_a_gateway_that_reports_zero_leaves_the_last_real_figure(claude, seen, model):
    claude.reply("Working", tokens=82_000)
    reply(claude, {"input_tokens": 0, "output_tokens": 40}, model)

    assert seen(claude)["context"]["used"] == 82_000


def test_a_subagents_reply_and_a_quoted_record_do_not_move_the_gauge(claude, seen):
    quoted = '{"type":"assistant","subtype":"compact_boundary","usage":{"input_tokens":1}}'
    claude.run("cat session.jsonl", quoted, tokens=82_000)
    reply(claude, {"input_tokens": 9}, isSidechain=True)

    assert (seen(claude)["context"]["used"], seen(claude)["compactions"]) == (82_000, 0)


def test_after_a_compaction_the_old_figure_is_gone(claude, codex, seen):
    claude.reply("Working", tokens=166_000).compact()
    codex.reply("Working", tokens=150_000).compact()

    assert (seen(claude)["context"]["used"], seen(claude)["model"]) == (None, "claude-sonnet-4-6")
    assert seen(codex)["context"]["used"] == 12_000
    assert seen(codex.reply("More", 200_000).record("compacted"))["context"]["used"] is None


def test_of_a_reply_made_of_several_requests_the_last_counts(claude, seen):
    steps = [{"input_tokens": tokens} for tokens in (153_000, 154_000, 155_000)]
    reply(claude, {"input_tokens": 308_000, "iterations": steps})

    assert seen(claude)["context"]["used"] == 155_000


@pytest.mark.parametrize(
    ("last", "total", "used"),
    [
        (
            {"input_tokens": 179_000, "cached_input_tokens": 9, "total_tokens": 180_000},
            950_000,
            180_000,
        ),
        ({"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}, 950_000, 82_000),
        ({"input_tokens": 0, "output_tokens": 200, "total_tokens": 200}, 950_000, 82_000),
        ({"input_tokens": 0, "output_tokens": 0, "total_tokens": 3_400}, 258_400, 258_400),
    ],
    ids=["running total", "rate limit", "gateway", "window exceeded"],
)
def test_codex_counts_the_last_real_request(codex, seen, last, total, used):
    token_count(codex.reply("Working", tokens=82_000), last, total)

    assert seen(codex)["context"]["used"] == used


@pytest.mark.parametrize(
    ("model", "tokens", "expected"),
    [
        ("claude-sonnet-4-6", 232_000, (1_000_000, None, "observed")),
        ("claude-opus-5-6", 232_000, (1_000_000, 367_000, "model table")),
        ("claude-opus-5-6", 600_000, (1_000_000, 967_000, "observed")),
        ("claude-opus-4-6[1m]", 9_000, (1_000_000, None, "model table")),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", 9_000, (200_000, None, "model table")),
        ("claude-haiku-4-5", 9_000, (200_000, None, "model table")),
        ("claude-sonnet-4-6", 175_000, (200_000, 167_000, "model table")),
        ("claude-sonnet-4-6", 190_000, (200_000, None, "observed")),
        ("claude-sonnet-4@20250514", 9_000, (200_000, None, "model table")),
        ("anthropic/claude-opus-4.7", 9_000, (1_000_000, 367_000, "model table")),
        ("my-opus-4-6", 9_000, (1_000_000, 967_000, "model table")),
        ("glm-4-5", 9_000, (1_000_000, 967_000, "model table")),
        ("someone-elses-model", 9_000, (1_000_000, 967_000, "model table")),
    ],
)
def test_the_limit_fits_the_model_and_what_it_holds(folder, seen, model, tokens, expected):
    assert limit(seen(ClaudeAgent(folder, model=model).reply("Hi", tokens))) == expected


def test_the_limit_follows_a_change_of_model(claude, seen):
    note_status(claude.reply("Hi").id, 200_000, 20_500, 10, model="claude-sonnet-4-6")
    claude.model, claude.ago = "claude-opus-5-6", -1
    assert limit(seen(claude.reply("Hi again")))[:2] == (1_000_000, 367_000)

    claude.model, claude.ago = "claude-opus-5-6", 60
    note_status(claude.reply("Bye").id, 200_000, None, None, model="claude-sonnet-4-6")
    assert limit(seen(claude))[:2] == (200_000, 167_000)


@pytest.mark.parametrize(
    ("settings", "window", "point"),
    [
        ({"autoCompactWindow": 250_000}, 1_000_000, 217_000),
        ({"autoCompactWindow": 5}, 1_000_000, 67_000),
        ({"autoCompactWindow": 9_000_000}, 1_000_000, 967_000),
        ({"autoCompactEnabled": False}, 1_000_000, None),
        ({"env": {"DISABLE_AUTO_COMPACT": "1"}}, 1_000_000, None),
        ({"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}}, 1_000_000, 490_000),
        ({"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}, 200_000, 167_000),
        (
            {"autoCompactWindow": 250_000, "env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "500k"}},
            1_000_000,
            467_000,
        ),
    ],
)
def test_claudes_settings_move_the_point(folder, seen, settings, window, point):
    agent = ClaudeAgent(folder, model="claude-opus-5-6").reply("Hi")
    (agent.profile / "settings.json").write_text("\ufeff" + json.dumps(settings))

    assert limit(seen(agent)) == (window, point, "client settings")


def test_a_projects_settings_beat_the_users_and_a_hooks_variables_beat_both(folder, seen):
    agent = ClaudeAgent(folder, model="claude-opus-5-6").reply("Hi")
    (agent.profile / "settings.json").write_text('{"autoCompactWindow": 250000}')
    (folder / ".claude").mkdir()
    (folder / ".claude/settings.json").write_text('{"autoCompactWindow": 300000}')
    os.mkfifo(folder / ".claude/settings.local.json")
    assert limit(seen(agent))[1] == 267_000

    note_host(agent.id, None, None, {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "150000"})
    assert limit(seen(agent)) == (1_000_000, 117_000, "environment")


@pytest.mark.parametrize(
    ("used", "percent", "point"),
    [
        (100_000, 40, 217_000),
        (100_000, 25, 367_000),
        (100_000, 20, 467_000),
        (312_000, 48, 367_000),
    ],
)
def test_the_status_lines_percentage_reveals_a_window_set_by_a_flag(
    folder, seen, used, percent, point
):
    agent = ClaudeAgent(folder, model="claude-opus-5-6").reply("Hi", used)
    note_status(agent.id, 1_000_000, used, percent, model=agent.model)

    assert limit(seen(agent))[1] == point


@pytest.mark.parametrize(("auto", "point"), [(True, 250_000), (False, 367_000)])
def test_where_the_client_was_seen_to_compact_beats_the_table(folder, seen, cockpit, auto, point):
    agent = ClaudeAgent(folder, model="claude-opus-5-6").reply("Hi", 250_400).compact(auto=auto)

    agent.run("cat big.log", "x" * 200_000)

    assert limit(cockpit.json("sessions")["sessions"][0])[1] == limit(seen(agent))[1] == point
    assert seen(agent)["limit_estimated"] == auto


@pytest.mark.parametrize(
    ("own", "project", "point"),
    [(100_000, 0, 100_000), (260_000, 0, 244_800), (100_000, 150_000, 150_000)],
)
def test_codexs_settings_can_only_lower_the_point(codex, folder, seen, own, project, point):
    (codex.profile / "config.toml").write_text(f"model_auto_compact_token_limit = {own}\n")
    if project:
        (folder / ".codex").mkdir()
        (folder / ".codex/config.toml").write_text(f"model_auto_compact_token_limit = {project}\n")

    assert limit(seen(codex))[:2] == (258_400, point)


def test_the_user_can_correct_the_table(claude, seen):
    save_setting("limits", {"claude-sonnet-*": {"compacts_at": 150_000}})

    assert limit(seen(claude.reply("Hi"))) == (200_000, 150_000, "cockpit settings")


def test_turns_left_follow_the_recent_rate(claude, seen):
    claude.finish("Done", tokens=47_000)
    for tokens in (67_000, 87_000):
        claude.prompt("More").finish("Done", tokens=tokens)

    assert seen(claude)["turns_left"] == 4


@pytest.mark.skipif(
    not os.path.exists("/proc/self/io"), reason="counts bytes as Linux reports them"
)
def test_a_huge_transcript_is_read_at_its_ends_only(claude, cockpit):
    def bytes_read():
        with open("/proc/self/io") as counts:
            return int(counts.readline().split()[1])

    cockpit.json("sessions")
    with claude.reply("Hi").path.open("r+b") as file:
        file.seek(800 << 20)
        file.write(b"\n")
    claude.finish("Done", tokens=82_000)

    before = bytes_read()
    [row] = cockpit.json("sessions")["sessions"]
    assert row["context"]["used"] == read_usage(claude.path)[0] == 82_000
    assert bytes_read() - before < 2 << 20
