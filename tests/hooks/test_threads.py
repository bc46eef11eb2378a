"""Which thread a session is offered, and which it ends up on."""

import json
import os

import pytest

from cockpit.digest.page_sections import EARLIER_WORK
from cockpit.threads.assign import end_thread
from cockpit.threads.log import log_path, read_threads
from tests.support.hooks import write_next


def test_a_clear_brings_its_own_snapshot_from_a_thread_that_two_sessions_share(claude, repo):
    repo.git("checkout", "-qb", "vat")
    one = claude().work("Add VAT to shipping").kill()
    claude().work("Rename the tax tables").end()

    digest = one.clear().digest

    assert "Add VAT to shipping" in digest
    assert "Rename the tax tables" not in digest


def test_a_running_session_that_its_client_does_not_list_keeps_its_thread(claude, repo):
    repo.git("checkout", "-qb", "vat")
    unlisted = claude(terminal=os.getpid()).work("Add VAT to shipping").kill()

    assert "Add VAT to shipping" not in claude().end().digest
    unlisted.send("SessionEnd", reason="other")
    assert "Add VAT to shipping" in claude().digest


@pytest.mark.parametrize("newcomer", ["is unused", "works", "has written"])
def test_a_session_that_was_taken_for_killed_shares_no_thread(claude, cockpit, repo, newcomer):
    repo.git("checkout", "-qb", "vat")
    unseen = claude().work("Add VAT to shipping").kill()
    write_next(cockpit, unseen, "Round half up")
    new = claude()
    assert "Round half up" in new.digest
    if newcomer != "is unused":
        new.work("Rename the tax tables")
    if newcomer == "has written":
        write_next(cockpit, new, "Drop the old names")

    write_next(cockpit, unseen, "Test the German rate")
    if newcomer != "has written":
        write_next(cockpit, new.work("Rename the tax tables"), "Drop the old names")

    own, other = unseen.compact().digest, new.compact().digest
    assert "Test the German rate" in own
    assert "Drop the old names" in other
    assert "Drop the old names" not in own
    assert "Test the German rate" not in other


def test_a_thread_is_named_after_its_request_even_if_it_is_written_in_the_first_turn(
    claude, cockpit, repo
):
    claude().work("Add VAT to shipping")
    for _ in range(2):
        write_next(cockpit, claude().prompt("Could you please rename the tax tables?"), "Go on")

    names = {thread.name for thread in read_threads(repo.project).all}
    assert names == {"main", "rename-tax-tables", "rename-tax-tables-2"}


def test_a_new_task_on_another_branch_does_not_join_the_offered_thread(claude, cockpit, repo):
    old = claude().work("Add VAT to shipping")
    write_next(cockpit, old, "Round half up")
    new = old.clear().work("Look at the refunds")
    repo.git("checkout", "-qb", "refunds")
    write_next(cockpit, new, "Refund by card")

    digest = new.compact().digest

    assert "Refund by card" in digest
    assert "Round half up" not in digest
    assert "Round half up" in cockpit("handoff", "show").stdout


def test_an_offered_thread_stays_an_offer_after_a_compaction(claude, cockpit):
    old = claude().work("Add VAT to shipping")
    write_next(cockpit, old, "Round half up")
    new = old.clear().work("Look at the refunds")

    assert EARLIER_WORK in new.compact().digest
    cockpit("thread", "use", "main", env=new.shell)
    assert EARLIER_WORK not in new.compact().digest


def test_only_one_of_two_new_sessions_is_offered_a_free_thread(claude, repo):
    repo.git("checkout", "-qb", "vat")
    claude().work("Add VAT to shipping").end()

    first, second = claude(), claude()

    assert "Add VAT to shipping" in first.digest
    assert "Add VAT to shipping" not in second.digest


def test_on_the_default_branch_threads_are_listed_and_none_is_taken(start, cockpit, repo):
    old = start()
    old.agent.prompt("Add VAT to shipping").run("pytest -k vat", "KeyError", exit_code=1)
    write_next(cockpit, old, "Round half up")
    old.end()

    new = start().work("Look at the refunds")

    [line] = [each for each in new.digest.split("\n") if "cockpit thread use main" in each]
    assert "Add VAT to shipping" in line
    assert "Round half up" in line
    assert "pytest -k vat" not in new.digest
    assert read_threads(repo.project).of_session(new.id).name == "look-refunds"


def test_threads_of_other_branches_and_of_last_week_are_not_offered(claude, cockpit, repo):
    repo.git("checkout", "-qb", "vat")
    write_next(cockpit, old := claude().work("Add VAT to shipping"), "Round half up")
    old.end()
    repo.git("checkout", "-qb", "refunds")
    assert "Round half up" not in claude().end().digest

    repo.git("checkout", "-q", "vat")
    entries = map(json.loads, log_path(repo.project).read_text().splitlines())
    aged = (json.dumps(each | {"at": each["at"] - 8 * 86_400}) for each in entries)
    log_path(repo.project).write_text("\n".join(aged))
    assert "Round half up" not in claude().digest


def test_changing_branch_just_before_quitting_leaves_the_thread_where_it_was(claude, repo):
    repo.git("checkout", "-qb", "vat")
    session = claude().work("Add VAT to shipping")
    repo.git("checkout", "-q", "main")
    session.end()

    assert "Add VAT to shipping" not in claude().end().digest
    repo.git("checkout", "-q", "vat")
    assert "Add VAT to shipping" in claude().digest


def test_a_finished_thread_is_not_offered_until_it_is_chosen_again(claude, cockpit, repo):
    repo.git("checkout", "-qb", "vat")
    session = claude().work("Add VAT to shipping")
    end_thread(repo.project, "vat")

    assert "Add VAT to shipping" not in session.clear().end().digest + claude().end().digest
    cockpit("thread", "use", "vat", env=claude().kill().shell)
    assert "Add VAT to shipping" in claude().digest


def test_a_scripted_run_takes_no_thread_but_keeps_its_work_across_compaction(start, repo):
    script = start(scripted=True).work("Summarise the changelog")

    assert "Summarise the changelog" in script.compact().digest
    script.end()
    assert read_threads(repo.project).all == []


def test_a_reserved_thread_goes_to_the_next_session_in_any_client(claude, codex, cockpit, repo):
    write_next(cockpit, claude().work("Add VAT"), "Round half up", "--thread", "vat")
    cockpit("thread", "use", "vat")

    successor = codex().work("Go on")

    assert "Round half up" in successor.digest
    assert EARLIER_WORK not in successor.digest
    assert read_threads(repo.project).of_session(successor.id).name == "vat"
    assert "Your thread" not in codex().digest
