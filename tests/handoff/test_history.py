"""No version of the page is lost, whoever writes it and whenever."""

import shutil
import threading
import time
from pathlib import Path

import pytest
import time_machine

from cockpit.handoff.page import edits, history
from cockpit.handoff.page.store import change_page
from tests.support.hooks import Hooked

PAGE = "# Notes\n\n## Next steps\n- round per line\n\n## Blockers\n- no rate for Malta\n"
AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
FORMATS = Path(__file__).parents[1] / "formats/handoff"


def versions(cockpit, **options):
    return cockpit.json("handoff", "history", **options)["versions"]


def texts(cockpit):
    return [cockpit.json("handoff", "history", each["id"])["text"] for each in versions(cockpit)]


def test_each_version_is_listed_newest_first_with_who_made_it(repo, cockpit):
    repo.write("HANDOFF.md", PAGE)
    cockpit("handoff", "add", "blockers", "no key")
    cockpit("handoff", "add", "blockers", "no host", env=AGENT)

    listed = versions(cockpit)

    assert [each["by"] for each in listed] == ["agent", "person", "edit"]
    assert [each["current"] for each in listed] == [True, False, False]
    assert listed[0]["change"] == "+1 -0 - no host"


def test_a_page_that_was_only_read_can_be_restored_and_the_restore_undone(repo, cockpit):
    path = repo.write("HANDOFF.md", PAGE.replace("\n", "\r\n"))
    cockpit("digest")
    path.write_bytes(b"# Written over\r\n")

    cockpit("handoff", "restore", versions(cockpit)[1]["id"][:7])
    assert path.read_bytes() == PAGE.replace("\n", "\r\n").encode()

    cockpit("handoff", "restore", versions(cockpit)[1]["id"])
    assert path.read_bytes() == b"# Written over\r\n"


def test_a_restore_keeps_the_private_text_that_the_history_lacks(repo, cockpit):
    path = repo.write("HANDOFF.md", text := f"{PAGE}\nAsk <private>Dana\nof Elm Row</private>.\n")
    cockpit("handoff", "add", "hints", "Start in tax.py")
    assert "Dana" not in "".join(texts(cockpit))

    cockpit("handoff", "restore", versions(cockpit)[1]["id"])

    assert path.read_text() == text


def test_an_unknown_version_is_refused(repo, cockpit):
    repo.write("HANDOFF.md", PAGE)
    cockpit("status")

    for wanted in ("v-uuuuuuuu", "", "../HANDOFF"):
        assert "handoff history" in cockpit("handoff", "restore", wanted, exits=1).stderr


def test_refreshed_blocks_make_no_version_but_one_edited_by_hand_does(repo, cockpit):
    path = Path(cockpit.json("handoff", "write")["path"])
    repo.commit("Round the tax")
    cockpit("handoff", "write")
    assert len(versions(cockpit)) == 1

    path.write_text(path.read_text().replace("- Last commits:", "- Mind the gap\n- Last commits:"))
    cockpit("handoff", "write", "--force")
    assert "Mind the gap" in texts(cockpit)[1]


def test_the_page_of_a_removed_worktree_can_be_restored_in_another(repo, cockpit):
    repo.commit("Hand off", {"HANDOFF.md": PAGE})
    tree = repo.worktree("vat")
    cockpit("handoff", "set", "--thread", "vat", "--next", "Test the heron rate", cwd=tree.root)
    wanted = versions(cockpit, cwd=tree.root)[0]["id"]
    repo.git("worktree", "remove", "--force", tree.root)

    cockpit("handoff", "restore", wanted)

    assert "heron" in repo.read("HANDOFF.md")


def test_no_secret_reaches_the_notes_by_the_page_or_a_thread(repo, cockpit):
    secret = "sk_live_abcdef123456"
    repo.git("checkout", "-qb", f"try-out/{secret}")
    cockpit("handoff", "add", f"Keys {secret}", f"use {secret}")
    cockpit("handoff", "add", "limits", f"never print {secret}")
    cockpit("handoff", "set", "--goal", f"Rotate {secret}")
    cockpit("handoff", "set", "--thread", f"key {secret}", "--now", secret, "--next", "go")
    repo.write("HANDOFF.md", f"{PAGE}STRIPE_KEY={secret}\n")
    cockpit("digest")

    stored = [path for path in repo.project.notes.rglob("*") if path.is_file()]
    assert any("Malta" in path.read_text() for path in stored)
    assert [path for path in stored if "abcdef123456" in f"{path} {path.read_text()}"] == []


def test_a_project_that_is_switched_off_gets_no_history_and_no_write(repo, cockpit):
    repo.write("HANDOFF.md", PAGE)
    repo.write(".cockpit.toml", "enabled = false\n")

    cockpit("handoff", "show")
    cockpit("handoff", "set", "--goal", "Ship", exits=1)
    cockpit("thread", "use", "vat", "--new", exits=1)

    assert repo.read("HANDOFF.md") == PAGE
    assert not repo.project.notes.exists()


