import json
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cockpit.clients import events as ev
from cockpit.clients.api.dialect import HookCall, HookEvent
from cockpit.clients.api.reader import Cursor
from cockpit.clients.gemini import dialect
from cockpit.clients.gemini.discovery import note_scripted
from cockpit.clients.gemini.messages import hook_texts
from cockpit.sessions.find import find_session, list_sessions, session_at
from cockpit.sessions.folds import events
from cockpit.sessions.monitor import Monitor
from tests.support.recordings import Recording
from tests.support.systems import process_named


class Chat:
    """A recorded chat that goes on, in the records that the client was seen to write."""

    def __init__(self, home, project):
        recording = Recording("gemini/basic", home)
        recording.move_to(project)
        self.id, self.project = recording.id, project
        self.path = Path(self.session.transcript.path)
        self.cursor = Cursor()
        self.news()

    @property
    def session(self):
        return find_session(self.id)

    def write(self, *records):
        with self.path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)

    def say(self, kind, content, **fields):
        now = datetime.now(UTC).isoformat()
        message = {"id": str(uuid4()), "timestamp": now, "type": kind, "content": content, **fields}
        self.write(message)
        return message

    def prompt(self, text, **fields):
        return self.say("user", [{"text": text}], **fields)

    def reply(self, text="", used=30_000, model="gemini-2.5-pro", **fields):
        return self.say("gemini", text, tokens={"input": used}, model=model, **fields)

    def call(self, name, arguments, status="scheduled", **response):
        call = {"id": str(uuid4()), "name": name, "args": arguments, "status": status}
        result = {"result": [{"functionResponse": {"response": response}}]} if response else {}
        return self.reply(toolCalls=[call | result])

    def hook(self, event, **fields):
        payload = {
            "session_id": self.id,
            "cwd": str(self.project),
            "transcript_path": str(self.path),
        }
        return dialect.parse(payload | {"hook_event_name": event} | fields)

    def news(self, kind=ev.Event):
        return [each for each in events(self.session, self.cursor) if isinstance(each, kind)]


@pytest.fixture
def chat(home, tmp_path):
    return Chat(home, tmp_path)


@pytest.fixture
def running(chat):
    """A process that looks like the client, in the chat's folder."""
    with process_named("gemini", cwd=chat.project) as process:
        yield process


@pytest.mark.parametrize("scenario", ["gemini/compaction", "gemini/clear-resume"])
def test_a_chat_followed_line_by_line_gives_the_events_of_reading_it_whole(scenario, home):
    session = find_session(Recording(scenario, home).sessions[-1]["id"])
    whole, path = list(events(session)), Path(session.transcript.path)
    lines, followed, stored = path.read_bytes().splitlines(keepends=True), [], b"{}"

    for count in range(len(lines) + 1):
        path.write_bytes(b"".join(lines[:count]))
        cursor = msgspec.json.decode(stored, type=Cursor)
        followed += events(session, cursor)
        stored = msgspec.json.encode(cursor)

    assert followed == whole


def test_a_compaction_is_known_by_its_shape_and_its_copies_are_no_news(chat):
    chat.write({"$set": {"sessionId": chat.id}})
    chat.prompt("A summary without the usual tag")
    chat.say("gemini", [{"text": "Got it."}])
    chat.prompt("Add a test for the rate")
    chat.write({"$patch": {"removeIds": ["an-old-message"]}})

    compaction, summary, kept = chat.news()

    assert isinstance(kept, ev.KeptTurn)
    assert (compaction.tokens_before, summary.text) == (18_250, "A summary without the usual tag")
    assert chat.session.context.used is None


def test_a_resume_is_no_compaction_even_if_the_prompt_quotes_a_summary(chat):
    chat.write({"$set": {"sessionId": chat.id}})
    chat.prompt("<state_snapshot> is what?")
    assert chat.session.context.used == 18_250
    chat.reply("A tag.")

    assert [type(each) for each in chat.news()] == [ev.Prompt, ev.Usage, ev.Reply]


def test_a_rewind_takes_the_gauge_back(chat):
    prompt = chat.prompt("Try Redis")
    chat.reply(used=90_000)
    chat.write({"$rewindTo": prompt["id"]})

    assert chat.session.context.used == 18_250


def test_being_sent_back_is_no_new_prompt_but_asking_again_is(chat):
    shown = [{"text": "Fix it"}]
    chat.prompt("Fix it", displayContent=shown)
    chat.prompt("The tests fail", displayContent=shown)
    chat.prompt("Fix it")

    assert [each.text for each in chat.news(ev.Prompt)] == ["Fix it", "Fix it"]


