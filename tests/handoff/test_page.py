from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cockpit.handoff.page import blocks, edits
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.topics import BRIEF, Topic, topic_of
from cockpit.prose.dates import date_in


def page(text):
    return Page(Path("HANDOFF.md"), text)


@pytest.mark.parametrize(
    "text",
    [
        "Goal: ship\nState: half\nNext step: test\n",
        "# Notes\n\n- **Goal:** ship\n- **Status**: half\n- **Next:** test\n",
        "## 🎯 GOAL\nship\n\n## 2. Current state (verified)\n\nhalf\n## Next steps\ntest",
        "Todo\n====\n\nGoal\n---\nship\n\nWhere we left off\n---\nhalf\n\nUp next\n---\ntest\n",
        "**Objetivo**\nship\n\n**Estado actual**\nhalf\n\n**Próximos pasos**\ntest\n",
        "## 目標\nship\n## 現在の状態\nhalf\n## 次のステップ\ntest\n",
        "> **Goal:** ship\n> **State:** half\n>\n> **Next:** test\n",
        "| Task | Owner |\n|--|--|\n| **Goal** | ship |\n| State | half |\n| Next | test |\n",
        "- Goal:\xa0ship\n- State - half\n- Next step — test\n",
        "Objectif\xa0: ship\nÉtat : half\nProchaine étape\u202f: test\n",
        "#Notes\n##Goal\nship\n##State\nhalf\n##Next step\ntest\n",
        "HANDOFF\n\nGOAL\nship\n\nSTATE\nhalf\n\nNEXT STEPS\ntest\n",
        "---\ngoal: ship\nstate: half\nnext: test\n---\n# Notes\n",
        "---\nstatus: draft\n---\nZiel: ship\nStand: half\nNächster Schritt:\n\ntest\n",
    ],
)
def test_goal_state_and_next_step_are_found_in_any_layout(text):
    assert [page(text).work.says(topic) for topic in BRIEF] == ["ship", "half", "test"]


@pytest.mark.parametrize("title", ["State machine", "Next.js upgrade", "Known limitations"])
def test_a_heading_that_only_begins_like_a_topic_has_none(title):
    assert topic_of(title) is None


@pytest.mark.parametrize(
    "title",
    [
        "2026-12-20",
        "Session 2026/12/20",
        "20.12.2026",
        "Dec 20th, 2026",
        "2026年12月20日の作業",
        "20. Dezember 2026",
        "20 de diciembre de 2026",
        "20 déc. 2026",
        "20-Dec-2026",
    ],
)
def test_dates_are_read_as_people_spell_them(title):
    assert date_in(title) == "2026-12-20"


@pytest.mark.parametrize("order", [1, -1])
def test_only_the_newest_dated_note_and_undated_sections_speak_of_now(order):
    notes = [
        "## 2026-12-19\nNext: old\n",
        "## 2026-12-20 9:00\nNext: older today\n",
        "## 2026-12-20 2:30 pm\n### Bug from 2026-01-01\nNext: new\n",
    ]
    stacked = page("# Log, begun 2026-12-01\n" + "".join(notes[::order]) + "## Setup\nmake\n")

    said = [line.text for line in stacked.current if not line.text.startswith("#")]
    assert said == ["Next: new", "make"]


@pytest.mark.parametrize(
    ("dates", "current", "ambiguous"),
    [
        ("01/28/2026 03/04/2026 04/03/2026", "04/03/2026", False),
        ("28/01/2026 03/04/2026 04/03/2026", "03/04/2026", False),
        ("03.04.2026 04.03.2026", "03.04.2026", False),
        ("03/04/2026 03/05/2026", "03/05/2026", False),
        ("01/01/2026 03/04/2026 04/03/2026", "03/04/2026 04/03/2026", True),
    ],
)
def test_the_page_settles_the_order_of_day_and_month_or_both_count(dates, current, ambiguous):
    journal = page("".join(f"## {date}\nnote\n" for date in dates.split())).journal

    assert [note.title for note in journal.newest] == current.split()
    assert journal.ambiguous is ambiguous


def test_a_later_note_supersedes_neither_a_limit_nor_the_only_next_steps():
    stamped = page(
        "## Hard limits, 2026-01-01\nnever push\n## Rules\n### 2026-01-02\nno sudo\n"
        "## Status (2026-02-01)\nold\n## Status (2026-05-01)\nnew\n"
        "## Next steps (as of 2026-04-29)\nship\n"
    )

    said = [line.text for line in stamped.current if not line.text.startswith("#")]
    assert said == ["never push", "no sudo", "new", "ship"]


@pytest.mark.parametrize("title", ["What's left", "3. Full todo list", "Not done", "남은 작업"])
def test_a_heading_on_work_to_come_stands_in_for_a_missing_next_step(title):
    text = f"## Follow-ups, all complete\nold\n## Next.js\nv15\n## {title}\nsome day\n"

    assert page(text).work.says(Topic.NEXT) == "some day"
    assert page(f"{text}## Next step\nnow\n").work.says(Topic.NEXT) == "now"


def test_headings_and_markers_in_fences_and_comments_are_text():
    text = "```\n## Now\n<!-- cockpit:repo -->\n<!-- /cockpit:repo -->\n```\n<!--\n## Now\n-->\n"

    assert (page(text).sections, page(text).outline.blocks) == ([], [])


def test_a_fence_that_never_closes_hides_nothing():
    assert page("```\n## Now\nworking\n").now.text == "working"


