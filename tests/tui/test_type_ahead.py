"""Keys that arrive in one burst do what they would have done one by one."""

from cockpit.carry.note import CarryNote
from cockpit.decisions.log import read_decisions
from tests.support.screens import using_dashboard


async def test_words_behind_the_key_that_opens_a_dialog_are_text_and_not_commands(repo):
    note = CarryNote(repo.project)
    note.add("Stays open")

    async with using_dashboard() as user:
        await user.sees("Stays open")
        await user.bursts(*"3afix-x-q", "enter", *"asecond", "enter")
        await user.sees("3 open")

    assert [item.text for item in note.read().open] == ["Stays open", "fix-x-q", "second"]


async def test_a_burst_goes_through_one_dialog_after_another(repo):
    async with using_dashboard() as user:
        await user.bursts(*"4dcents", "enter", *"floats", "enter")
        await user.sees("1 active")

    assert [(each.text, each.why) for each in read_decisions(repo.project)] == [("cents", "floats")]
