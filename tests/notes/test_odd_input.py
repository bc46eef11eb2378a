"""Whatever a note or a log holds, reading it gives a result or a message."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cockpit.base.errors import Refused
from cockpit.notes.carry.document import Document
from cockpit.notes.carry.entry import Entry
from cockpit.notes.decisions.lines import parse_log

PIECES = [
    *("\n", "\n", "\n  ", "\n- ", "\n- [ ] ", "\n## ", "Open", "Closed", "Backlog", "```", "---"),
    *("[x]", "[-]", "[", "]", "[reason:: ", "[scheduled:: ", " ^c-aaaa", " ^c-bbbb", "word", " "),
    *("|", "\\", ";", ",", '"', "\t", "\r", " - ", "2026-12-20", "31/02/0000", "1 ſep 2026", "#"),
    *("supersedes: ", "why:", "1. ", "\0", "\xa0", "\u2028"),
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(SOUP)
def test_adding_to_any_note_keeps_each_item_and_its_status(text):
    before = Document(text, "note")

    after = Document(before.with_entries([Entry("c-added", "- [ ] New ^c-added", "Open")]), "note")

    expected = {key: entry.status for key, entry in before.entries.items()} | {"c-added": "open"}
    assert {key: entry.status for key, entry in after.entries.items()} == expected


@given(SOUP)
def test_a_line_added_to_any_log_is_read_back(text):
    last = parse_log(f"{text}\n2026-12-25 | New | So", Path())[-1]

    assert (str(last.date), last.text, last.why) == ("2026-12-25", "New", "So")


@pytest.mark.parametrize("read", [Document, parse_log])
def test_a_file_past_the_limit_is_refused(read):
    with pytest.raises(Refused, match="limit"):
        read("- a\n" * 200_001, Path())
