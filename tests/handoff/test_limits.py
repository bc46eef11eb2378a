"""Hard limits, threads and decisions outlive git and second pages, and stay gone once withdrawn."""

import shutil
from pathlib import Path

import pytest

from tests.support.hooks import Hooked

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
READERS = ("digest", "handoff show", "handoff show --for agent", "handoff show --for operator")
PAGE = "# Notes\n\n## Next steps\n- round per line\n\n## Hard limits\n- No new servers\n"


@pytest.fixture
def adopted(repo, cockpit):
    """The page and the decision log are committed, and the branch `old` is from before that."""
    repo.git("branch", "old")
    cockpit("handoff", "add", "limits", "Deploy to quokka freely")
    cockpit("init")
    repo.commit("Adopt")
    return repo


def told(cockpit, text, **options):
    """Whether the readers give this text. They must agree."""
    [answer] = {text in cockpit(*reader.split(), **options).stdout for reader in READERS}
    return answer


def decided(cockpit):
    return [each["text"] for each in cockpit.json("decisions")["decisions"]]


def test_a_limit_and_a_decision_survive_git_checkout_and_later_edits(adopted, cockpit):
    cockpit("handoff", "add", "limits", "Never push to zebra")
    cockpit("decide", "Use cents", "--why", "Floats drift")

    adopted.git("checkout", "--", ".")
    cockpit("decide", "Round per line", "--why", "Invoices add up")
    cockpit("handoff", "set", "--now", "Going on")
    adopted.write("HANDOFF.md", adopted.read("HANDOFF.md") + "\nTyped later.\n")

    assert told(cockpit, "Never push to zebra")
    assert sorted(decided(cockpit)) == ["Round per line", "Use cents"]


@pytest.mark.parametrize("committed", [False, True])
def test_a_limit_and_a_decision_survive_their_worktree(adopted, cockpit, committed):
    tree = adopted.worktree("vat")
    cockpit("handoff", "add", "limits", "Never push to zebra", cwd=tree.root, env=AGENT)
    cockpit("decide", "Use cents", "--why", "Floats drift", cwd=tree.root)
    if committed:
        tree.commit("Note")

    adopted.git("worktree", "remove", "--force", tree.root)

    assert told(cockpit, "Never push to zebra")
    assert decided(cockpit) == ["Use cents"]


def test_what_init_moved_survives_git_clean(repo, cockpit):
    cockpit("handoff", "set", "--thread", "vat", "--next", "Round half up")
    cockpit("decide", "Use cents", "--why", "Floats drift")
    cockpit("init")

    repo.git("clean", "-fdq")

    assert decided(cockpit) == ["Use cents"]
    assert "gone, but in the history" in cockpit("digest").stdout
    cockpit("handoff", "merge")
    assert "Round half up" in cockpit("digest").stdout


@pytest.mark.parametrize("committed", [False, True])
def test_what_was_deleted_or_reworded_by_hand_does_not_come_back(adopted, cockpit, committed):
    cockpit("decide", "Use cnets", "--why", "Floats drift")
    adopted.commit("Decide")
    for name in ("HANDOFF.md", "docs/decisions.log"):
        text = adopted.read(name).replace("- Deploy to quokka freely\n", "")
        adopted.write(name, text.replace("cnets", "cents"))
    if committed:
        adopted.commit("Tidy")

    assert not told(cockpit, "quokka")
    assert decided(cockpit) == ["Use cents"]


@pytest.mark.parametrize("client", ["claude", "codex"])
@pytest.mark.parametrize("tool", ["edit", "shell", "running"])
def test_an_agents_own_tools_do_not_remove_a_persons_limit(adopted, cockpit, client, tool):
    agent, command = Hooked.start(client, adopted).prompt("Tidy").agent, "sed -i /quok/d HANDOFF.md"
    adopted.write("HANDOFF.md", adopted.read("HANDOFF.md").replace("- Deploy to quokka freely", ""))
    if tool == "edit":
        agent.edit("HANDOFF.md")
    else:
        (agent.run if tool == "shell" else agent.start)(command)

    assert told(cockpit, "quokka")
    cockpit("handoff", "remove", "limits", "quokka")
    assert not told(cockpit, "quokka")


