"""Lint on pages that stack notes, of which only the newest speaks of now."""

import pytest


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "titles",
    [
        ("## 2026-03-02", "## 2026-01-15"),
        ("## Session 10", "## Session 9"),
        ("## Refunds (session 10)", "## Audit (session 9)"),
        ("## Note\nUpdated: 2026-03-02", "## Note\nUpdated: 2026-01-15"),
        ("## Refunds\n2026-03-02", "## Rounding\n2026-01-15"),
    ],
)
def test_only_the_newest_note_and_undated_sections_speak_of_now(lint, order, titles):
    new, old = (
        f"{title}\nOn branch feat/{name}\n" for title, name in zip(titles, "ab", strict=True)
    )
    page = "# Log\n" + "".join([new, old][::order]) + "## Setup\nUse branch feat/c\n"

    assert [token for _, _, token in lint(page)] == ["feat/a", "feat/c"]


def test_of_notes_under_one_repeated_heading_only_an_end_can_be_the_newest(lint):
    page = "".join(f"## Entry\n### State\nOn branch feat/{name}\n" for name in "abcd")

    assert [token for _, _, token in lint(page)] == ["feat/a", "feat/d"]


def test_a_note_deep_in_a_long_log_is_old_though_it_lacks_its_date(lint):
    notes = [f"## 2026-03-{day:02}\nWork\n" for day in range(20, 0, -1)]
    notes.insert(10, "## Hotfix\nOn branch feat/a\n")

    assert lint("".join(notes) + "## Setup\nOn branch feat/b\n") == [
        ("missing-branch", 44, "feat/b")
    ]


def test_dated_list_items_are_notes_too(lint):
    page = "- 2026-01-15: on branch feat/a\n  - branch feat/b\n- 2026-03-02: on branch feat/c\n"

    assert lint(page) == [("missing-branch", 3, "feat/c")]
