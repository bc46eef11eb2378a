"""Whatever a note or a log holds, reading it gives a result or a message."""

from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.carry.document import CarryText
from cockpit.carry.entry import ItemEntry
from cockpit.decisions.adr_draft import AdrDraft
from cockpit.decisions.lines import Decision, appended, parse_log
from cockpit.prose.dates import parse_when

PIECES = [
    *("\n", "\n", "\n  ", "\n- ", "\n- [ ] ", "\n## ", "Open", "Closed", "Backlog", "```", "---"),
    *("[x]", "[-]", "[", "]", "[reason:: ", "[scheduled:: ", " ^c-aaaa", " ^c-bbbb", "word", " "),
    *("|", "\\", ";", ",", '"', "\t", "\r", " - ", "2026-12-20", "31/02/0000", "1 ſep 2026", "#"),
    *("supersedes: ", "why:", "1. ", "\0", "\xa0", "\u2028"),
    *("\ndate|why|what\n", "\nwhat,why,date\n", "\n| Why | Decision |\n"),
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(SOUP)
def test_adding_to_any_note_keeps_each_item_and_its_status(text):
    before = CarryText(text, "note")

    after = CarryText(
        before.with_entries([ItemEntry("c-added", "- [ ] New ^c-added", "Open")]), "note"
    )

    expected = {key: entry.status for key, entry in before.entries.items()} | {"c-added": "open"}
    assert {key: entry.status for key, entry in after.entries.items()} == expected


@given(SOUP)
def test_a_line_added_to_any_log_is_read_back(text):
    decision = Decision(0, date(2026, 12, 25), "New, then", "So", Path())

    last = parse_log(appended(text, decision), Path())[-1]

    assert replace(last, line=0) == decision


@given(SOUP)
def test_any_record_can_be_the_model_of_the_next(model):
    decision = Decision(1, date(2026, 12, 25), "New", "Its reason", Path())

    assert "Its reason" in AdrDraft(2, decision).like(model, 1)


@given(st.lists(st.sampled_from([*"0123456789/.- dwmy", "999", "dec", "fri", "T"])).map("".join))
def test_any_typed_date_is_a_date_or_is_refused(typed):
    try:
        day = parse_when(typed, date(2026, 12, 25))
    except Refused as error:
        assert repr(typed) in str(error)  # noqa: PT017
    else:
        assert parse_when(str(day), date.min) == day


@pytest.mark.parametrize("read", [CarryText, parse_log])
def test_a_file_past_the_limit_is_refused(read):
    with pytest.raises(Refused, match="limit"):
        read("- a\n" * 200_001, Path())
