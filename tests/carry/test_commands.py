import time
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cockpit.base.errors import Refused
from cockpit.carry.document import BLANK_NOTE, CarryText
from cockpit.carry.entry import ItemEntry
from cockpit.carry.line import ItemLine, escape, unescape
from cockpit.prose.dates import parse_when
from tests.support.carry import Carry

FRIDAY = date(2026, 12, 25)


def test_an_item_leaves_as_done_dropped_or_promoted(carry):
    first, second, third, _ = map(carry.add, ["Fix tax", "Try Redis", "Split tables", "Stay"])

    carry("done", first)
    dropped = carry.json("drop", second[:7], "--reason", "Postgres [15] is fast enough")
    carry("promote", third.removeprefix("c-"))

    assert (dropped["status"], dropped["reason"]) == ("dropped", "Postgres [15] is fast enough")
    assert [item["text"] for item in carry.json("list")["items"]] == ["Stay"]
    assert list(carry.statuses.values()) == ["done", "dropped", "backlog", "open"]
    assert carry.path.read_text().split("## Backlog\n")[1].startswith("- [ ] Split tables")
    carry("check")


def test_the_line_is_one_that_obsidian_reads_as_a_task(carry):
    item_id = carry.add("Rotate the password", "--priority", "high", "--after", "2099-01-10")

    assert (
        f"## Open\n- [ ] Rotate the password [priority:: high] [created:: {date.today()}]"
        f" [scheduled:: 2099-01-10] ^{item_id}\n"
    ) in carry.path.read_text()


def test_an_item_can_be_edited_deferred_and_reopened(carry):
    item_id = carry.add("Draft", "--priority", "low")
    carry("edit", item_id, "Final", "--priority", "high")
    carry("defer", item_id, "2w")
    carry("drop", item_id, "--reason", "Not now")

    item = carry.json("reopen", item_id)

    assert item["after"] == str(date.today() + timedelta(14))
    assert [item[key] for key in ("text", "priority", "status", "reason")] == [
        *("Final", "high", "open", None)
    ]
    assert carry.json("defer", item_id, "none")["after"] is None


def test_closing_twice_is_harmless_and_nothing_closed_reopens_by_accident(carry):
    item_id = carry.add("Fix tax")
    carry("done", item_id)
    before = carry.path.read_text()

    carry("done", item_id)

    assert "carry reopen" in carry("promote", item_id, exits=1).stderr
    assert carry.path.read_text() == before


def test_an_item_remembers_the_session_that_added_it(carry):
    item_id = carry.json("add", "Fix tax", env={"CLAUDE_CODE_SESSION_ID": "abc-123"})["id"]
    carry("edit", item_id, "Fix VAT", env={"CLAUDE_CODE_SESSION_ID": "other"})

    assert carry.item(item_id)["session"] == "abc-123"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "   "], "needs some text"),
        (["add", "x" * 100_001], "100,000 characters"),
        (["add", "x", "--after", "03/04/2027"], "two dates"),
        (["add", "x", "--after", "2027-02-30"], "not a date"),
        (["drop", "c-1", "--reason", " "], "only with a reason"),
        (["done", "c-nothing"], "No item"),
        (["done", ""], "No item"),
    ],
)
def test_a_refused_command_writes_nothing(carry, arguments, cause):
    assert cause in carry(*arguments, exits=1).stderr
    assert not carry.path.parent.exists()


@pytest.mark.parametrize(("zone", "hours"), [("WEST+8", -8), ("EAST-13", 13)])
def test_an_item_is_due_by_the_local_date_and_open_either_way(carry, zone, hours):
    today = (datetime.now(UTC) + timedelta(hours=hours)).date()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        for days in (-1, 0, 1):
            carry.add("renew cert", "--after", str(today + timedelta(days)))
        items = carry.json("list")["items"]
    time.tzset()

    assert [item["due"] for item in items] == [True, True, False]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("2w", "2027-01-08"),
        ("3 days", "2026-12-28"),
        ("2m", "2027-02-25"),
        ("Friday", "2027-01-01"),
        ("mon", "2026-12-28"),
        ("tomorrow", "2026-12-26"),
        ("10 Jan 2027", "2027-01-10"),
        ("March 3rd, 2027", "2027-03-03"),
        ("13/01/2027", "2027-01-13"),
        ("3.4.2027", "2027-04-03"),
    ],
)
def test_dates_are_understood_as_typed(typed, expected):
    assert str(parse_when(typed, FRIDAY)) == expected


