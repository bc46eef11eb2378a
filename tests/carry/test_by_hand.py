import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cockpit.carry.line import parse_line
from cockpit.carry.note import CarryNote
from cockpit.carry.parser import Scan
from cockpit.demo.agents.claude import ClaudeAgent

SAMPLES = Path(__file__).parents[1] / "formats/notes"


def write_note(carry, text):
    path = carry.path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def test_a_deleted_line_stays_open_is_named_and_comes_back_with_its_sub_bullets(carry):
    item_id = carry.add("Rotate the password", "--priority", "high")
    carry.edit_by_hand(f"^{item_id}\n", f"^{item_id}\n  - ask ops first\n")
    whole = carry.path.read_text()
    carry.edit_by_hand(whole[whole.index("- [ ]") : whole.index("\n## Backlog")], "")

    assert [(i["id"], i["vanished"]) for i in carry.json("list")["items"]] == [(item_id, True)]
    assert f"{item_id} (Rotate the password)" in carry("check", exits=1).stdout

    carry("restore")

    assert carry.path.read_text() == whole
    carry("check")


def test_a_deleted_note_comes_back(carry):
    carry.add("Open one")
    carry("promote", carry.add("Backlog one"))
    carry.path.unlink()

    carry("restore")

    assert carry.statuses == {"Open one": "open", "Backlog one": "backlog"}
    carry("check")


def test_a_vanished_item_can_be_closed_and_closed_lines_may_be_deleted(carry):
    item_id = carry.add("Fix tax")
    carry.delete_by_hand("Fix tax")
    carry("done", item_id)
    carry.delete_by_hand("Fix tax")

    carry("check")
    assert carry.statuses == {"Fix tax": "done"}


def test_ticking_a_box_is_done_and_unticking_reopens(carry):
    carry.add("Ticked")
    carry("done", carry.add("Unticked"))
    carry.edit_by_hand("[ ] Ticked", "[X] Ticked")
    carry.edit_by_hand("[x] Unticked", "[ ] Unticked")

    assert carry.statuses == {"Ticked": "done", "Unticked": "open"}
    carry.delete_by_hand("] Ticked")
    carry("check")


def test_new_lines_keep_their_id_when_the_next_write_adopts_them(carry):
    other = carry.add("Other")
    carry.edit_by_hand("## Open\n", "## Open\n- [ ] Typed\n- [ ] Typed\n* No box\n")
    typed = {item["id"] for item in carry.items} - {other}

    carry("done", other)
    carry.edit_by_hand("No box", "Reworded")

    assert len(typed) == 3
    assert {item["id"] for item in carry.json("list")["items"]} == typed
    carry.delete_by_hand("Typed")
    assert len(carry.json("check", exits=1)["problems"]) == 2


def test_a_typed_line_is_older_than_the_item_that_adopts_it_and_of_no_session(repo, carry):
    write_note(carry, "## Open\n- [ ] Typed\n")

    CarryNote(repo.project).add("Added", session="s1")

    assert [(i["text"], i["session"]) for i in carry.items] == [("Typed", None), ("Added", "s1")]


def test_an_add_notices_what_was_done_by_hand_since_the_last_write(repo):
    note = CarryNote(repo.project)
    ticked, _ = note.add_all(["Ticked", "Kept"])
    note.path.write_text(note.path.read_text().replace("[ ] Ticked", "[x] Ticked"))

    added = [note.add("Next"), *note.add_all(["Then", "Last"], "high", session="s1")]

    assert note.read().open[1:] == added
    note.path.unlink()
    assert note.get(ticked.id).status == "done"


LINES = [
    *("- [ ] A [created:: 2026-01-02] ^c-aaaaaaaa", "- [x] B ^c-bbbbbbbb", "- C ^c-cccccccc"),
    *("- [ ]  D  [created:: 2026-01-02] ^c-dddddddd", "- [ ] typed", "  - detail", "  - E ^c-eeee"),
    *("## Open", "## Closed", "## Mine", "```", "---", "", "prose ^c-ffffffff"),
]


@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_spaces_at_the_ends_of_lines_change_nothing(lines):
    """They also keep a line off the quick paths, so this holds those to the general ones."""

    def reading(ending):
        scan = Scan("".join(f"{line}{ending}\n" for line in lines))
        return scan.ends, [(e.id, e.section, e.span, parse_line(e.head)) for e in scan.found]

    assert reading("") == reading(" ")


def test_a_command_changes_no_byte_but_its_own_line(carry):
    own = (
        "\ufeff---\r\ntags:\r\n  - work\r\n---\r\n# Mine\r\n\r\n## OPEN (2)\r\nSome prose.  \r\n"
        "* [ ] Second  [owner:: me] ^c-bbbbbbbb\r\n\t- [ ] a sub-task\r\n\r\n\tmore on it\r\n"
        "{first}```\r\n- [ ] only an example\r\n```\r\n\r\n## Closed\r\n{closed}"
        "\r\n## Shopping\r\n- [ ] milk\r\n# Holiday\r\n- [ ] pack\r\n"
    )
    first = "- [ ] First ^c-aaaaaaaa\r\n  - detail\r\n"
    path = write_note(carry, own.format(first=first, closed=""))

    carry("done", "c-aaaaaaaa")

    before, after = own.replace("{first}", "").split("{closed}")
    text = path.read_bytes().decode()
    assert text.startswith(before + "- [x] First [completion:: ")
    assert text.endswith("^c-aaaaaaaa\r\n  - detail\r\n" + after)
    assert carry.statuses == {"Second  [owner:: me]": "open", "First": "done"}


