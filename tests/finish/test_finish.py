import os
import shutil
import time
from pathlib import Path

import pytest

from cockpit.base.errors import Refused
from cockpit.base.progress import Cancelled
from cockpit.coldstart.results import standing
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.finish.draft import keep_draft, page_text
from cockpit.finish.review import review_shift
from cockpit.finish.save import save_shift
from cockpit.finish.shift import open_shift
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.store import read_page
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import set_parts
from cockpit.threads.assign import end_thread, use_thread
from tests.support.hooks import Hooked


@pytest.fixture
def agent(repo):
    agent = ClaudeAgent(repo.root).prompt("Add VAT to [/shipping] costs")
    agent.edit(repo.root / "tax.py").todos({"Round the rate in tax.py": "pending"})
    return agent.finish("The rate is in, but it is not rounded yet.")


def type_into(shift, thread, topic, text):
    shift.draft.field(thread, topic).write(text)


def test_reading_the_sessions_reports_progress_and_can_be_cancelled(repo, agent):
    ClaudeAgent(repo.root).prompt("Rename the tables")
    reports = []

    def give_up(doing, done, total):
        reports.append((done, total))
        raise Cancelled

    with pytest.raises(Cancelled):
        open_shift(repo.project, give_up)

    assert reports == [(0, 2)]


def test_of_ended_sessions_on_one_branch_each_with_uncommitted_work_gets_a_thread(repo):
    for ago, name in ((30, "tax"), (20, "cart"), (10, "cart")):
        agent = ClaudeAgent(repo.root, ago=ago).prompt(f"Mend the {name}")
        agent.edit(repo.write(f"{name}.py", "changed")).exit()

    assert [thread.name for thread in open_shift(repo.project).threads] == ["main", "mend-tax"]


def test_a_session_that_has_quit_gets_a_thread_if_it_edited_since_the_page(repo):
    page = repo.write("HANDOFF.md", "## In flight\n### older\nGoal: g\n")
    os.utime(page, (time.time() - 600,) * 2)
    ClaudeAgent(repo.root, branch="told", ago=900).prompt("Before").edit(repo.root / "a").exit()
    ClaudeAgent(repo.root, branch="chat").prompt("What is VAT?").finish("A tax.").exit()
    ClaudeAgent(repo.root, branch="vat").prompt("Add VAT").edit(repo.root / "tax.py").exit()

    assert [thread.name for thread in open_shift(repo.project).threads] == ["vat", "older"]


def test_a_neighbours_later_handoff_does_not_hide_a_session_that_has_quit(repo, cockpit):
    for name in ("refunds", "done"):
        agent = ClaudeAgent(repo.root, ago=900).prompt(name).edit(repo.root / name).exit()
        use_thread(repo.project, name, agent.id)
    end_thread(repo.project, "done")
    cockpit("handoff", "set", "--thread", "vat", "--goal", "Totals include VAT")

    assert [thread.name for thread in open_shift(repo.project).threads] == ["refunds", "vat"]


def test_what_an_agent_wrote_meanwhile_is_kept_beside_what_the_person_typed(repo, cockpit, agent):
    cockpit("handoff", "set", "--thread", "main", "--state", "old state")
    for blocker in ("stays", "is over"):
        cockpit("handoff", "add", "blockers", blocker)
    shift = open_shift(repo.project)
    type_into(shift, "main", Topic.STATE, "my state")
    type_into(shift, "", Topic.BLOCKERS, "stays\nmine")

    cockpit("handoff", "set", "--thread", "main", "--state", "its state", "--next", "its step")
    cockpit("handoff", "set", "--thread", "new", "--goal", "its goal")
    cockpit("handoff", "add", "blockers", "theirs")
    save_shift(shift)

    page = read_page(repo.project)
    assert page_text(page, "main", Topic.STATE) == "my state\nMeanwhile an agent wrote: its state"
    assert page_text(page, "main", Topic.NEXT) == "its step"
    assert page_text(page, "new", Topic.GOAL) == "its goal"
    assert page_text(page, "", Topic.BLOCKERS) == "stays\ntheirs\nmine"


def test_a_finished_thread_leaves_the_page_unless_an_agent_went_on_with_it(repo, cockpit):
    for name in "ab":
        cockpit("handoff", "set", "--thread", name, "--goal", "g")
    shift = open_shift(repo.project)
    shift.draft.finished += ["a", "b"]
    keep_draft(repo.project, shift.draft)

    cockpit("handoff", "set", "--thread", "b", "--next", "one more thing")
    save_shift(open_shift(repo.project))

    assert [work.name for work in read_page(repo.project).threads] == ["b"]


@pytest.mark.parametrize("way", ["finish", "remove"])
def test_a_thread_that_is_done_is_not_offered_next_morning(repo, cockpit, way):
    session = Hooked.start("claude", repo).prompt("Add VAT").stop()
    cockpit("finish", "--yes", exits=1)
    if way == "finish":
        shift = open_shift(repo.project)
        shift.draft.finished.append("main")
        save_shift(shift)
    else:
        cockpit("handoff", "remove", "in-flight", "main")
    session.end()

    assert "Earlier work" not in Hooked.start("claude", repo).digest


def test_a_note_under_a_finished_thread_keeps_it_and_what_the_person_typed(repo, cockpit):
    page = repo.write("HANDOFF.md", "## In flight\n### vat\nGoal: g\n")
    shift = open_shift(repo.project)
    type_into(shift, "vat", Topic.STATE, "merged")
    shift.draft.finished.append("vat")

    page.write_text(page.read_text() + "\nThe migration still has to run.\n")

    assert review_shift(shift).besides == ["keep vat, which has changed meanwhile"]
    save_shift(shift)
    assert "State: merged\n\nThe migration still has to run.\n" in page.read_text()