def test_a_month_after_the_31st_is_the_last_day_and_nonsense_is_refused():
    assert parse_when("1m", date(2027, 1, 31)) == date(2027, 2, 28)
    with pytest.raises(Refused, match="not a date"):
        parse_when("soonish", FRIDAY)


TRICKY = st.lists(
    st.sampled_from(
        [
            *"[]\n\r\t ^&#;\\|`\u2028\x1b",
            "::",
            "^c-",
            "c-12345678",
            "[priority:: ",
            "high",
            "- [x] ",
        ]
    )
    | st.characters(exclude_categories=["Cs"]),
    min_size=1,
    max_size=25,
).map("".join)


@given(TRICKY, TRICKY)
@example("a\n- [x] forged ^c-12345678\n## Closed\n<<<<<<< HEAD", "b] [priority:: high")
@example("(see &#10;) <!-- carry-format: 9 --> [REASON :: x] C:\\new", "[[link]]")
def test_any_text_and_reason_come_back_as_typed_and_forge_nothing(text, reason):
    line = ItemLine(escape(text), box="-").with_fields(reason=reason)
    note = CarryText(BLANK_NOTE, "").with_entries(
        [ItemEntry("c-real", line.render("c-real"), "Closed")]
    )

    (entry,) = CarryText(note.encode().decode(), "").entries.values()

    assert (entry.id, entry.status, unescape(entry.line.text)) == ("c-real", "dropped", text)
    assert {key: unescape(value) for key, value in entry.line.fields.items()} == {"reason": reason}


def test_awkward_text_survives_the_commands_and_plain_text_stays_greppable(carry):
    awkward = "one\n- [x] two [priority:: high] ^c-12345678 \x1b[31m[/b]"
    plain = "Use std::vec in list[str] & C:\\new"
    carry("done", carry.add(awkward))
    carry.add(plain)

    assert carry.statuses == {awkward: "done", plain: "open"}
    assert {item["priority"] for item in carry.items} == {"normal"}
    assert plain in carry.path.read_text()
    assert "\x1b" not in carry("list", "--all").stdout


def test_a_write_on_the_present_revision_replaces_the_note(carry):
    carry.add("Fix tax")
    draft = carry.path.read_text().replace("- [ ] Fix tax", "- [ ] New\n- [x] Fix tax")

    written = carry.json("write", "-", "--base", carry.revision, stdin=draft)

    assert carry.statuses == {"Fix tax": "done", "New": "open"}
    assert written["revision"] == carry.revision


def test_a_stale_write_is_refused_and_shows_only_what_changed_since(carry):
    carry.add("Fix tax")
    base, draft = carry.revision, carry.path.read_text() + "My own change\n"
    carry.add("Added meanwhile")

    message = carry("write", "-", "--base", base, stdin=draft, exits=1).stderr

    assert "+ - [ ] Added meanwhile" in message
    assert "My own change" not in message
    assert f"--base {carry.revision}" in message
    assert "Added meanwhile" in carry("write", "-", "--base", "..", stdin=draft, exits=1).stderr


def test_a_write_that_would_lose_an_item_is_refused(carry):
    carry.add("Fix tax")
    carry("promote", carry.add("Split tables"))
    before = carry.path.read_text()

    for draft in (carry.without("Fix tax"), before.replace("[ ] Fix", "[-] Fix"), ""):
        assert (
            "Fix tax" in carry("write", "-", "--base", carry.revision, stdin=draft, exits=1).stderr
        )
    carry("write", "-", "--base", carry.revision, stdin=carry.without("Split"), exits=1)

    assert carry.path.read_text() == before


def test_a_folder_with_no_repository_has_a_note_that_its_subfolders_share(cockpit, tmp_path):
    (tmp_path / "plain/sub").mkdir(parents=True)
    Carry(cockpit, tmp_path / "plain").add("Fix tax")

    assert Carry(cockpit, tmp_path / "plain/sub").statuses == {"Fix tax": "open"}
