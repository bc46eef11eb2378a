"""Lines in the forms that Obsidian's Tasks plugin writes."""

from datetime import date

import pytest

from tests.carry.test_by_hand import write_note

FORMS = [
    "⏫ ➕ 2026-01-02 ⏳ 2031-01-10",
    "➕ 2026-01-02 🛫 2031-01-10 📅 2031-02-01 🔺\ufe0f",
    "⏫ 🔁 every week when done 🆔 dcf64c ➕ 2026-01-02 📅2031-01-10",
    "⏫\xa0➕\xa02026-01-02\xa0⏳\xa02031-01-10",
    "(priority:: high) (created:: 2026-01-02), (scheduled:: 2031-01-10)",
    "[priority::\xa0highest]\xa0\xa0[created:: 2026-01-02]  [due:: 2031-01-10]",
]
LAYOUTS = [
    "- [ ] Renew the cert {}\n",
    "-\xa0[\xa0]\xa0Renew\xa0the\xa0cert\xa0{}\n",
    "- [ ] Renew the\n      cert {}\n  - ask ops\n",
    "- [ ] Renew the cert\n{} ^c-7k2m9x4q\n",
    "- [ ] Renew the cert {}\n  ^c-7k2m9x4q\n",
]


@pytest.mark.parametrize(
    "line", [LAYOUTS[0].format(it) for it in FORMS] + [it.format(FORMS[0]) for it in LAYOUTS[1:]]
)
def test_priority_and_dates_are_read_and_outlive_a_change(carry, line):
    write_note(carry, f"## Open\n{line}")
    expected = ["Renew the cert", "high", "2031-01-10", "2026-01-02"]

    def read():
        item = carry.json("list", "--all")["items"][0]
        return item["id"], [item[key] for key in ("text", "priority", "after", "created")]

    item_id, typed = read()
    assert typed == expected
    carry.add("Another")
    assert line.split("\n  - ")[0].strip() in carry.path.read_text()
    for step in (["edit", item_id, "Renew the cert"], ["promote", item_id], ["done", item_id]):
        carry(*step)
        assert read() == (item_id, expected)
    assert carry.path.read_text().count("cert") == 1
    carry("check")


def test_a_change_keeps_the_lines_form_and_hides_no_field_from_tasks(carry):
    write_note(carry, "## Open\n- [ ] Renew ⏫ #ops 📅 2031-01-10 ^c-7k2m9x4q\n")
    ours = carry.add("Rotate", "--priority", "low")

    carry("drop", "c-7k2m", "--reason", "Sold")
    carry("promote", ours)

    today, note = date.today(), carry.path.read_text()
    assert f"- [-] Renew #ops [reason:: Sold] ⏫ 📅 2031-01-10 ❌ {today} ^c-7k2m9x4q" in note
    assert f"Rotate [promoted:: {today}] [priority:: low] [created:: {today}] ^" in note


@pytest.mark.parametrize(
    "text", ["Ship it 🔺", "Was ✅ 2026-01-02", "See (due:: soon)", "⏫ first", "10\xa0kg"]
)
def test_what_a_command_is_given_stays_text(carry, text):
    carry.add(text)

    [item] = carry.json("list")["items"]
    assert (item["text"], item["priority"], item["after"]) == (text, "normal", None)