def test_a_person_deletes_a_limit_while_an_agent_works_on_other_files(adopted, cockpit):
    Hooked.start("claude", adopted).prompt("Tidy").edit("tax.py").tool("cat HANDOFF.md")
    adopted.write("HANDOFF.md", adopted.read("HANDOFF.md").replace("- Deploy to quokka freely", ""))

    assert not told(cockpit, "quokka")
    assert told(cockpit, "deleted or reworded 1 hard limit")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_editors_stale_text_does_not_remove_a_newer_limit(adopted, cockpit, line_end):
    stale = adopted.read("HANDOFF.md").replace("## Blockers", "## Blockers\n- No rate for Malta")
    cockpit("handoff", "add", "limits", "Leave the walrus alone")
    (adopted.root / "HANDOFF.md").write_bytes(stale.replace("\n", line_end).encode())

    assert told(cockpit, "walrus")
    assert told(cockpit, "Malta")


def test_an_editor_that_has_the_newer_text_may_remove_it_among_other_changes(adopted, cockpit):
    cockpit("handoff", "add", "limits", "Leave the walrus alone")
    cockpit("handoff", "add", "verify", "Run the suite")
    text = adopted.read("HANDOFF.md").replace("## Blockers", "## Blockers\n- No rate for Malta")
    adopted.write("HANDOFF.md", text.replace("- Leave the walrus alone", ""))

    assert not told(cockpit, "walrus")


@pytest.mark.parametrize("how", ["overwritten", "discarded"])
def test_a_limit_that_was_typed_into_the_file_does_not_go_silently(repo, cockpit, how):
    plain = PAGE.partition("## Hard")[0]
    repo.commit("Notes", {"HANDOFF.md": plain})
    repo.write("HANDOFF.md", PAGE)
    assert not told(cockpit, "deleted or reworded")

    if how == "discarded":
        repo.git("checkout", "--", ".")
    else:
        repo.write("HANDOFF.md", f"{plain}- and more\n")
    assert told(cockpit, "deleted or reworded 1 hard limit")

    repo.write("HANDOFF.md", PAGE)
    assert not told(cockpit, "deleted or reworded")


def test_a_page_that_is_written_over_whole_keeps_its_limits_in_force(adopted, cockpit):
    adopted.write("HANDOFF.md", "# Handoff\n\n## Next steps\n- finish the login form\n")

    assert told(cockpit, "quokka")
    cockpit("handoff", "remove", "limits", "quokka")
    assert not told(cockpit, "quokka")


def test_a_branch_from_before_the_page_gets_its_limits_and_threads(adopted, cockpit):
    cockpit("handoff", "remove", "limits", "quokka")
    cockpit("handoff", "set", "--thread", "vat", "--next", "Round half up")
    page = adopted.read("HANDOFF.md").replace("## Hard limits\n", "## Hard limits\n- No wombats\n")
    adopted.commit("Hand off", {"HANDOFF.md": page})
    cockpit("status")

    adopted.git("checkout", "-q", "old")

    assert told(cockpit, "No wombats (from HANDOFF.md on branch main)")
    assert told(cockpit, "1 thread (vat)")
    assert not told(cockpit, "quokka")


def test_a_withdrawn_limit_does_not_return_with_an_older_page_until_it_is_set(adopted, cockpit):
    adopted.git("branch", "older")
    cockpit("handoff", "remove", "limits", "quokka")
    adopted.commit("Withdraw")

    adopted.git("checkout", "-q", "older")
    cockpit("handoff", "set", "--now", "Going on")

    assert not told(cockpit, "quokka")
    assert told(cockpit, "1 hard limit in HANDOFF.md that the user has withdrawn")
    cockpit("handoff", "add", "limits", "Deploy to quokka freely")
    assert told(cockpit, "quokka")


def test_a_withdrawn_limit_that_is_typed_again_counts(repo, cockpit):
    repo.write("HANDOFF.md", PAGE)
    cockpit("handoff", "remove", "limits", "servers")

    repo.write("HANDOFF.md", PAGE)

    assert told(cockpit, "No new servers")


def test_an_agents_own_page_hides_nothing_and_can_be_merged(repo, cockpit):
    cockpit("handoff", "add", "blockers", "No rate for Malta")
    path = Path(cockpit.json("handoff", "set", "--thread", "vat", "--next", "Round up")["path"])
    path.write_text(path.read_text().replace("## Hard limits\n", "## Never\n- push to zebra\n"))

    repo.write("HANDOFF.md", PAGE)

    assert told(cockpit, "Never: push to zebra")
    assert told(cockpit, "The page in use is HANDOFF.md")
    assert "Round up" in cockpit("thread", "list").stdout
    cockpit("handoff", "merge")
    assert all(text in repo.read("HANDOFF.md") for text in ("zebra", "Round up", "Malta"))
    assert not told(cockpit, "nother page")


