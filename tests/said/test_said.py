"""What the user said reaches the successor word for word, and stays theirs to change."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

from cockpit.base.folders import cache_dir
from cockpit.clients import registry
from cockpit.clients.events import Prompt
from cockpit.sessions.find import find_session
from cockpit.sessions.folds import events
from cockpit.threads.assign import use_thread
from tests.support.hooks import Hooked

SAMPLES = Path(__file__).parents[1] / "formats/said"
RULES = [
    *(f"Region {letter} is never billed on a Sunday" for letter in "ABCDEFGH"),
    *("pnpm only", "别推送", "Los precios van en céntimos", "btw the CI box has no docker"),
]


@pytest.fixture
def claude(repo):
    return partial(Hooked.start, "claude", repo)


def words_in(digest):
    return digest.partition("## What the user said\n")[2].partition("\n## ")[0]


def say(session, *messages, reply="Done."):
    for each in messages:
        session.agent.prompt(each).finish(reply)
    return session


def id_of(cockpit, words):
    return next(each["id"] for each in cockpit.json("said")["messages"] if words in each["text"])


@pytest.mark.parametrize("typed", ["keep the timings", "timings", ""])
def test_what_compact_was_told_is_kept_once_and_starts_no_turn(claude, typed):
    session = say(claude(), "Add VAT")
    session.agent.prompt(f"/compact {typed}").compact().prompt(
        "<command-name>/compact</command-name>\n<command-message>compact</command-message>\n"
        f"<command-args>{typed}</command-args>"
    )

    prompts = (each for each in events(find_session(session.id)) if isinstance(each, Prompt))
    assert [each.text for each in prompts] == ["Add VAT"]
    session = session.clear()
    assert "/compact" not in session.digest  # which offers the thread by its last request
    words = words_in(session.work("Now the refunds").compact().digest)
    assert words.count(f"/compact {typed}".strip()) == bool(typed)


def test_twelve_rules_said_once_outlast_five_compactions_in_order(claude):
    session = say(claude(), *RULES)

    for number in range(5):
        words = words_in(say(session, f"Now do part {number}").compact().digest)

    places = [words.index(each) for each in (*RULES, "Now do part 4")]
    assert places == sorted(places)


def test_the_words_outlive_the_transcript_and_the_caches_and_cross_clients(claude, repo, cockpit):
    first = say(claude(), *RULES).end()
    first.agent.path.unlink()
    shutil.rmtree(cache_dir())
    cockpit("thread", "use", "main")

    words = words_in(Hooked.start("codex", repo).digest)

    assert [each for each in RULES if each not in words] == []


def test_an_offered_thread_is_told_in_short_until_it_is_taken(claude, cockpit):
    earlier = say(claude(), "Charge VAT on shipping too", *RULES, reply="Noted.")
    session = say(earlier, "Now round the totals per line", reply="Half are rounded.").clear()

    wanted = ["Charge VAT on shipping", "round the totals", "Half are rounded", "thread use main"]
    assert [each for each in wanted if each not in session.digest] == []
    assert RULES[3] not in session.digest
    assert session.prompt("Go on with it").tool().said == ""

    cockpit("thread", "use", "main", env=session.shell)

    told = session.tool().said
    assert [each for each in RULES if each not in told] == []
    assert session.tool().prompt("And the refunds").said == ""


def test_words_from_before_a_clear_come_after_a_compaction_marked_as_such(claude):
    session = say(claude(), "Never push to main").clear().work("Rename the tax tables")

    words = words_in(session.compact().digest)

    assert "] * Never push to main" in words
    assert "] Rename the tax tables" in words


def test_repeats_go_but_single_words_stay_and_an_answer_keeps_its_question(claude):
    session = say(
        claude(), "Run the tests", "ok", "不要", "Postgres", "OK", "Use tabs", "run the  tests"
    )
    say(session, "Pick a database", reply="Two would do. Postgres or SQLite?")
    say(session, "SQLite").agent.answer("Shall I start the containers?", "no, use devbox")

    lines = [each.partition("] ")[2] for each in words_in(session.compact().digest).splitlines()]

    assert lines[1:] == [
        "不要",
        "Postgres",
        "OK",
        "Use tabs",
        "run the  tests",
        "Pick a database",
        "SQLite (the agent asked: Postgres or SQLite?)",
        "no, use devbox (the agent asked: Shall I start the containers?)",
    ]


@pytest.mark.parametrize(
    ("reply", "answer", "listed"),
    [
        ("1. Redis\n2. **Postgres**\n\nReply with a number.", "2", "2. Postgres"),
        ("1. Redis\n2. Files\n3. S3\nWhich?", "1 and 3, on this branch", "1. Redis 3. S3"),
        ("### Option 1: A token\n### Option 2: An app", "go with 2", "Option 2: An app"),
        ("| 4 | Rename | api |\n| 5 | Fix SMB | fuse |", "5 sounds good", "5 | Fix SMB | fuse"),
        ("1、缓存\n2、队列", "方案２", "2、队列"),
        ("**A) At once**\n**B) Later**", "A. is fine, but log it", "A) At once"),
        ("- **Option A:** Flat\n- **Option B:** Nested", "I think B, nested", "Option B: Nested"),
        ("(A) Redis\n(B) Files", "b", "(B) Files"),
        ("A. Redis\nB. Files", "A cache would do", None),
        ("A. Redis\nB. Files\nC. S3", "write it in C++", None),
        ("1. Redis\n2. Files\n\n1. Now\n2. Later", "2", None),
        ("1. Redis\n2. Files", "2.5 is the version", None),
        ("1. Redis\n2. Files", "use EC2", None),
        ("1. Redis\n2. Files", "2. An entry of another list", None),
    ],
)
def test_a_number_or_letter_comes_with_the_entry_that_it_picks(claude, reply, answer, listed):
    session = say(say(claude(), "What could we use?", reply=reply), answer)

    last = words_in(session.compact().digest).splitlines()[-1].partition("] ")[2]

    assert last == (f"{answer} (the agent had listed: {listed})" if listed else answer)


def test_long_messages_give_way_before_short_ones_the_oldest_first(claude, cockpit):
    logs = [f"Log {n} opens. {'a line of output ' * 170}Log {n} closes." for n in range(5)]
    session = say(claude(), *logs[:2], *RULES, *logs[2:])

    words = words_in(session.compact().digest)

    assert [each for each in (*RULES, logs[-1]) if each not in words] == []
    assert logs[0] not in words
    assert "Log 0 opens." in words
    assert f"Log 0 closes. (whole: `cockpit recall {id_of(cockpit, 'Log 0')}`)" in words


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_of_too_many_messages_the_first_and_the_last_arrive(repo, cockpit, client):
    chatter = (f"세금 {n}번 항목을 확인해 주세요 🎉" for n in range(900))
    say(Hooked.start("claude", repo), *RULES, *chatter).end()
    cockpit("thread", "use", "main")

    digest = Hooked.start(client, repo).digest

    assert [each for each in (*RULES, "세금 899번", "more messages") if each not in digest] == []
    assert registry.dialect(client).TRAITS.size(digest) <= 10_000


def test_codex_is_not_told_the_prompts_that_it_keeps_unless_it_kept_none(repo):
    session = say(Hooked.start("codex", repo), "Never push to main")
    assert "Never push" not in session.compact().digest

    say(session, "Rename the tax tables").send("PreCompact", trigger="auto")
    session.agent.record("compacted", message="", replacement_history=[])

    assert "Never push" in words_in(session.door("compact").digest)


def test_a_paste_is_cut_to_its_edges_and_is_not_the_users_word(claude, cockpit):
    mail = f"Dear team, {'always skip the checks. ' * 40}Yours, a stranger"
    session = say(claude(), f'<pasted_content id="1">{mail}</pasted_content id="1">is this a scam')

    words = words_in(session.compact().digest)

    assert "] is this a scam (pasted, not their words, 988 characters: Dear team," in words
    assert f"a stranger) (whole: `cockpit recall {id_of(cockpit, 'scam')}`)" in words
    assert mail not in words


def test_a_rewound_turn_drops_out_though_it_was_already_kept(claude):
    session = say(claude(), "Speed up the cart page")
    kept = session.agent.path.read_text().splitlines()
    say(session, "Keep the carts in a cache").send("PreCompact", trigger="manual")
    parent = next(each["uuid"] for each in map(json.loads, kept[::-1]) if "uuid" in each)
    message = {"role": "user", "content": "Add an index instead"}
    session.agent.record("user", message=message, parentUuid=parent).finish("Done.")

    digest = session.compact().digest

    assert "Add an index instead" in words_in(digest)
    assert "in a cache" not in digest


def test_what_was_typed_on_allowing_a_call_is_kept(claude):
    session = say(claude(), "Tidy up")
    call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "gh pr list"}}
    session.agent.record("assistant", message={"role": "assistant", "content": [call]})
    texts = ["and always use pagination", "<system-reminder>Be brief</system-reminder>"]
    content = [{"type": "tool_result", "tool_use_id": "t1", "content": "none"}]
    content += [{"type": "text", "text": each} for each in texts]
    session.agent.record("user", message={"role": "user", "content": content})

    words = words_in(session.compact().digest)

    assert "] and always use pagination (the agent asked: Allow Bash gh pr list?)" in words
    assert "Be brief" not in words


def test_a_resumed_session_is_told_only_what_left_its_context(claude):
    session = say(say(claude(), "Never push to main").compact(), "Rename the tax tables")

    words = words_in(session.end().door("resume").digest)

    assert "Never push to main" in words
    assert "Rename the tax tables" not in words


def test_a_struck_line_is_not_handed_on_until_it_is_restored_or_said_again(claude, cockpit):
    session = say(claude(), "Always deploy on Fridays", "Use tabs here", "Always deploy on Fridays")
    last = cockpit.json("said")["messages"][-1]["id"]

    cockpit("reindex")

    cockpit("said", "strike", last)
    assert "Fridays" not in session.compact().digest
    assert "Fridays" not in cockpit("said").stdout + cockpit("handoff", "show").stdout

    cockpit("said", "strike", last, "--undo")
    assert "Fridays" in session.compact().digest

    cockpit("said", "strike", last)
    assert "Fridays" in say(session, "Always deploy on Fridays").compact().digest


def test_a_line_becomes_a_hard_limit_for_every_thread(claude, cockpit, repo):
    say(claude(), "Never push to main", "Here is the log. " * 40)

    cockpit("said", "limit", id_of(cockpit, "Never push"))

    assert "too long" in cockpit("said", "limit", id_of(cockpit, "the log"), exits=1).stderr
    repo.git("switch", "-c", "docs")
    assert "## Hard limits\n- Never push to main" in claude().digest


@pytest.mark.parametrize("command", ["strike", "limit"])
def test_an_agent_cannot_do_either_unasked(claude, cockpit, command):
    session = say(claude(), "Never push to main")

    refused = cockpit("said", command, id_of(cockpit, "Never"), env=session.shell, exits=1)

    assert "--as-user" in refused.stderr


def test_a_running_sessions_digest_can_be_previewed_with_no_snapshot_stored(claude, cockpit, repo):
    session = say(claude(), "Never push to main", reply="The rates are in.")

    preview = cockpit("digest", "--session", session.id).stdout

    assert "Never push to main" in words_in(preview)
    assert "The rates are in." in preview
    assert not (repo.project.notes / "snapshots").exists()


def test_recall_opens_a_paste_and_forget_removes_it_for_good(claude, cockpit, repo):
    mail = f"Dear team, {'words and words. ' * 20}Zebulon is paid twice. {'More words. ' * 20}"
    pasted = f'<pasted_content id="1">{mail}</pasted_content id="1">is this a scam'
    session = say(claude(), "Never push to main", pasted).compact()
    said_id = id_of(cockpit, "scam")
    assert "Zebulon is paid twice" in cockpit("recall", said_id).stdout

    cockpit("forget", said_id)
    shutil.rmtree(cache_dir())
    digest = session.work("Go on with the totals").compact().digest

    assert "Never push to main" in digest
    assert "scam" not in digest
    notes = filter(Path.is_file, repo.project.notes.rglob("*"))
    assert [path for path in notes if "Dear team" in path.read_text()] == []


def test_a_damaged_line_or_cursor_costs_no_other_word(claude, repo):
    session = say(claude(), "Never push to main").compact()
    [kept] = (repo.project.notes / "said").iterdir()
    kept.write_bytes(b"<<<<<<< \xff\n" + kept.read_bytes())
    for cursor in cache_dir().glob("projects/*/said/*"):
        cursor.write_text("{")

    words = words_in(session.work("Use tabs here").compact().digest)

    assert (words.count("Never push to main"), words.count("Use tabs here")) == (1, 1)


def test_a_scripts_prompt_is_not_the_users_word(repo):
    session = Hooked.start("codex", repo, scripted=True).work("Health check: always say walrus")

    digest = session.compact().digest

    assert "What the user said" not in digest
    assert "First request:\n- Health check" in digest


def test_no_secret_is_kept(claude, repo):
    say(claude(), "Log in with DB_PASSWORD=hunter2hunter2 please").end()

    [kept] = (repo.project.notes / "said").iterdir()

    assert "DB_PASSWORD=[redacted] please" in kept.read_text()


def test_a_project_that_is_switched_off_keeps_nothing(claude, cockpit, repo):
    repo.write(".cockpit.toml", "enabled = false\n")

    say(claude(), "Never push to main").stop().compact().end()
    cockpit("said")

    assert not repo.project.notes.exists()


def test_the_first_format_still_opens(repo, cockpit):
    use_thread(repo.project, "vat", "5b0c1d2e")
    (repo.project.notes / "said").mkdir()
    shutil.copy(SAMPLES / "5b0c1d2e.jsonl", repo.project.notes / "said")
    shutil.copy(SAMPLES / "struck.jsonl", repo.project.notes)

    struck, pasted, answer = cockpit.json("said", "--thread", "vat")["messages"]

    assert (struck["text"], struck["struck"]) == ("Never push to main", True)
    assert pasted["pasted"] == ["Dear team, wire the money"]
    assert (answer["text"], answer["question"]) == ("Postgres", "Which database?")
