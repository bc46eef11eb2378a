"""Editing JSON as text."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cockpit.base.errors import Refused
from cockpit.clients.shared.json_edit import JsonText

words = st.text('a/*"\\,]} é', max_size=6)
values = st.recursive(
    st.none() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
COMMENTED = [
    '{\n  // mine\n  "a": [1], // one\n  "b": "http://x" /* two, */\n}\n',
    '{\n\t"a": [\n\t\t1, // first\n\t],\n}',
    '{\n  "a": [1] // last\n}\n',
    "\ufeff{\r\n  // nothing yet\r\n}\r\n",
]


@given(st.dictionaries(words, values, min_size=1), values, st.sampled_from([None, 0, 2, "\t"]))
def test_an_addition_changes_nothing_else_and_its_removal_restores_the_text(data, value, indent):
    text = json.dumps(data, indent=indent)
    document = JsonText(text, comments=True)

    document.append(("ours", "list"), value)
    assert json.loads(document.text) == data | {"ours": {"list": [value]}}
    document.delete(("ours", "list", 0))

    assert document.text == text


@given(st.lists(values, min_size=2, max_size=4), st.data(), st.sampled_from([None, 2]))
def test_any_item_of_a_list_can_be_deleted(items, data, indent):
    index = data.draw(st.integers(0, len(items) - 1))
    document = JsonText(json.dumps({"list": items}, indent=indent))

    document.delete(("list", index))

    assert json.loads(document.text) == {"list": items[:index] + items[index + 1 :]}


@pytest.mark.parametrize("text", COMMENTED)
def test_comments_and_trailing_commas_stay(text):
    document = JsonText(text, comments=True)

    document.append(("a",), 2)
    document.set(("c", "d"), True)
    edited = JsonText(document.text, comments=True)
    assert (edited.list_at(("a",))[-1], edited.get(("c", "d"))) == (2, True)
    edited.delete(("c", "d"))
    edited.delete(("a", len(edited.list_at(("a",))) - 1))

    assert edited.text == text


@pytest.mark.parametrize("text", ['{\n"a": 1,\n}', '{\n// no\n"a": 1}', '\n{"a": '])
def test_a_fault_is_named_with_its_place(text):
    with pytest.raises(Refused, match=r"line [23], column"):
        JsonText(text)
