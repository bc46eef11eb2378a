from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cockpit.base.errors import Refused
from cockpit.memory.observations import Observations, read_observation
from cockpit.memory.record import OBSERVED_KINDS, Record

NAMES = st.sampled_from(["format", "id", "kind", "at", "work", "files", "session", "? [a]", "<<"])
VALUES = st.sampled_from(
    ["1", "-1", "1e999", "[a, [b]]", "{a: {}}", "*a", "&a [*a]", "!x y", "0001-01-01", "'", "\0"]
)
TEXTS = st.lists(st.sampled_from(["---", "\n", "id: 1", "注", " ", "#", "'", "0"]), max_size=8)
reusing_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def note(repo):
    repo.project.prepare_notes()
    return repo.project.notes / "note.md"


@reusing_a_folder
@given(TEXTS.map("".join))
def test_what_is_saved_is_read_back(repo, note, text):
    files = {f"a{text}z": "0123"}
    record = Record("o-7k2m9x4q", "bugfix", f"{text} okapi".strip(), 1.7e9, files=files)

    Observations(repo.project).save(record, note)

    assert read_observation(note) == record


@reusing_a_folder
@given(st.dictionaries(NAMES, VALUES, max_size=3))
def test_any_front_matter_is_read_or_refused(note, fields):
    front = "".join(f"{name}: {value}\n" for name, value in fields.items())
    note.write_text(f"---\n{front}---\nOkapi\n")

    with suppress(Refused):
        record = read_observation(note)
        assert (record.text, record.kind in OBSERVED_KINDS) == ("Okapi", True)
        assert record.line.startswith(f"- {record.id} ")
