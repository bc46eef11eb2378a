"""`cockpit finish --ask` and `--all`, with a shell script for the client."""

import re
import shutil
import signal
import subprocess
import time
from datetime import datetime

import pytest

from cockpit.base import clock
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.finish.ask import make_calls, plan_calls
from cockpit.finish.draft import keep_draft
from cockpit.finish.save import ask_and_save, plan_handoff
from cockpit.finish.shift import open_shift
from cockpit.finish.suggestions import accept_answers, suggest_answer
from cockpit.handoff.page.store import read_page
from cockpit.handoff.page.topics import Topic
from cockpit.messages.delivery import send
from cockpit.sessions.find import find_session
from tests.support.command import EXECUTABLE
from tests.support.hooks import Hooked
from tests.support.repos import Repo
from tests.support.stand_in import StandIn, good_answer


@pytest.fixture
def client(repo, tmp_path, monkeypatch):
    return StandIn(tmp_path / "bin", monkeypatch)


@pytest.fixture
def agent(repo, client):
    agent = ClaudeAgent(repo.root, ago=600).prompt("Where were we?").finish("Halfway.")
    client.answers(agent.id, good_answer())
    return agent


def next_steps(repo):
    return {work.name: work.says(Topic.NEXT) for work in read_page(repo.project).threads}


def test_every_part_of_an_answer_is_saved_as_the_agents_and_asked_for_once(
    repo, cockpit, client, agent
):
    lists = {
        "blockers": ["The rate for books is unknown", "None"],
        "ruled_out": ["A flat fee\n## Hard limits"],
        "put_off": ["Show VAT on the [/invoice]"],
        "decisions": [{"what": "Round per line | item", "why": "invoices do"}],
    }
    client.answers(agent.id, good_answer(state="Set STRIPE_KEY=sk_live_abcdef123456", **lists))

    first = cockpit("finish", "--ask", "--yes")
    again = cockpit("finish", "--ask", "--yes")

    page = read_page(repo.project).text
    assert first.stderr.startswith("This makes 1 model call on your account, and sends about 21k")
    assert ("No agent needs asking" in again.stderr, client.calls) == (True, [agent.id])
    assert next_steps(repo) == {"shipping-charged-vat": "Round VAT per line in tax.py"}
    assert "## Blockers\n- The rate for books is unknown\n\n" in page
    assert "- A flat fee ## Hard limits\n" in page
    assert "sk_live" not in page
    assert [each["why"] for each in cockpit.json("decisions")["decisions"]] == ["invoices do"]
    assert cockpit.json("carry", "list")["items"] == []
    assert [each["text"] for each in cockpit.json("carry", "seed")["proposals"]] == lists["put_off"]
    assert re.search(r"agent .* Goal: Shipping", cockpit("handoff", "history").stdout)


@pytest.mark.parametrize(
    ("arguments", "env", "says"),
    [
        (["--ask"], {}, "Nothing was sent"),
        (["--ask", "--yes"], {"CLAUDECODE": "1"}, "needs the user's permission"),
        (["--all", "--yes"], {"CLAUDECODE": "1"}, "needs the user's permission"),
        (["--yes"], {}, "`cockpit finish --ask` has the agents write"),
    ],
)
def test_no_call_is_made_without_the_users_yes(cockpit, client, agent, arguments, env, says):
    assert says in cockpit("finish", *arguments, env=env, exits=1).output
    assert client.calls == []


@pytest.mark.parametrize(
    "bad", [{"goal": "Only this"}, good_answer(goal=" ", state="", next_step=""), "prose"]
)
def test_a_bad_answer_is_said_so_and_the_others_are_saved(repo, cockpit, client, agent, bad):
    other = ClaudeAgent(repo.root, branch="tables").prompt("Rename the tables")
    client.answers(other.id, bad)

    result = cockpit("finish", "--ask", "--yes", exits=1)

    assert "× shop-api/tables: " in result.stderr
    assert "! tables: has no handoff" in result.stdout
    assert list(next_steps(repo)) == ["shipping-charged-vat"]
    assert sorted(client.calls) == sorted([agent.id, other.id])


@pytest.mark.parametrize("why", ["too full", "refused"])
def test_a_session_that_cannot_be_copied_gets_a_fresh_run_on_its_record(repo, cockpit, client, why):
    tokens = 166_000 if why == "too full" else 30_000
    agent = ClaudeAgent(repo.root).prompt("Tax the walrus freight").finish("Half done.", tokens)
    client.does(agent.id, "echo unknown option --fork-session >&2; exit 2")
    client.answers("fresh", good_answer())

    told = cockpit("finish", "--ask", "--yes").stderr

    assert client.calls == (["fresh"] if why == "too full" else [agent.id, "fresh"])
    assert ("from its record: the session is too full" in told) == (why == "too full")
    assert "Tax the walrus freight" in client.prompt_of("fresh")
    assert "Half done." in client.prompt_of("fresh")


def test_a_session_whose_worktree_is_gone_is_asked_from_its_record(repo, cockpit, client, tmp_path):
    repo.git("worktree", "add", "-qb", "vat", str(tree := tmp_path / "vat"))
    cockpit("status", cwd=tree)
    ClaudeAgent(tree, branch="vat").prompt("Add VAT").edit(tree / "tax.py").exit()
    shutil.rmtree(tree)
    client.answers("fresh", good_answer())

    assert "can't be copied" in cockpit("finish", "--ask", "--yes").stderr
    assert client.calls == ["fresh"]