def test_pruning_keeps_the_newest_the_last_of_each_day_and_closed_threads(
    repo, cockpit, monkeypatch
):
    monkeypatch.setattr(history, "NEWEST_KEPT", 2)

    def write(days_ago, *steps):
        with time_machine.travel((time.time() // 86_400 - days_ago) * 86_400):
            for step in steps:
                cockpit(*step.split())

    write(400, "handoff set --thread a --goal closed", "thread done a", "handoff set --now ancient")
    write(3, "handoff set --now morning", "handoff set --now evening")
    write(1, *(f"handoff set --now step{number}" for number in range(4)))

    words = ["closed", "ancient", "morning", "evening", "step0", "step1", "step2", "step3"]
    kept = [word for text in texts(cockpit) for word in words if word in text]
    assert kept == ["step3", "step2", "evening", "closed"]


def test_the_first_format_opens(repo, cockpit):
    for sample in FORMATS.glob("*_v-*.md"):
        (repo.project.notes / "history").mkdir(parents=True)
        shutil.copy(sample, repo.project.notes / "history")
    shutil.copy(FORMATS / "limits.jsonl", repo.project.notes)

    assert "- Never push on Fridays\n" in (digest := cockpit("digest").stdout)
    assert "staging" not in digest
    cockpit("handoff", "restore", "v-7k2m9x4q")
    assert "Round per line" in cockpit("handoff", "show").stdout


def test_a_write_that_meets_a_half_saved_page_loses_neither_text(repo, cockpit):
    path = repo.write("HANDOFF.md", PAGE)
    cockpit("status")

    with path.open("w") as editor:
        editor.write(PAGE[:20])
        editor.flush()
        refusal = cockpit("handoff", "add", "blockers", "no key", exits=1).stderr
        editor.write(f"{PAGE[20:]}- just typed\n")

    assert path.read_text() == f"{PAGE}- just typed\n"
    [unsaved] = [each["id"] for each in versions(cockpit) if each["remark"] == "unsaved"]
    assert unsaved in refusal
    assert cockpit("handoff", "history", unsaved).stdout == f"{PAGE}- no key\n"


def test_a_write_waits_for_a_save_that_is_under_way(repo, cockpit, monkeypatch):
    path = repo.write("HANDOFF.md", PAGE)
    editor, done = path.open("w"), threading.Event()

    def finish_saving(_):
        if not done.is_set():
            done.set()
            with editor:
                editor.write(f"{PAGE}- just typed\n")

    monkeypatch.setattr(time, "sleep", finish_saving)
    cockpit("handoff", "add", "blockers", "no key")

    assert path.read_text() == f"{PAGE}- just typed\n- no key\n"


@pytest.mark.parametrize("by_rename", [False, True])
def test_a_page_that_changes_after_it_was_read_gets_both_texts(repo, by_rename):
    path, saves = repo.write("HANDOFF.md", PAGE), [f"{PAGE}- just typed\n"]

    def change(page):
        if saves:
            repo.write("draft" if by_rename else path, saves.pop()).rename(path)
        return edits.add_entry(page, "blockers", "no key")

    change_page(repo.project, change)

    assert path.read_text() == f"{PAGE}- just typed\n- no key\n"


def test_one_bad_byte_costs_only_itself(repo, cockpit):
    saved = PAGE.encode().replace(b"Malta", b"M\xe1laga")
    path = repo.write("HANDOFF.md", saved)

    digest = cockpit("digest").stdout
    cockpit("handoff", "add", "blockers", "no café")

    assert "round per line" in digest
    assert "M\ufffdlaga" in digest
    assert "not UTF-8, on line 7" in digest
    assert path.read_bytes() == saved + "- no café\n".encode()


@pytest.fixture(params=["- {}", "```\n{}\n```"], ids=["in prose", "in a fence"])
def conflicted(repo, request):
    def page(side):
        return {"HANDOFF.md": f"{PAGE}\n## Misc\n{request.param.format(side)}\n"}

    repo.commit("Hand off", page("base"))
    repo.git("checkout", "-qb", "theirs")
    repo.commit("Theirs", page("theirs"))
    repo.git("checkout", "-q", "main")
    repo.commit("Ours", page("ours"))
    repo.git("merge", "theirs", check=False)
    return repo.read("HANDOFF.md")


def test_a_conflict_is_named_fails_the_checks_and_is_never_edited(repo, cockpit, conflicted):
    line = conflicted.split("\n").index("<<<<<<< HEAD") + 1

    for reader in ("digest", "status", "handoff show", "handoff show --for agent"):
        assert f"merge conflict at line {line}" in cockpit(*reader.split()).stdout
    findings = cockpit.json("lint", exits=1)["findings"]
    assert [each["line"] for each in findings if each["kind"] == "conflict"] == [line]
    assert "conflict" in cockpit("coldstart", exits=1).stdout
    for writer in ("handoff set --next x", "handoff add limits x", "finish --yes --commit"):
        assert f"line {line}" in cockpit(*writer.split(), exits=1).stderr
    assert repo.read("HANDOFF.md") == conflicted
    assert repo.git("ls-files", "-u")


def test_a_conflict_does_not_cost_the_snapshot(repo, cockpit):
    session = Hooked.start("claude", repo).work("Add VAT")
    path = Path(cockpit.json("handoff", "write", "--with", "snapshot")["path"])
    path.write_text(text := path.read_text() + "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n")

    saved = cockpit.json("snapshot", "--session", session.id)["path"]

    assert "Add VAT" in Path(saved).read_text()
    assert path.read_text() == text


def test_markers_that_are_quoted_or_typed_are_no_conflict(repo, cockpit):
    markers = "<<<<<<< HEAD\nours\n=======\n>>>>>>> theirs"
    repo.write("HANDOFF.md", f"{PAGE}\n```\n{markers}\n```\n")

    cockpit("handoff", "set", "--now", markers, "--thread", "vat", "--state", markers)

    assert "conflict" not in cockpit("status").stdout


@pytest.mark.parametrize("name", ["HANDOFF.md", "docs/decisions.log"])
def test_finishing_commits_no_secret(repo, cockpit, name):
    cockpit("init")
    head = repo.commit("Adopt")
    repo.write(name, repo.read(name) + "STRIPE_KEY=sk_live_abcdef123456\n")

    refusal = cockpit("finish", "--yes", "--commit", exits=1).stderr

    assert f"not committed: {name}" in refusal
    assert repo.git("rev-parse", "--short", "HEAD") == head
    assert repo.git("diff", "--cached") == ""