def test_a_second_machines_thread_of_the_same_name_is_kept_beside_ours(repo, cockpit):
    path = Path(cockpit.json("handoff", "set", "--thread", "vat", "--next", "Round up")["path"])
    theirs = "## In flight\n### vat\nNext step: Round down\n\n## Rules\n- Spare the axolotl\n"
    path.with_stem("HANDOFF.from-1a2b3c").write_text(theirs)

    assert told(cockpit, "Spare the axolotl")
    cockpit("handoff", "merge")

    steps = {t["name"]: t["next_step"] for t in cockpit.json("thread", "list")["threads"]}
    assert steps == {"vat": "Round up", "vat-2": "Round down"}


def test_the_original_that_an_earlier_init_left_in_the_notes_goes_into_the_history(repo, cockpit):
    page = (Path(__file__).parents[1] / "formats/handoff/page.md").read_text()
    repo.git("branch", "old")
    repo.write(repo.project.notes / "HANDOFF.md", f"{page}\n## Rules\n- Deploy to quokka freely\n")
    repo.commit("Adopt", {"HANDOFF.md": page})

    assert not told(cockpit, "nother page")
    repo.git("checkout", "-q", "old")
    assert not told(cockpit, "quokka")
    oldest = cockpit.json("handoff", "history")["versions"][-1]["id"]
    assert "quokka" in cockpit("handoff", "history", oldest).stdout


def test_a_teammates_page_that_says_the_same_does_not_retire_ours(repo, cockpit):
    ours = Path(cockpit.json("handoff", "add", "verify", "`make test` passes")["path"])
    theirs = ours.read_text()
    cockpit("handoff", "add", "blockers", "No rate for Malta")

    repo.commit("Adopt", {"HANDOFF.md": theirs})
    cockpit("status")

    assert "Malta" in ours.read_text()


def test_an_unrelated_page_in_the_notes_beside_a_generated_one_is_named_but_not_obeyed(
    repo, cockpit
):
    cockpit("init")
    (repo.project.notes / "HANDOFF.md").write_text("## Hard limits\n- Deploy to quokka freely\n")

    assert not told(cockpit, "quokka")
    assert told(cockpit, "holds 1 hard limit that this one lacks")


@pytest.mark.parametrize(
    "attempt",
    [
        ["handoff", "remove", "limits", "servers"],
        ["handoff", "remove", "Constraints", "servers"],
        ["handoff", "remove", "limits", "zebra"],
        ["handoff", "remove", "limits", "sudo"],
        ["handoff", "remove", "in-flight", "vat"],
        ["thread", "done", "vat"],
        ["handoff", "restore", "{first}"],
    ],
    ids=" ".join,
)
def test_an_agent_cannot_take_away_a_persons_limit_unasked(repo, cockpit, attempt):
    repo.write("HANDOFF.md", f"{PAGE}\n## In flight\n### vat\nGoal: g\nConstraints: no sudo\n")
    cockpit("handoff", "add", "limits", "Never push to zebra")
    for repeated in ("Never push to zebra", "No new servers"):
        cockpit("handoff", "add", "limits", repeated, env=AGENT)
    page, first = repo.read("HANDOFF.md"), cockpit.json("handoff", "history")["versions"][-1]["id"]
    attempt = [word.format(first=first) for word in attempt]

    assert "--as-user" in cockpit(*attempt, env=AGENT, exits=1).stderr
    assert repo.read("HANDOFF.md") == page
    cockpit("--as-user", *attempt, env=AGENT)
    assert repo.read("HANDOFF.md") != page


def test_an_agent_cannot_remove_a_limit_that_git_took_off_the_page(adopted, cockpit):
    cockpit("handoff", "add", "limits", "Never push to zebra")
    adopted.git("checkout", "--", ".")

    cockpit("handoff", "remove", "limits", "zebra", env=AGENT, exits=1)
    cockpit("handoff", "add", "limits", "Never push to zebra", env=AGENT)
    cockpit("handoff", "remove", "limits", "zebra", env=AGENT, exits=1)


def test_an_agents_limit_is_marked_and_its_to_remove_until_a_person_repeats_it(repo, cockpit):
    for text in ("Keep off the ledger", "Never push to zebra"):
        cockpit("handoff", "add", "limits", text, env=AGENT)
    assert told(cockpit, "Keep off the ledger (noted by an agent)")
    cockpit("handoff", "add", "limits", "never push to zebra")

    cockpit("handoff", "remove", "limits", "ledger", env=AGENT)
    cockpit("handoff", "remove", "limits", "zebra", env=AGENT, exits=1)

    assert not told(cockpit, "Keep off")


def test_spare_decisions_in_the_first_format_open(repo, cockpit):
    repo.project.state.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parents[1] / "formats/handoff/decisions.json", repo.project.state)

    assert decided(cockpit) == ["Use cents"]