def test_a_box_marked_dropped_with_no_reason_is_reported_and_stays_open(carry):
    item_id = carry.add("Try Redis")
    carry.edit_by_hand("[ ] Try", "[-] Try")

    assert "no reason" in carry("check", exits=1).stdout
    assert carry.item(item_id)["status"] == "open"
    carry.edit_by_hand("Try Redis", "Try Redis [reason:: see [[ADR 3]]]")
    assert carry.item(item_id)["reason"] == "see [[ADR 3]]"
    carry("check")


@pytest.mark.parametrize("damage", ["", " ^{id} and more words"])
def test_a_line_whose_id_was_deleted_or_typed_after_is_still_the_same_item(carry, damage):
    item_id = carry.add("Fix tax")
    carry.edit_by_hand(f" ^{item_id}", damage.format(id=item_id))
    carry.add("Other")

    assert [item["id"] for item in carry.items if "Fix tax" in item["text"]] == [item_id]
    assert carry.path.read_text().count(item_id) == 1
    carry("check")


def test_keeping_both_sides_of_a_merge_neither_doubles_nor_reopens_an_item(carry):
    item_id = carry.add("Fix tax")
    (open_line,) = (line for line in carry.path.read_text().split("\n") if item_id in line)
    carry("done", item_id)
    carry.edit_by_hand("## Open\n", f"## Open\n{open_line}\n")

    assert [(item["id"], item["status"]) for item in carry.items] == [(item_id, "done")]
    carry.add("Other")
    assert carry.path.read_text().count("Fix tax") == 1
    assert carry.item(item_id)["status"] == "done"


def test_a_copied_line_becomes_an_item_of_its_own(carry):
    item_id = carry.add("Original")
    carry.edit_by_hand(f"^{item_id}\n", f"^{item_id}\n- [ ] Copy ^{item_id}\n")

    carry("done", item_id)

    assert carry.statuses == {"Original": "done", "Copy": "open"}


@pytest.mark.parametrize(
    "note",
    [
        "## Open\n- [ ] Rotate [priority:: high] [scheduled:: 2099-01-13]",
        "##open\n\n\n+ [] Rotate [Priority::HIGH] [scheduled:: 13 Jan 2099]  \n",
        "My list\n\n1. [ ] Rotate [priority:: highest] [scheduled:: 2099/1/13]\n",
        "# 📌 Open items\n### Ops\n  -[ ] Rotate [priority:: high] [scheduled:: 13.01.2099]\n",
        "## Open\n```\n• Rotate [priority:: high] [scheduled:: 01/13/2099]\n* * *\n## Closed\n```",
    ],
)
def test_a_note_typed_another_way_gives_the_same_item(carry, note):
    write_note(carry, note)
    carry.add("Other")

    items = [(item["text"], item["priority"], item["after"]) for item in carry.items]
    assert sorted(items) == [("Other", "normal", None), ("Rotate", "high", "2099-01-13")]


def test_an_unclear_date_is_named_and_kept(carry):
    write_note(carry, "## Open\n- [ ] Rotate [scheduled:: 03/04/2027] ^c-aaaaaaaa\n")
    carry("edit", "c-aaaaaaaa", "Rotate it")

    assert "Line 2" in carry("check", exits=1).stdout
    assert "[scheduled:: 03/04/2027]" in carry.path.read_text()


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        (
            "## Open\n- [ ] a\n<<<<<<< HEAD\n- [ ] b\n=======\n>>>>>>> x\n",
            "line 3: a merge",
        ),
        ("<!-- carry-format: 2 -->\n", "newer cockpit"),
    ],
)
def test_a_note_that_cannot_be_trusted_is_named_and_left_alone(carry, note, cause):
    path = write_note(carry, note)

    for command in (["list"], ["check"], ["add", "x"], ["restore"]):
        assert cause in carry(*command, exits=1).stderr
    assert path.read_text() == note


def test_the_ledger_is_folded_by_time_whatever_a_merge_did_to_its_lines(carry):
    carry("done", carry.add("Closed"))
    carry.add("Open")
    ledger = carry.path.with_name("carry-ledger.jsonl")
    lines = ledger.read_text().splitlines()
    ledger.write_text("\n".join(["<<<<<<< HEAD", *reversed(lines), *lines[:1], '{"torn']))
    carry.path.unlink()

    assert carry.statuses == {"Closed": "done", "Open": "open"}


def test_a_record_from_a_clock_that_ran_ahead_does_not_outvote_later_ones(carry):
    item_id = carry.add("Fix tax")
    ledger = carry.path.with_name("carry-ledger.jsonl")
    ledger.write_text(ledger.read_text().replace('"at":"20', '"at":"21'))
    carry("done", item_id)
    carry.delete_by_hand("Fix tax")

    carry("check")


def test_the_first_stored_format_opens(repo, carry, cockpit):
    repo.git("remote", "add", "origin", "git@example.com:shop/api.git")
    shutil.copytree(SAMPLES, carry.path.parent.with_name("found-by-its-label"))
    ClaudeAgent(repo.root).prompt("Go").todos({"Handle refunds": "pending"}).finish().exit()

    assert carry.json("seed")["proposals"] == []
    assert carry.statuses == {
        "Rotate the [priority:: low] password\nthen tell ops": "open",
        "Split the tax tables by region": "backlog",
        "Fix the rounding in tax()": "done",
        "Try Redis for carts": "dropped",
        "Renew the certificate": "open",
    }
    assert [each["id"] for each in carry.json("check", exits=1)["problems"]] == ["c-w4n8t2bd"]
    assert [each["active"] for each in cockpit.json("decisions")["decisions"]] == [False, True]
