import subprocess
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cockpit.decisions.lines import Decision, format_decision, parse_log
from tests.support.command import EXECUTABLE

TODAY = date.today()


@pytest.fixture
def listed(repo, cockpit):
    def listed(*keys, **options):
        found = cockpit.json("decisions", **options)["decisions"]
        return [tuple(each[key] for key in keys) for each in found]

    return listed


def test_a_decision_is_one_line_in_the_notes_and_the_repository_stays_clean(repo, cockpit, listed):
    cockpit("decide", "Use a | b", "--why", "It is\nshorter")

    log = (repo.project.notes / "decisions.log").read_text()
    assert log == f"{TODAY} | Use a \\| b | It is shorter\n"
    assert listed("line", "date", "text", "why") == [(1, str(TODAY), "Use a | b", "It is shorter")]
    assert repo.git("status", "--short") == ""
    assert "needs some text" in cockpit("decide", " ", "--why", "x", exits=1).stderr


FIELDS = (
    st.lists(st.sampled_from([*"|\\;,-—#\t a", " - ", "supersedes: ", "2026-01-02"]), min_size=1)
    .map(lambda parts: "".join(parts).strip())
    .filter(bool)
)


@given(FIELDS, FIELDS)
def test_any_text_comes_back_and_supersedes_nothing(text, why):
    (decision,) = parse_log(format_decision(Decision(1, TODAY, text, why, Path())), Path())

    assert (decision.text, decision.why, decision.supersedes) == (text, why, None)


@pytest.mark.parametrize(
    "log",
    [
        "\ufeffDecisions\r\n=========\r\n\r\n2026-12-20|Keep Postgres|One server, one backup",
        "- **2026/12/20** — Keep Postgres — One server, one backup\n",
        "20.12.2026; Keep Postgres; One server, one backup\n",
        "Date\tDecision\tWhy\n12/20/2026\tKeep Postgres\tOne server, one backup\n",
        "1. Dec 20, 2026: Keep Postgres - One server, one backup\n",
        "[2026-12-20 14:05] Keep Postgres -- One server, one backup\n",
        "| Date | What | Why |\n|---|---|---|\n| 20 December 2026 | Keep Postgres |"
        " One server, one backup |\n",
        "# Log\n## Sunday, 20th Dec 2026\n* Keep Postgres | One server,\n  one backup\n",
        "Our log||\nWhat|Why|Date\nKeep\xa0Postgres | One server, one backup | 2026-12-20\n",
        "2026-12-20 Keep Postgres\n  Why: One server, one backup\n",
        '2026-12-20,Keep Postgres,"One server, one backup"\n',
        "| # | Why | Owner | **Decision** | Date |\n|--|--|--|--|--|\n"
        "| 1 | One server, one backup | ops | Keep Postgres | 2026-12-20 |\n",
        "Date | Reason | Decision\n\n2026-12-20 | One server, one backup | Keep Postgres\n",
        "Date | Who | Call | Notes\n2026-12-20 | ops | Keep Postgres | One server, one backup\n",
        '"why";"what";"date";"status"\n"One server, one backup";"Keep Postgres";"20.12.2026"\n',
        '"Date"|"Text"|"Why"\n"2026-12-20"|"Keep Postgres"|"One server, one backup"\n',
        'id,date,decision,why\n7,2026-12-20,Keep Postgres,"One server, one backup"\n',
        "<<<<<<< HEAD\n2026-12-20 | Keep Postgres | One server, one backup\n=======\n>>>>>>> x\n",
    ],
)
def test_a_log_kept_by_hand_is_read_as_it_is_and_added_to(repo, cockpit, listed, log):
    path = repo.write("docs/decisions.log", log)

    cockpit("decide", "New", "--why", "So")

    assert path.read_bytes().startswith(log.encode())
    assert listed("date", "text", "why") == [
        ("2026-12-20", "Keep Postgres", "One server, one backup"),
        (str(TODAY), "New", "So"),
    ]


def test_a_row_whose_date_is_no_date_is_listed_and_named(repo, cockpit, listed):
    repo.write("docs/decisions.log", "date,decision,why\n46376,Use Redis,Fast\n")

    assert listed("date", "text") == [(None, "Use Redis")]
    assert "line 2: the date 46376" in cockpit("decisions").stderr


def test_a_decision_that_names_a_date_column_is_no_header(repo, listed):
    repo.write("docs/decisions.log", "## 2026-12-20\n- Index id, date, status\n")

    assert listed("date", "text") == [("2026-12-20", "Index id, date, status")]


def test_a_tables_column_retires_a_decision(repo, listed):
    rows = "2026-12-20,Use Redis,Fast,\n2026-12-21,Use Postgres,Simple,Use Redis\n"
    repo.write("docs/decisions.log", f"date,decision,why,supersedes\n{rows}")

    assert listed("why", "active") == [("Fast", False), ("Simple", True)]


def test_a_date_with_two_meanings_is_settled_by_another_line_or_else_named(repo, cockpit, listed):
    repo.write("docs/decisions.log", "03/04/2026 | A | x\n")
    assert listed("date", "text") == [(None, "A")]
    assert "line 1: the date 03/04/2026" in cockpit("decisions").stderr

    repo.write("docs/decisions.log", "03/04/2026 | A | x\n25/04/2026 | B | y\n")
    assert listed("date") == [("2026-04-03",), ("2026-04-25",)]