def test_a_page_in_a_layout_of_its_own_fills_the_form_and_is_edited_in_place(repo, agent):
    own = "# Notes\n## Objective\nVAT\n\n## Where we are\nRates are in\n\n## Up next\nround\n"
    page = repo.write("HANDOFF.md", own)
    shift = open_shift(repo.project)
    assert [shift.draft.field("main", topic).text for topic in (Topic.GOAL, Topic.NEXT)] == [
        "VAT",
        "round",
    ]

    type_into(shift, "main", Topic.NEXT, "Ship it")
    type_into(shift, "main", Topic.GOAL, "VAT in the EU")
    save_shift(shift)

    assert page.read_text() == own.replace("round", "Ship it").replace("VAT", "VAT in the EU")


def test_a_stored_draft_still_opens(repo):
    shift = open_shift(repo.project)
    type_into(shift, "", Topic.DECISIONS, "anything")
    keep_draft(repo.project, shift.draft)
    (stored,) = repo.project.state.glob("finish-*.json")
    shutil.copy(Path(__file__).parents[1] / "formats/handoff/finish.json", stored)

    draft = open_shift(repo.project).draft

    assert draft.field("checkout", Topic.NEXT).text == "Round per line"
    assert (draft.finished, draft.decided()) == (["tables"], [("Keep Postgres", "it is enough")])


def test_a_save_that_fails_keeps_the_draft_and_repeats_nothing(repo, cockpit, agent):
    shift = open_shift(repo.project)
    type_into(shift, "", Topic.DECISIONS, "Round per line because invoices do")
    shift.draft.adopt.append("Round the rate in tax.py")
    keep_draft(repo.project, shift.draft)
    broken = repo.write("HANDOFF.md", "<!-- cockpit:repo sum=1 -->\n")
    with pytest.raises(Refused):
        save_shift(shift)

    broken.unlink()
    save_shift(open_shift(repo.project))

    assert len(cockpit.json("decisions")["decisions"]) == 1
    assert len(cockpit.json("carry", "list")["items"]) == 1
    assert not open_shift(repo.project).resumed


def test_a_decision_needs_its_reason(repo):
    shift = open_shift(repo.project)
    type_into(shift, "", Topic.DECISIONS, "Use Postgres")

    with pytest.raises(Refused, match="no reason"):
        review_shift(shift)


def test_only_the_page_and_its_log_are_committed_and_it_is_still_true(repo, cockpit, agent):
    cockpit("init")
    cockpit("handoff", "add", "verify", "`python tax.py` prints nothing")
    repo.write("tax.py", "RATE = 20\n")
    repo.git("add", "tax.py")
    cockpit("handoff", "set", "--goal", "VAT", "--state", "tax.py is begun", "--next", "Round it")

    cockpit("finish", "--yes", "--commit")

    committed = repo.git("show", "--name-only", "--format=").split()
    assert committed == [".gitattributes", "HANDOFF.md", "docs/decisions.log"]
    assert repo.git("status", "--porcelain") == "M  tax.py"
    assert standing(Facts(repo.project)) == "passed"
    assert cockpit.json("lint")["findings"] == []
    assert cockpit.json("coldstart")["passed"]


def test_with_no_terminal_it_shows_the_draft_and_saves_nothing(repo, cockpit, agent):
    result = cockpit("finish", exits=1)

    assert "+## In flight" in result.stdout
    assert "! main: no goal; no state; no next step" in result.stdout
    assert not read_page(repo.project).exists


def test_a_thread_that_its_agent_names_meanwhile_gets_what_the_person_typed(repo, cockpit):
    session = Hooked.start("claude", repo).prompt("Where were we?").stop()
    shift = open_shift(repo.project)
    type_into(shift, "main", Topic.NEXT, "Round per line")
    keep_draft(repo.project, shift.draft)

    set_parts(repo.project, {Topic.GOAL: "Refunds work"}, session_id=session.id)

    assert open_shift(repo.project).draft.field("refunds-work", Topic.NEXT).typed
    save_shift(shift)
    (work,) = read_page(repo.project).threads
    assert (work.name, work.says(Topic.NEXT)) == ("refunds-work", "Round per line")


def test_the_review_names_every_thread_that_falls_short(repo, cockpit):
    parts = {
        "whole": ("Rates are in", "Round in tax.py"),
        "bare": ("", ""),
        "vague": ("Rates are in", "Keep going"),
        "wrong": ("Stands on 3fa91c2 Add cart and tax", "Round in tax.py"),
    }
    for name, (state, step) in parts.items():
        brief = {Topic.GOAL: "VAT is charged", Topic.STATE: state, Topic.NEXT: step}
        set_parts(repo.project, brief, thread=name)
    chat = ClaudeAgent(repo.root).prompt("Plan the refunds").finish("Three steps.").exit()
    use_thread(repo.project, "unwritten", chat.id)

    found = {e.thread: e.problems for e in review_shift(open_shift(repo.project)).shortfalls}

    assert found.pop("wrong")[0].startswith("has a false claim on line")
    assert found == {
        "bare": ["no state", "no next step"],
        "vague": ['"Keep going" names nothing to act on'],
        "unwritten": ["has no handoff"],
    }
