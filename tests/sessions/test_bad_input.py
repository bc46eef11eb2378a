import builtins
import errno
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cockpit.base import clock, stores
from cockpit.base.records import encode
from cockpit.clients import registry
from cockpit.clients.api.reader import Cursor, Launch, LimitEvidence
from cockpit.clients.shared.discovery import transcript_at
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.sessions.folds import events
from cockpit.sessions.model import Session
from tests.support.recordings import RECORDINGS


def append(agent, content):
    with agent.path.open("ab") as file:
        file.write(content)


def test_a_half_written_record_is_read_once_it_is_whole(agent, seen):
    size = agent.finish("Done", tokens=82_000).path.stat().st_size
    whole = agent.prompt("Now the refunds").path.read_bytes()
    agent.path.write_bytes(whole[:-30])
    assert len(whole) - 30 > size
    session = seen(agent)
    assert (session["context"]["used"], session["last_prompt"]) == (82_000, "Add VAT")
    assert "half-written" in session["problem"]

    append(agent, whole[-30:])
    assert (seen(agent)["last_prompt"], seen(agent)["problem"]) == ("Now the refunds", None)


def test_glued_records_and_windows_line_ends_lose_nothing(agent, seen):
    lines = agent.edit("tax.py").finish("Done", tokens=82_000).path.read_bytes().splitlines()
    agent.path.write_bytes(b"\xef\xbb\xbf" + lines[0] + b"\r\n\r\n" + b"".join(lines[1:]) + b"\r\n")

    session = seen(agent)

    assert (session["context"]["used"], len(session["files_edited"])) == (82_000, 1)
    assert (session["first_prompt"], session["problem"]) == ("Add VAT", None)


@pytest.mark.parametrize(
    ("junk", "problem"),
    [
        (b'{"type":"user","message":{"content":"cut off in the mi', "not valid JSON"),
        (b'{"type":"note","text":"\xff\xfe"}\n', "invalid UTF-8"),
        (b"[" * 100_000 + b"\n", "not valid JSON"),
        (b'{"type":"from-the-future"}\n[1]\nnull\n{"type":"assistant","message":7}\n', None),
    ],
    ids=["stump", "encoding", "nesting", "unknown"],
)
def test_a_bad_record_costs_only_itself(agent, seen, junk, problem):
    append(agent, junk)

    session = seen(agent.prompt("Go on").finish("Done", tokens=82_000))

    assert (session["context"]["used"], session["last_prompt"]) == (82_000, "Go on")
    assert session["problem"] is None if problem is None else problem in session["problem"]


def test_the_listing_names_damage_in_a_live_session_and_an_emptied_one(claude, codex, cockpit):
    append(claude, b"{oops\n")
    claude.finish("Done")
    codex.exit().path.write_bytes(b"")

    assert {row["id"]: row["problem"] for row in cockpit.json("sessions")["sessions"]} == {
        claude.id: "a record is not valid JSON",
        codex.id: "the transcript is empty",
    }


def test_a_50_mb_line_is_skipped_and_named(claude, seen, cockpit):
    append(claude.reply("Hi", tokens=82_000), b'{"usage":"' + b"x" * (50 << 20) + b'"}\n')
    assert "over 20 MiB" in cockpit.json("sessions")["sessions"][0]["problem"]

    session = seen(claude.prompt("Go on"))

    assert (session["context"]["used"], session["last_prompt"]) == (82_000, "Go on")
    assert session["problem"] == "a record of 50 MB was skipped"


def test_a_transcript_that_was_cut_short_or_replaced_is_read_anew(agent, seen):
    beginning = agent.path.read_bytes()
    assert seen(agent.edit("tax.py"))["files_edited"]

    agent.path.write_bytes(beginning)
    assert seen(agent)["files_edited"] == []
    agent.path.write_bytes(beginning.replace(b"Add VAT", b"Add GST"))
    assert seen(agent.run("ls"))["first_prompt"] == "Add GST"


def test_an_unreadable_transcript_says_so_and_the_others_stay_right(
    claude, codex, seen, monkeypatch
):
    def refusing(path, *arguments, real=open, **options):  # a mode would not stop root
        if str(path) == str(claude.path):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *arguments, **options)

    monkeypatch.setattr(builtins, "open", refusing)

    assert seen(claude)["problem"] == "the transcript cannot be read: Permission denied"
    assert seen(codex.reply("Hi", 82_000))["context"]["used"] == 82_000