def test_a_decision_retires_another_and_can_be_reversed_the_same_day(cockpit, listed):
    cockpit("decide", "Use Redis", "--why", "Fast")
    cockpit("decide", "Use Postgres", "--why", "Simple", "--supersedes", "redis")
    cockpit("decide", "Use Redis", "--why", "Fast after all", "--supersedes", "2")

    assert listed("active") == [(False,), (False,), (True,)]
    assert "Postgres" not in cockpit("decisions", "--active").stdout
    refused = cockpit("decide", "x", "--why", "y", "--supersedes", "Postgres", exits=1)
    assert "No active decision" in refused.stderr


def test_superseding_by_hand_needs_only_the_start_and_any_line_order(repo, cockpit, listed):
    repo.write(
        "docs/decisions.log",
        "2026-12-22 - Postgres - Simple - Supersedes: 20 Dec 2026 use redis\n"
        "2026-12-20 | Use Redis for carts | Fast\n2026-12-20 | Use Stripe | Known\n"
        "2026-12-23 | Other | Why | supersedes: 2026-12-20 Use\n",
    )

    assert [text for text, active in listed("text", "active") if not active] == [
        "Use Redis for carts"
    ]
    assert "line 4" in cockpit("decisions").stderr


def test_decisions_of_the_notes_and_every_worktree_are_read_once(repo, cockpit, listed):
    cockpit("decide", "In the notes", "--why", "x")
    repo.commit("Log", {"docs/decisions.log": "2026-01-01 | Shared | x\n"})
    other = repo.worktree("other")
    cockpit("decide", "On a branch", "--why", "x", cwd=other.root)

    assert sorted(listed("text")) == [("In the notes",), ("On a branch",), ("Shared",)]
    assert "On a branch" in other.read("docs/decisions.log")


def test_a_log_linked_out_of_the_repository_is_neither_read_nor_written(repo, cockpit, tmp_path):
    outside = tmp_path / "outside.log"
    outside.write_text("2026-01-01 | Private | x\n")
    (repo.root / "docs").mkdir()
    (repo.root / "docs/decisions.log").symlink_to(outside)

    assert "leads outside" in cockpit("decide", "x", "--why", "y", exits=1).stderr
    assert "Private" not in cockpit("decisions", exits=None).stdout
    assert outside.read_text() == "2026-01-01 | Private | x\n"


def test_decisions_made_at_once_get_a_line_and_a_number_each(repo, cockpit):
    commands = ([EXECUTABLE, "decide", f"D{n}", "--why", "x", "--adr"] for n in range(4))
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]

    assert [process.wait() for process in running] == [0] * 4
    found = cockpit.json("decisions")
    assert [each["number"] for each in found["adrs"]] == [1, 2, 3, 4]
    assert [each["title"] for each in found["adrs"]] == [d["text"] for d in found["decisions"]]


@pytest.mark.parametrize(
    ("model_name", "model", "name", "expected"),
    [
        (
            "docs/decisions/0009-use-redis.md",
            "# 9. Use Redis\n\nDate: 2026-01-02\n\n## Status\n\nSuperseded\n\n## Context\n\nOld\n"
            "```\n## not a heading\n```\n## Decision\n\nOld\n\n## Consequences\n\nOld\n",
            "docs/decisions/0010-keep-postgres.md",
            "# 10. Keep Postgres\n\nDate: {today}\n\n## Status\n\nAccepted\n\n## Context\n\n"
            "One server\n\n## Decision\n\nKeep Postgres\n\n## Consequences\n",
        ),
        (
            "docs/decisions/ADR-007_use_redis.md",
            "# ADR-007: Use Redis\r\n\r\n- **Status:** Proposed\r\n- **Deciders:** ops\r\n\r\n"
            "## Decision\r\nOld\r\n## Why\r\nOld\r\n",
            "docs/decisions/ADR-008_keep_postgres.md",
            "# ADR-008: Keep Postgres\n\n- **Status:** Accepted\n\n## Decision\n\nKeep Postgres\n\n"
            "## Why\n\nOne server\n",
        ),
        (
            "docs/adr/003-2fa.md",
            "---\nstatus: accepted\ndate: 2026-01-02\n---\n# 2 factors\n\n"
            "## Context and Problem Statement\n\n## Decision Drivers\n\n## Decision Outcome\n",
            "docs/adr/004-keep-postgres.md",
            "---\nstatus: accepted\ndate: {today}\n---\n# Keep Postgres\n\n"
            "## Context and Problem Statement\n\nOne server\n\n## Decision Drivers\n\n"
            "## Decision Outcome\n\nKeep Postgres\n",
        ),
    ],
)
def test_the_next_adr_is_in_the_style_of_the_last(repo, cockpit, model_name, model, name, expected):
    repo.write(model_name, model).with_name("README.md").write_text("# Index\n")

    logged = cockpit.json("decide", "Keep Postgres", "--why", "One server", "--adr")

    assert logged["adr"] == str(repo.root / name)
    assert repo.read(name) == expected.format(today=TODAY)


def test_two_worktrees_never_give_out_one_adr_number(repo, cockpit):
    repo.commit("ADR", {"docs/decisions/0001-first.md": "# 1. First\n"})
    cockpit("decide", "Second", "--why", "x", "--adr", cwd=repo.worktree("other").root)

    cockpit("decide", "../Third", "--why", "Its reason", "--adr")

    assert repo.read("docs/decisions/0003-third.md") == "# 3. ../Third\n\nIts reason\n"


def test_colours_pasted_from_a_terminal_are_not_part_of_a_decision(repo, cockpit):
    repo.write("docs/decisions.log", "\x1b[32m2026-01-02\x1b[0m | Use \x1b[1mPostgres | Fast\n")

    [decision] = cockpit.json("decisions")["decisions"]

    assert (decision["date"], decision["text"]) == ("2026-01-02", "Use Postgres")