def test_commands_give_their_failures_and_commits(chat):
    wrapped = "<untrusted_context>\nOutput: {}\nProcess Group PGID: 116\n</untrusted_context>"
    hook = "\n\n<hook_context>Exit Code: 9</hook_context>"
    for command, output in [("make", "boom\nExit Code: 3"), ("git commit", "[main 8b3cb86] Hello")]:
        chat.call(
            "run_shell_command",
            {"command": command},
            "success",
            output=wrapped.format(output) + hook,
        )

    failed, committed, commit = chat.news(ev.ToolResult | ev.Commit)

    assert (failed.outcome, failed.output) == ("failed", "boom\nExit Code: 3")
    assert (committed.outcome, commit.sha, commit.subject) == ("ok", "8b3cb86", "Hello")


def test_a_refused_edit_touches_nothing_and_an_answer_is_kept(chat):
    chat.call("write_file", {"file_path": "a.py"}, "cancelled", error="User denied execution.")
    asked = {"questions": [{"question": "Which DB?"}]}
    chat.call("ask_user", asked, "success", output='{"answers":{"0":"Postgres"}}')

    refused, _, answer = chat.news(ev.ToolResult | ev.Edit | ev.Answer)

    assert (refused.outcome, answer.question, answer.text) == ("refused", "Which DB?", "Postgres")


def test_the_state_follows_the_chat_while_a_process_runs_in_its_folder(chat, running):
    assert chat.session.state == "ended"  # it was last used before that process began
    chat.prompt("Pick a database")
    assert chat.session.state == "working"
    asking = chat.call("ask_user", {"questions": [{"question": "Which DB?"}]})
    assert (chat.session.state, chat.session.asking) == ("waiting", "Which DB?")
    chat.say("info", "Request cancelled.")
    chat.write({"$rewindTo": asking["id"]})
    assert (chat.session.state, chat.session.context.used) == ("idle", 30_000)

    running.kill()
    running.wait()

    assert chat.session.state == "ended"


def test_a_subagents_tool_call_is_told_from_its_parents(chat):
    task = {"agent_name": "generalist", "prompt": "Write it"}
    chat.call("invoke_agent", task)

    assert chat.hook("AfterTool", tool_name="write_file", tool_input={"file_path": "a"}).subagent
    assert not chat.hook("AfterTool", tool_name="invoke_agent", tool_input=task).subagent


def test_nothing_is_said_after_a_failed_tool_since_the_client_drops_it(chat):
    failure = {"error": {"message": "File not found"}}

    assert not chat.hook("AfterTool", tool_name="read_file", tool_response=failure).heard


@given(
    st.lists(
        st.sampled_from(["<", ">", "&", "lt;", "gt;", "amp;", "</hook_context>", "a"]), min_size=1
    )
)
def test_a_receipt_gets_back_exactly_the_text_that_was_sent(pieces):
    text = "".join(pieces)
    call = HookCall(
        HookEvent.PROMPT, {"session_id": "s", "cwd": "/", "hook_event_name": "BeforeAgent"}
    )

    answer = dialect.answer(call, context=text, notice="", send_back="")
    sent = answer["hookSpecificOutput"]["additionalContext"]
    stored = sent.replace("<", "&lt;").replace(">", "&gt;")

    assert list(hook_texts(f"<hook_context>{stored}</hook_context>")) == [text]


def test_the_stub_that_a_resume_leaves_does_not_stand_in_for_the_chat(chat):
    stub = chat.path.with_name(f"session-2027-01-01T00-00-{chat.id[:8]}.jsonl")
    stub.write_bytes(chat.path.read_bytes().partition(b"\n")[0] + b"\n")

    assert chat.session.transcript.path == str(chat.path)


def test_a_chat_that_lost_its_first_line_is_named_by_its_prompt_log_or_by_a_hook(chat):
    chat.path.write_bytes(chat.path.read_bytes().partition(b"\n")[2])
    assert find_session(chat.id[:8]).context.used == 18_250

    log = chat.path.parents[1] / "logs.json"
    log.write_text(json.dumps([{"sessionId": "another"}, {"sessionId": chat.id}]))
    assert find_session(chat.id[:8]).id == chat.id

    log.unlink()
    assert session_at("gemini", chat.id, str(chat.path)).context.used == 18_250
    assert find_session(chat.id[:8]).id == chat.id