def test_things_that_only_look_like_transcripts_harm_nothing(claude, codex, cockpit):
    os.mkfifo(claude.path.with_name("pipe.jsonl"))
    claude.path.with_name("folder.jsonl").mkdir()
    claude.path.with_name("link.jsonl").symlink_to("nowhere")
    claude.path.with_name("empty.jsonl").touch()
    claude.path.with_name("bookkeeping.jsonl").write_text('{"type":"summary","summary":"VAT"}\n')
    with suppress(OSError):  # macOS refuses such a name
        claude.path.with_name("\udcff.jsonl").touch()
    codex.path.with_name("rollout-2026-01-01T00-00-00-packed.jsonl.zst").write_bytes(b"not zstd")

    rows = {row["id"]: row for row in cockpit.json("sessions")["sessions"]}

    assert rows.keys() == {claude.id, codex.id, "empty", "packed"}
    assert "cannot be read" in rows["packed"]["problem"]


def test_a_rollout_whose_first_record_is_damaged_still_has_its_folder(codex, folder, seen):
    codex.path.write_bytes(b"#" + codex.path.read_bytes()[20:])

    assert (seen(codex)["cwd"], seen(codex)["problem"]) == (
        str(folder),
        "a record is not valid JSON",
    )


def test_a_time_that_no_calendar_has_is_ignored(claude, seen):
    claude.record("system", subtype="turn_duration", timestamp="9999-12-31T23:59:59-23:00")

    assert seen(claude)["active_at"] < "2999"


def test_a_deleted_folder_is_named(agent, folder, seen):
    shutil.rmtree(folder)

    assert seen(agent)["problem"] == "its folder is gone"


def test_markup_stays_text_while_escapes_and_secrets_go(folder, seen, cockpit, home):
    agent = ClaudeAgent(folder, branch="\x1b]0;pwned\x07[/x")
    agent.prompt("[b \x1b[2Jfix \ud83d [/var/log] STRIPE_KEY=hunter2hunter2")
    agent.todos({"use DB_PASSWORD=hunter2hunter2": "pending"})
    agent.ask_permission("export API_TOKEN=hunter2hunter2")

    session = seen(agent)

    assert session["first_prompt"] == "[b fix \ufffd [/var/log] STRIPE_KEY=[redacted]"
    assert session["branch"] == "[/x"
    stored = [path.read_text() for path in (home / "cockpit").rglob("*") if path.is_file()]
    assert stored
    assert not any("hunter2" in text for text in (*stored, json.dumps(session)))


def test_a_corrupt_or_unwritable_cache_changes_no_answer(agent, seen):
    expected = seen(agent.edit("tax.py"))
    [cached] = Path(stores.STORIES.folder).iterdir()
    for damaged in (cached.read_text().replace('"offset":', '"offset":[],"was":'), '{"story": ['):
        cached.write_text(damaged)
        assert seen(agent) == expected

    shutil.rmtree(Path(stores.STORIES.folder))
    Path(stores.STORIES.folder).touch()
    assert seen(agent) == expected


def with_odd_fields(value, rng):
    odd = [None, True, -1, 10**30, float("nan"), "", "\ud800\0", "0001-01-01", [], [[]], {}, [{}]]
    if rng.random() < 0.04:
        return rng.choice(odd)
    if isinstance(value, dict):
        return {key: with_odd_fields(each, rng) for key, each in value.items()}
    return [with_odd_fields(each, rng) for each in value] if isinstance(value, list) else value


@pytest.mark.parametrize("scenario", ["claude/basic", "codex/basic", "codex/legacy-dialect"])
@settings(
    max_examples=settings().max_examples // 2,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(rng=st.randoms(use_true_random=True))
def test_no_field_of_an_unexpected_type_stops_a_reader(scenario, home, rng):
    client, source = (
        scenario.partition("/")[0],
        max((RECORDINGS / scenario).glob("config/*/**/*.jsonl")),
    )
    records = [json.loads(line) for line in source.read_bytes().splitlines()]
    path = home / source.name
    kept = records[: rng.randint(1, len(records))]
    path.write_text("".join(json.dumps(with_odd_fields(each, rng)) + "\n" for each in kept))
    reader, transcript = registry.reader(client), transcript_at(client, "s", home, str(path))

    summary, cursor = reader.summarise(transcript), Cursor()
    found = [
        summary,
        summary and reader.limits(home, Launch(summary.cwd))(summary, LimitEvidence()),
        *events(Session("s", client, transcript=transcript), cursor),
    ]

    assert encode([cursor, *found])
    assert not summary or clock.iso(summary.active_at or 0)