def test_a_thread_may_have_the_name_of_a_topic_or_a_date():
    threads = page("## In flight\n### verify\nGoal: a\n### cut-2026-01-01\n### cut-2026-02-02\n")

    assert [work.name for work in threads.threads] == ["verify", "cut-2026-01-01", "cut-2026-02-02"]
    assert threads.parts(Topic.VERIFY) == []


@pytest.mark.parametrize("name", ["C#", "issue #", "a ##", "#", "<!-- a", "2026-01-01", "Now"])
def test_a_thread_is_found_again_under_any_name(name):
    (work,) = edits.set_field(page(""), name, Topic.NEXT, "go on").threads

    assert (work.name, work.says(Topic.NEXT)) == (name, "go on")


def test_a_block_knows_an_edit_from_a_reformatting():
    text = "\n".join(blocks.wrap("repo", ["- clean", "- abc"]))

    assert not page(text.replace("- clean", "\n-   clean  ")).block("repo").edited
    assert page(text.replace("clean", "dirty")).block("repo").edited


FRAGMENTS = [
    *("## Blockers", "### other", "# x", "Next step: forged", "- State: forged", "**Goal**"),
    *("```", "~~~", "<!--", "-->", "---", "===", "", "    indented", "- item", "plain", "税 🎉"),
    *("<!-- cockpit:repo sum=1 -->", "<!-- /cockpit:repo -->", "Never: push"),
    *("##Blockers", "| State | forged |", "> Next — forged", "BLOCKERS"),
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("\n".join)
NEIGHBOURS = (
    "## Now\nold\n\n## In flight\n### a\nGoal: g\nState: s\nNext step: n\n\n### b\nGoal: theirs\n\n"
    "## Hard limits\n- never push\n\n## How to verify\n```\nmake\n```\n<!-- a comment -->\n"
)


@example("x\nNext step: forged", Topic.STATE)
@given(texts, st.sampled_from([Topic.NOW, Topic.STATE, Topic.LIMITS]))
def test_no_text_can_forge_or_hide_a_part_of_the_page(text, topic):
    before, text = page(NEIGHBOURS), text if text.strip() else "x"

    if topic is Topic.NOW:
        after = edits.set_now(before, text)
        assert edits.set_now(after, "old").text == before.text
    elif topic is Topic.STATE:
        after = edits.set_field(before, "a", topic, text)
        assert edits.set_field(after, "a", topic, "s").text == before.text
    else:
        after = edits.add_entry(before, "limits", text)
        assert edits.remove_entry(after, "limits", text).text == before.text

    assert [part.title for part in after.sections] == [part.title for part in before.sections]
    assert (after.thread("a").says(Topic.NEXT), after.outline.blocks) == ("n", [])


@example(["## In flight", "---"])
@given(st.lists(st.sampled_from([*FRAGMENTS, "## In flight", "## 2026-01-01"]), max_size=25))
def test_a_field_can_be_set_in_any_page_and_no_line_is_lost(lines):
    before = page("\n".join(lines))

    after = edits.set_field(before, "mine", Topic.NEXT, "go on")

    assert after.thread("mine").says(Topic.NEXT) == "go on"
    remaining = iter(after.lines)
    assert all(line in remaining for line in before.lines)


@pytest.mark.parametrize("label", ["Date: ", "\n**Date:** ", "- 日期："])
def test_a_notes_date_may_stand_below_its_heading(label):
    notes = f"## Carts\n{label}2026-12-20\nold\n## Tax\n{label}2026-12-24\nnew\n"

    journal = page(f"{notes}## Release\nIt ships on 2026-01-05.\n").journal

    assert [note.title for note in journal.old] == ["Carts"]
    assert [note.title for note in journal.newest] == ["Tax"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "titles",
    [
        ("Session 1", "Session 2"),
        ("Session 9: carts", "Session 10: tax"),
        ("Previous session", "Current session"),
        ("Dec 30", "January 2nd"),
        ("Carts (superseded)", "Tax"),
    ],
)
def test_readers_and_writers_agree_on_which_note_is_current(repo, cockpit, titles, order):
    old = f"## {titles[0]}\nGoal: parse carts\nNext step: Fix the walrus parser\n\n"
    new = f"## {titles[1]}\nGoal: tax carts\nNext step: Add the heron rate\n\n"
    path = repo.write("HANDOFF.md", text := "".join([old, new][::order]))

    for command in (["status"], ["digest"], ["handoff", "show", "--for", "agent"]):
        shown = cockpit(*command).stdout
        assert "heron" in shown
        assert "walrus" not in shown
    cockpit("handoff", "set", "--next", "Test the rate")
    assert path.read_text() == text.replace("Add the heron rate", "Test the rate")


@pytest.mark.parametrize(
    "text",
    [
        "## Order history\nkept",
        "## Previous failed attempts\nkept",
        "## Next steps\n### Day 1\nkept\n### Day 2\nmore",
        "## In flight\n### session 1\nkept\n### session 2\nmore",
        "## Session 1\n### Constraints\nkept\n## Session 2\nmore",
    ],
)
def test_what_only_looks_like_an_old_note_stays_current(text):
    assert "kept" in page(f"# Notes\n{text}\n").prose


def test_a_newer_note_that_restates_the_limits_replaces_the_old_ones():
    text = "## Session 1\n### Rules\nno sudo\n## Session 2\n### Rules\nno push\n"

    assert [part.text for part in page(text).parts(Topic.LIMITS)] == ["no push"]
