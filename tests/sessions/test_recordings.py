import shutil
from pathlib import Path

import msgspec
import pytest

from cockpit.clients import events as ev
from cockpit.clients.api.reader import Cursor
from cockpit.sessions.find import find_session
from cockpit.sessions.folds import events
from tests.support.recordings import Recording


def of_kind(kind, session_id):
    return [event for event in events(find_session(session_id)) if isinstance(event, kind)]


@pytest.mark.parametrize("scenario", ["claude/basic", "codex/basic", "codex/legacy-dialect"])
def test_a_transcript_followed_as_it_grows_gives_the_events_of_reading_it_whole(scenario, home):
    [expected] = Recording(scenario, home).sessions
    session = find_session(expected["id"])
    # The task list's files are as they stood at the end, which would close the todos early.
    shutil.rmtree(Path(session.transcript.profile, "tasks"), ignore_errors=True)
    whole, path = list(events(session)), Path(session.transcript.path)
    content, followed, stored = path.read_bytes(), [], b"{}"

    for end in [*range(0, len(content), 701), len(content)]:
        path.write_bytes(content[:end])
        cursor = msgspec.json.decode(stored, type=Cursor)
        followed += events(session, cursor)
        stored = msgspec.json.encode(cursor)

    assert followed == whole


@pytest.mark.parametrize(
    ("scenario", "cuts"),
    [
        ("claude/hook-text", [[False], [True], [False], [True]]),
        ("codex/hook-text", [[False, False], [True], []]),
    ],
)
def test_hook_text_is_what_the_model_got_and_not_what_the_hook_printed(scenario, cuts, home):
    found = [of_kind(ev.HookText, each["id"]) for each in Recording(scenario, home).sessions]

    assert [[text.cut for text in texts] for texts in found] == cuts


@pytest.mark.parametrize("scenario", ["codex/basic", "codex/legacy-dialect", "codex/old-client"])
def test_each_codex_dialect_reports_a_call_once_with_its_outcome(scenario, home):
    [session] = Recording(scenario, home).sessions

    results = [each for each in of_kind(ev.ToolResult, session["id"]) if each.call.kind != "other"]

    assert [(each.call.kind, each.outcome) for each in results] == [
        ("edit", "ok"),
        ("edit", "failed"),
        ("command", "failed"),
    ]
    assert results[-1].output == "FAILED test_tax.py::test_rounding"


@pytest.mark.parametrize(
    ("scenario", "summary"),
    [
        ("codex/manual-compaction", "Decided: carts stay in Postgres."),
        ("codex/auto-compaction", None),
    ],
)
def test_a_codex_summary_is_read_unless_it_is_encrypted(scenario, summary, home):
    [session] = Recording(scenario, home).sessions

    assert [each.text for each in of_kind(ev.Summary, session["id"])] == [summary]
    assert summary not in [each.text for each in of_kind(ev.Reply, session["id"])]


def test_forks_name_their_source(home):
    original, fork, branch = (
        find_session(s["id"]) for s in Recording("claude/resume-fork", home).sessions
    )

    assert [s.forked_from for s in (original, fork, branch)] == [None, original.id, fork.id]
