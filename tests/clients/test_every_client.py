"""What every client's package promises. A new client joins by its name and its recordings."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import msgspec
import pytest

from cockpit.clients import events as ev
from cockpit.clients import registry
from cockpit.clients.api import conformance
from cockpit.clients.api.dialect import HookEvent
from cockpit.clients.api.gaps import Feature
from cockpit.clients.api.reader import Cursor
from cockpit.sessions.find import find_session, project_sessions, session_at
from cockpit.sessions.folds import events
from cockpit.sessions.monitor import Monitor
from tests.support.recordings import SCENARIOS, Recording

GUIDE = Path(__file__).parents[2] / "docs/clients.md"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def clients_files(home):
    ours = home / "cockpit"
    return {path: data for path, data in files_in(home).items() if not path.is_relative_to(ours)}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_real_clients_files_give_the_recorded_answers_and_stay_unchanged(scenario, home, cockpit):
    expected = Recording(scenario, home).sessions
    before = clients_files(home)

    rows = {row["id"]: row for row in cockpit.json("sessions", "--all")["sessions"]}

    assert rows.keys() == {each["id"] for each in expected}
    for wanted in expected:
        found = cockpit.json("session", wanted["id"])
        assert rows[wanted["id"]].items() <= found.items()
        assert (found["state"], found["problem"]) == ("ended", "its folder is gone")
        assert found.pop("files_edited") == sorted(wanted.pop("files_edited"))
        assert wanted.pop("context").items() <= found["context"].items()
        assert {name: found[name] for name in wanted} == wanted
    assert clients_files(home) == before


def test_mypy_is_shown_the_clients_own_modules(client):
    sides = getattr(conformance, client)()

    assert sides == tuple(getattr(registry, side)(client) for side in sides._fields)


def test_a_session_is_found_by_its_project_and_by_its_id_alone(client, home, repo):
    recording = Recording(f"{client}/basic", home)
    assert project_sessions(repo.project) == []

    recording.move_to(repo.root)

    assert project_sessions(repo.project) == [session_at(client, recording.id, None)]


def test_a_monitor_follows_a_profile_that_appears_and_a_transcript_that_goes(client, home):
    monitor = Monitor(everything=True)
    assert monitor.refresh() == []
    [wanted] = Recording(f"{client}/basic", home).sessions

    [session] = monitor.refresh(())
    assert (session.id, session.context.used) == (wanted["id"], wanted["context"]["used"])
    Path(session.transcript.path).write_bytes(b"")

    assert not any(each.context.used for each in monitor.refresh([session.transcript.path]))


@pytest.mark.parametrize(
    ("client", "name", "settings"),
    [
        ("claude", ".claude/settings.json", '{"autoCompactEnabled": false}'),
        ("codex", ".codex/config.toml", "model_auto_compact_token_limit = 50000"),
        ("gemini", ".gemini/settings.json", '{"model": {"compressionThreshold": 0.1}}'),
        ("opencode", "opencode.json", '{"compaction": {"auto": false}}'),
    ],
)
def test_a_projects_settings_count_unless_they_lie_outside_it(client, name, settings, home, repo):
    recording = Recording(f"{client}/basic", home)
    recording.move_to(repo.root)
    usual = find_session(recording.id).context
    repo.write(name, settings)
    assert find_session(recording.id).context != usual

    (repo.root / name).symlink_to((repo.root / name).rename(home / "outside"))

    assert find_session(recording.id).context == usual


def test_a_stored_cursor_repeats_no_event(client, home):
    session, cursor = find_session(Recording(f"{client}/basic", home).id), Cursor()

    first = list(events(session, cursor))
    stored = msgspec.json.decode(msgspec.json.encode(cursor), type=Cursor)

    assert {ev.Prompt, ev.Reply, ev.Usage, ev.ToolCall, ev.Edit, ev.Todos} <= set(map(type, first))
    assert list(events(session, stored)) == []


def test_each_call_has_one_result_and_a_failed_edit_is_a_failure(client, home):
    found = list(events(find_session(Recording(f"{client}/basic", home).id)))

    results = [each for each in found if isinstance(each, ev.ToolResult)]

    assert Counter(each.call for each in results) == Counter(
        e for e in found if isinstance(e, ev.ToolCall)
    )
    assert ("edit", "failed") in [(each.call.kind, each.outcome) for each in results]


def test_a_ruined_transcript_hides_no_other_clients_sessions(client, home, cockpit):
    others = {Recording(f"{name}/basic", home).id for name in registry.NAMES if name != client}
    ruined = find_session(Recording(f"{client}/basic", home).id)

    Path(ruined.transcript.path).write_bytes(b"\xff\x00{not a record\n" * 500)

    assert others <= {row["id"] for row in cockpit.json("sessions", "--all")["sessions"]}


def test_recorded_hooks_tell_of_prompts_edits_and_the_gauge(client, home, repo):
    recording, dialect = Recording(f"{client}/basic", home), registry.dialect(client)
    [wanted] = recording.sessions

    calls = [call for payload in recording.move_to(repo.root) if (call := dialect.parse(payload))]

    prompts = [call for call in calls if call.event is HookEvent.PROMPT]
    assert [call.heard for call in prompts] == [True, True]
    assert prompts[0].text == wanted["first_prompt"]
    assert [call.event for call in calls].count(HookEvent.STOP) == 2
    edited = {Path(path).name for call in calls for path in call.edits}
    assert edited == {Path(path).name for path in wanted["files_edited"]}
    assert dialect.usage(calls[-1]) == (wanted["context"]["used"], wanted["model"])


def test_the_first_hook_that_a_model_hears_brings_the_digest(client, home, repo, cockpit):
    cockpit("carry", "add", "Rotate the password")
    answers = []

    for payload in Recording(f"{client}/basic", home).move_to(repo.root):
        answers.append(cockpit.process("hook", client, stdin=json.dumps(payload)).stdout)
        if (call := registry.dialect(client).parse(payload)) and call.heard:
            break

    assert "Rotate the password" in answers.pop()
    assert not any("Rotate the password" in answer for answer in answers)


def test_the_after_tool_hook_imports_nothing_slow(client):
    program = f"import sys, cockpit.clients.{client}.dialect; print(*sys.modules)"

    loaded = subprocess.check_output(
        [sys.executable, "-S", "-c", program], text=True, cwd=GUIDE.parents[1]
    )

    assert not {"typing", "pathlib", "dataclasses", "msgspec", "psutil"} & set(loaded.split())


def test_installing_twice_and_uninstalling_leave_the_clients_files_as_they_were(
    client, home, cockpit
):
    Recording(f"{client}/basic", home)
    before = clients_files(home)

    cockpit("install", client, "--yes")
    installed = clients_files(home)
    assert f"hook {client}" in registry.installer(client).installed_line()
    cockpit("install", client, "--yes")
    assert clients_files(home) == installed
    cockpit("uninstall", client, "--yes")

    assert registry.installer(client).installed_line() is None
    assert clients_files(home) == before


def test_doctor_says_what_a_client_cannot_do(client, cockpit):
    cockpit("install", client, "--yes")

    said = " ".join(cockpit("doctor", exits=None).stdout.split())

    assert [gap.detail for gap in registry.gaps(client) if gap.detail not in said] == []


def test_the_manuals_support_table_is_the_clients_own_account(client):
    guide = GUIDE.read_text()
    header, _, *rows = re.findall(
        r"^\|(.*)\|$", guide.partition("## Support")[2].partition("\n## ")[0], re.MULTILINE
    )
    column = [cell.strip() for cell in header.split("|")].index(registry.installer(client).TITLE)
    table = {cells[0].strip(): cells[column].strip() for cells in (row.split("|") for row in rows)}

    gaps = registry.gaps(client)

    assert table == dict.fromkeys(Feature, "yes") | {gap.feature: gap.works for gap in gaps}
    explained = " ".join(guide.split())
    assert [gap for gap in gaps if gap.works == "partly" and gap.detail not in explained] == []
