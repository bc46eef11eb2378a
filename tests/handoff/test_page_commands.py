import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cockpit.handoff.facts import Facts
from cockpit.handoff.page.store import read_page
from cockpit.handoff.page.topics import Topic

OWN = "# Our notes\n\nSome words.  \n\n## Constraints\n* never push\n\n---\n\n## Misc\ntext"


def test_the_page_starts_in_the_notes_and_the_repository_stays_clean(repo, cockpit):
    path = Path(cockpit.json("handoff", "write")["path"])

    assert path == repo.project.notes / "HANDOFF.md"
    assert "Add cart and tax" in path.read_text()
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["handoff.md", "Session_Handoff.md", "Docs/HANDOFF.md"])
def test_a_page_of_the_worktree_is_found_in_any_letter_case(repo, cockpit, name):
    path = repo.write(name, OWN)

    assert cockpit.json("handoff", "write")["path"] == str(path)
    assert path.read_text() == OWN


def test_an_edit_changes_no_other_byte_of_a_page_saved_on_windows(repo, cockpit):
    saved = b"\xef\xbb\xbf" + OWN.replace("\n", "\r\n").encode()
    path = repo.write("HANDOFF.md", saved)

    cockpit("handoff", "add", "limits", "no new servers")
    assert path.read_bytes() == saved.replace(b"push\r\n", b"push\r\n* no new servers\r\n")

    cockpit("handoff", "remove", "hard-limits", "NEW servers")
    assert path.read_bytes() == saved


def test_set_changes_only_the_parts_that_it_names(repo, cockpit):
    text = "## in flight\n### Vat\n* **Goal:** g\n* **Next:** old,\n  wrapped\n* Owner: us\n"
    path = repo.write("HANDOFF.md", text)

    cockpit("handoff", "set", "--thread", "vat", "--next", "new")

    assert path.read_text() == text.replace("old,\n  wrapped", "new")


@pytest.mark.parametrize("line", ["- **Next:** {}", "| Next step | {} |", "Next — {}"])
def test_a_person_sets_a_labelled_line_of_their_own_page_in_place(repo, cockpit, line):
    page = repo.write("HANDOFF.md", f"# Notes\n{line.format('round')}\n\nMore.\n")

    cockpit("handoff", "set", "--next", "ship")

    assert page.read_text() == f"# Notes\n{line.format('ship')}\n\nMore.\n"


def test_threads_that_are_set_at_once_are_all_in_the_page(repo, cockpit):
    def set_next(name):
        cockpit.process("handoff", "set", "--thread", name, "--next", f"step of {name}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(set_next, "abc"))

    steps = {work.name: work.says(Topic.NEXT) for work in read_page(repo.project).threads}
    assert steps == {name: f"step of {name}" for name in "abc"}


def test_a_finished_thread_can_be_removed(repo, cockpit):
    for name in "ab":
        cockpit("handoff", "set", "--thread", name, "--goal", "g")

    cockpit("handoff", "remove", "in-flight", "a")

    assert [work.name for work in read_page(repo.project).threads] == ["b"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("add", "limits", "  "), "empty"),
        (("add", "now", "x"), "handoff set"),
        (("remove", "limits", "no such"), "No entry"),
        (("remove", "limits", "never"), "2 entries"),
    ],
)
def test_an_unclear_request_is_refused_and_changes_nothing(repo, cockpit, arguments, cause):
    text = "## Hard limits\n- never push\n- never rebase\n"
    path = repo.write("HANDOFF.md", text)

    assert cause in cockpit("handoff", *arguments, exits=1).stderr
    assert path.read_text() == text


def test_a_secret_does_not_reach_the_page(repo, cockpit):
    cockpit("handoff", "set", "--state", "ran with STRIPE_KEY=sk_live_abcdef123456")

    assert "sk_live" not in read_page(repo.project).text


def test_write_refreshes_blocks_and_leaves_prose_and_its_age_alone(repo, cockpit):
    cockpit("handoff", "set", "--now", "Half done")
    before = read_page(repo.project)
    yesterday = time.time() - 86_400
    os.utime(before.path, (yesterday, yesterday))
    repo.commit("Round the tax")

    cockpit("handoff", "write")

    after = Facts(repo.project)
    assert "Round the tax" in after.page.text
    assert after.page.revision == before.revision
    assert after.written_at == pytest.approx(yesterday, abs=1)


def test_in_a_fresh_clone_a_page_is_as_old_as_its_commit(repo, tmp_path):
    repo.commit("Hand off", {"HANDOFF.md": OWN}, at="@1700000000 +0000")

    assert Facts(repo.clone(tmp_path / "clone").project).written_at == 1_700_000_000


def test_carry_goes_into_the_file_only_on_request_and_then_stays_fresh(repo, cockpit):
    cockpit("carry", "add", "Rotate <!-- /cockpit:carry --> it")
    cockpit("handoff", "write")
    assert "Rotate" not in read_page(repo.project).text

    cockpit("handoff", "write", "--with", "carry")
    cockpit("carry", "add", "Renew the certificate")
    cockpit("handoff", "write")

    text = read_page(repo.project).text
    assert "Renew the certificate" in text
    assert text.count("<!-- /cockpit:carry -->") == 1


def test_a_block_edited_by_hand_is_replaced_only_by_force(repo, cockpit):
    path = Path(cockpit.json("handoff", "write")["path"])
    path.write_text(path.read_text().replace("- Last commits:", "- Mind the gap\n- Last commits:"))

    assert "edited by hand" in cockpit("handoff", "write").stderr
    assert "Mind the gap" in path.read_text()

    cockpit("handoff", "write", "--force")
    assert "Mind the gap" not in path.read_text()


def test_a_block_that_lost_its_end_swallows_no_prose(repo, cockpit):
    text = "<!-- cockpit:repo sum=1 -->\nold\n## Mine\nprecious\n"
    path = repo.write("HANDOFF.md", text)

    assert "line 1" in cockpit("handoff", "write", exits=1).stderr
    assert path.read_text() == text


def test_a_page_that_links_out_of_the_repository_is_not_written(repo, cockpit, tmp_path):
    outside = tmp_path / "profile"
    outside.write_text("mine\n")
    (repo.root / "HANDOFF.md").symlink_to(outside)

    assert "outside" in cockpit("handoff", "set", "--now", "x", exits=1).stderr
    assert outside.read_text() == "mine\n"


def test_init_brings_the_notes_along_and_changes_nothing_the_second_time(repo, cockpit):
    repo.commit("Attributes", {".gitattributes": "*.png binary"})
    cockpit("handoff", "set", "--now", "Half done")
    cockpit("decide", "Carts stay in Postgres", "--why", "Redis adds a server")

    cockpit("init")

    assert "Half done" in repo.read("HANDOFF.md")
    assert "Carts stay in Postgres" in repo.read("docs/decisions.log")
    assert repo.git("check-attr", "merge", "docs/decisions.log").endswith("union")
    assert repo.read(".gitattributes").startswith("*.png binary\n")
    assert len(cockpit.json("decisions")["decisions"]) == 1
    repo.commit("Adopt")
    assert cockpit.json("init")["written"] == []
    assert repo.git("status", "--porcelain") == ""
