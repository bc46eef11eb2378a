"""Lint on pages that stack notes, of which only the newest speaks of now."""

import pytest


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "titles",
    [
        ("## 2026-03-02", "## 2026-01-15"),
        ("## Aug 20: payroll", "## Wednesday, 9 August"),
        ("## January 2nd", "## Dec 30"),
        ("## 10月2日", "## 9月30日"),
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


def test_paragraphs_that_open_with_a_date_field_are_notes_too(lint):
    note = "**Session date:** 2026-{} · **Branch:** feat/{}\n\nMore on branch fix/{}\n\n".format

    found = lint(note("03-02", "a", "a") + note("01-15", "b", "b"))
    assert [token for _, _, token in found] == ["feat/a", "fix/a"]


def test_dated_list_items_are_notes_too(lint):
    page = "- 2026-01-15: on branch feat/a\n  - branch feat/b\n- 2026-03-02: on branch feat/c\n"

    assert lint(page) == [("missing-branch", 3, "feat/c")]


@pytest.mark.parametrize(
    ("title", "is_old"),
    [
        ("Session history", True),
        ("2. Previous session's notes on the tax tables", True),
        ("Tax tables (superseded by the new plan)", True),
        ("History since March", True),
        ("History (commits)", False),
        ("Add refunds to the order history", False),
        ("Tax tables (since the previous handoff)", False),
    ],
)
def test_a_heading_is_of_the_past_by_how_it_begins(lint, title, is_old):
    assert bool(lint(f"# Notes\n## {title}\nOn branch feat/a\n")) != is_old


def test_a_word_that_begins_like_a_month_dates_no_note(lint):
    page = "## Decision 1\nOn branch feat/a\n## Decision 2\nOn branch feat/b\n"

    assert [token for _, _, token in lint(page)] == ["feat/a", "feat/b"]


@pytest.mark.parametrize(
    ("banner", "is_old"),
    [
        ("> **Historical document.** See the README.", True),
        ("> **Status note (2026-06-20): superseded by the plan**", True),
        ("**This file is outdated.**", True),
        ("> Historical notes are in the archive.", False),
        ("**Archived** the old dashboards today.", False),
        ("**Historical context**", False),
        ("> This note supersedes the last one.", False),
    ],
)
def test_a_banner_can_call_its_page_old(lint, banner, is_old):
    assert bool(lint(f"# Notes\n\n{banner}\n\n## State\nOn branch feat/a\n")) != is_old