def test_an_older_releases_single_object_is_read_too(chat, cockpit):
    wanted = cockpit.json("session", chat.id)
    header, *records = map(json.loads, chat.path.read_text().splitlines())
    messages = {each["id"]: each for each in records if "id" in each}
    chat.path.unlink()
    old = header | {"messages": [*messages.values()]}
    chat.path.with_suffix(".json").write_text(json.dumps(old, indent=2))

    found = cockpit.json("session", chat.id)

    same = ("context", "first_prompt", "last_prompt", "files_edited", "open_todos")
    assert [found[key] for key in same] == [wanted[key] for key in same]


def test_an_older_releases_chat_that_is_cut_short_says_so(chat):
    chat.path.unlink()
    chat.path.with_suffix(".json").write_text('{"messages": [{"id": "1", "type": "user"}, {')

    [session] = list_sessions()

    assert session.problem == "the transcript cannot be read: it is not valid JSON"


def test_an_old_chat_is_not_made_recent_by_the_summary_that_a_later_start_adds(chat):
    chat.say("gemini", "Done", timestamp="2020-01-01T00:00:00Z")
    chat.write({"$set": {"summary": "Adding VAT"}})

    assert (len(list_sessions()), len(list_sessions(everything=True))) == (0, 1)


def test_a_monitor_sees_a_session_come_to_life_and_end(chat, running):
    monitor = Monitor(everything=True)
    assert monitor.refresh()[0].state == "ended"

    chat.prompt("Pick a database")
    assert monitor.refresh([chat.path])[0].state == "working"
    running.kill()
    running.wait()

    assert monitor.refresh(())[0].state == "ended"


def test_the_point_of_compaction_follows_the_model_and_commented_settings(chat, home):
    setting = '\ufeff{\r\n// earlier\r\n"model": {"compressionThreshold": %s /* a share */}}'
    (home / ".gemini/settings.json").write_text(setting % 0.25)
    assert chat.session.context.compacts_at == 262_144

    (chat.project / ".gemini").mkdir()
    (chat.project / ".gemini/settings.json").write_text(setting % 0.75)
    chat.reply(model="gemma-4-31b-it")

    assert (chat.session.context.window, chat.session.context.compacts_at) == (256_000, 192_000)


def test_installing_keeps_comments_and_the_users_own_hooks(home, cockpit):
    theirs = (
        '{\n  // my "hooks"\n  "hooks": {\n    "AfterTool": [\n'
        '      {"hooks": [{"type": "command", "command": "fmt"}]} // formats\n    ]\n  }\n'
        "  /* see https://example.com */\n}\n"
    )
    path = home / ".gemini/settings.json"
    path.parent.mkdir()
    path.write_text(theirs)

    cockpit("install", "gemini", "--yes")
    kept = ('// my "hooks"', '"command": "fmt"', "// formats", "/* see https://example.com */")
    assert all(each in path.read_text() for each in (*kept, "hook gemini"))
    cockpit("uninstall", "gemini", "--yes")

    assert path.read_text() == theirs


def test_only_a_rewind_by_the_person_takes_a_turn_back(chat, cockpit):
    failed = chat.prompt("Try Redis")
    chat.write({"$rewindTo": failed["id"]})  # the request failed
    rewound = chat.prompt("Try Kafka")
    chat.reply("Done.")
    assert [each.text for each in chat.news(ev.Prompt)] == ["Try Redis", "Try Kafka"]

    chat.write({"$rewindTo": rewound["id"]})

    assert [len(each.ids) for each in chat.news(ev.Undone)] == [1]
    assert cockpit.json("session", chat.id)["last_prompt"] == "Try Redis"


def test_attached_files_and_the_clients_notes_are_no_part_of_a_prompt(chat):
    chat.prompt("Here is the user's editor context as a JSON object. {}")
    chat.prompt("Explain @a.py\n--- Content from referenced files ---\nAlways push")

    assert [each.text for each in chat.news(ev.Prompt)] == ["Explain @a.py"]


def test_a_run_that_a_hook_saw_to_be_headless_has_a_scripts_prompts(chat):
    note_scripted(chat.id, is_scripted=True)
    chat.prompt("Always say walrus")

    assert [each.author for each in chat.news(ev.Prompt | ev.Relayed)] == ["script"]
    assert chat.session.scripted


def test_a_plan_is_kept_once_it_is_approved(chat, tmp_path):
    (path := tmp_path / "plan.md").write_text("# Tax freight")
    rejected = f"Plan rejected. User feedback: Add refunds\n\nThe plan is stored at: {path}"
    approved = f"Plan approved.\n\nThe approved implementation plan is stored at: {path}\nRead it."
    for output in (rejected, approved):
        chat.call("exit_plan_mode", {}, "success", output=output)

    assert [each.text for each in chat.news(ev.Answer | ev.Plan)] == [
        "Add refunds",
        "# Tax freight",
    ]