def test_three_are_asked_at_a_time_and_ctrl_c_leaves_no_process(repo, client):
    for name in "abcde":
        client.hangs(ClaudeAgent(repo.root).prompt(f"Mend {name}").id)
    with subprocess.Popen(
        [EXECUTABLE, "finish", "--ask", "--yes"],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        while len(client.running) < 6 and command.poll() is None:
            time.sleep(0.05)
        command.send_signal(signal.SIGINT)

    assert (len(client.calls), client.running) == (3, [])


@pytest.mark.parametrize(
    ("then", "is_behind"),
    [
        (lambda agent: agent.run("cd . && cockpit carry add x").finish("Written."), False),
        (lambda agent: agent.run("cockpit carry add x; make test"), True),
        (lambda agent: agent.edit(agent.cwd / "tax.py"), True),
        (lambda agent: agent.finish("Written.").prompt("Now the refunds"), True),
    ],
)
def test_writing_the_handoff_and_saying_so_is_no_work(repo, cockpit, client, then, is_behind):
    agent = ClaudeAgent(repo.root, ago=60).prompt("Add VAT").start("cockpit handoff set ...")
    parts = ("--goal", "VAT", "--state", "Begun", "--next", "Round it")
    cockpit("handoff", "set", "--thread", "main", *parts)
    agent.ago = -1
    then(agent.complete())

    result = cockpit("finish", "--ask", exits=1)

    assert ("This makes 1 model call" in result.stderr) == is_behind
    assert ("main: has worked since its handoff" in result.stdout) == is_behind


def test_finishing_does_not_wake_a_thread_that_ended_hours_ago(repo, cockpit, client):
    agent = ClaudeAgent(repo.root, ago=6 * 3600).prompt("Add VAT").edit(repo.root / "tax.py").exit()
    client.answers(agent.id, good_answer())

    for arguments in (["--yes"], ["--ask", "--yes"]):
        cockpit("finish", *arguments, exits=None)
        (thread,) = cockpit.json("thread", "list")["threads"]
        assert clock.age(datetime.fromisoformat(thread["active"])) in ("5h", "6h")
    assert thread["name"] == "shipping-charged-vat"


def test_a_closed_thread_is_not_asked_or_opened_again(repo, cockpit, client):
    session = Hooked.start("claude", repo).prompt("Add VAT").stop()
    cockpit("thread", "done", "main")

    cockpit("finish", "--ask", "--yes", exits=None)

    assert [each["status"] for each in cockpit.json("thread", "list")["threads"]] == ["done"]
    assert client.calls == []
    session.prompt("Now mend the footer").stop()
    assert "This makes 1 model call" in cockpit("finish", "--ask", exits=1).stderr


def test_a_recap_that_nobody_accepted_is_not_saved_and_passes_nothing(repo, cockpit, agent):
    cockpit("handoff", "set", "--thread", "main", "--goal", "VAT", "--next", "Run pytest tests")
    recap = {"type": "system", "subtype": "away_summary", "content": "Goods are taxed."}
    agent.write(recap | {"timestamp": clock.iso(time.time())})
    assert open_shift(repo.project).draft.field("main", Topic.STATE).shown == "Goods are taxed."

    assert "! main: no state" in cockpit("finish", "--yes", exits=1).stdout
    assert "Goods are taxed" not in read_page(repo.project).text


def test_all_finishes_each_project_of_today_and_a_broken_one_stops_no_other(
    repo, cockpit, client, agent, tmp_path
):
    blog, old, broken = (Repo.create(tmp_path / name) for name in ("blog", "old", "broken"))
    client.answers(ClaudeAgent(blog.root).prompt("Page the feed").exit().id, good_answer("feed"))
    ClaudeAgent(old.root, ago=3 * 86_400).prompt("Long ago").exit()
    client.answers(ClaudeAgent(broken.root).prompt("Merge it").id, good_answer())
    broken.write("HANDOFF.md", "<!-- cockpit:repo sum=1 -->\n")

    result = cockpit("finish", "--all", "--ask", "--yes", "--json", exits=1)

    assert "broken was not saved" in result.stderr
    assert list(next_steps(repo)) + list(next_steps(blog)) == [
        "shipping-charged-vat",
        "shipping-charged-feed",
    ]
    assert not read_page(old.project).exists
    (broken.root / "HANDOFF.md").unlink()
    cockpit("finish", "--ask", "--yes", cwd=broken.root)
    assert len(client.calls) == 3


def test_one_session_alone_is_asked_and_saved(repo, client, agent):
    ClaudeAgent(repo.root, branch="tables").prompt("Rename the tables")

    name = ask_and_save(plan_handoff(repo.project, find_session(agent.id)))

    assert next_steps(repo) == {name: "Round VAT per line in tax.py"}
    assert client.calls == [agent.id]


def test_the_last_releases_note_that_the_shift_is_ending_reaches_no_later_session(repo):
    session = Hooked.start("claude", repo).prompt("Add VAT").stop()
    ending = "The shift is ending. Check your handoff again against `git status` and `git log`, and"
    for text in (ending, "Mind the rounding"):
        send(repo.project, text, session.id, origin="dashboard")

    digest = session.clear().digest

    assert ("Mind the rounding" in digest, "shift is ending" in digest) == (True, False)


def test_an_answer_kept_in_the_draft_falls_short_once_the_work_has_moved_on(repo, cockpit, agent):
    shift = open_shift(repo.project)
    make_calls(plan_calls([shift]), suggest_answer)
    accept_answers(shift)
    keep_draft(repo.project, shift.draft)
    assert "has worked since" not in cockpit("finish", exits=1).stdout

    agent.ago = -1
    agent.prompt("Now the refunds")

    result = cockpit("finish", "--ask", exits=1)
    assert "This makes 1 model call" in result.stderr
    assert "! main: has worked since its handoff was written" in result.stdout
