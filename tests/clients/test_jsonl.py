from hypothesis import given
from hypothesis import strategies as st

from cockpit.clients.shared import jsonl


def test_a_record_after_a_stump_is_found_and_none_inside_it():
    inner = '{"type":"assistant","message":{}},' * 40
    line = '{"parentUuid":"1","data":[' + inner + '{"text":"cut of{"type": "user"}'

    assert jsonl.decode(line.encode()) == ([{"type": "user"}], "a record is not valid JSON")


@given(lines=st.lists(st.integers(0, 40_000), max_size=6))
def test_reading_backwards_gives_the_same_lines(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "lines"
    expected = [bytes([65 + index]) * length for index, length in enumerate(lines)] or [b""]
    path.write_bytes(b"\n".join(expected))

    with path.open("rb") as file:
        assert list(jsonl.lines_backwards(file)) == expected[::-1]
