"""Records and logs as other tools and people keep them."""

from datetime import date

import pytest

TODAY = date.today()


@pytest.mark.parametrize(
    ("record", "status"),
    [
        ("# 1. Heron\n\n## Status\n\nAccepted\n\nAmended by [2. B](0002-b.md)\n", "accepted"),
        (
            "# 1. Heron\n\n## Status\n\nSuperceded by [2. B](0002-b.md)\n\n## Context\n",
            "superseded",
        ),
        ("# 1. Heron\n## Status\nAccepted\n\nSuperseded by [2. B](0002-b.md)\n", "superseded"),
        ('---\n# optional\nstatus: "rejected"\n---\n# Heron\n', "rejected"),
        ("# Heron\r\n\r\n* Status: deprecated <!-- optional -->\r\n", "deprecated"),
        ("# Heron\n\n**Status**: ~~Accepted~~ Superseded by ADR-2\n", "superseded"),
        ("# Heron\n\n| Status | ❌ Rejected |\n|--|--|\n", "rejected"),
        ("# Heron\n\n| Status | Date |\n|--|--|\n| Rejected | 2026-01-02 |\n", "rejected"),
        ("# Heron\n\n| Who | **Status** |\r\n|:-|:-|\r\n| Ana | Deprecated |\r\n", "deprecated"),
        ("# Heron\n\n| Status | Rejected |\n|--|--|\n| Date | 2026-01-02 |\n", "rejected"),
        ("# Heron\n\n| Field | Value |\n|--|--|\n| Status | Rejected |\n", "rejected"),
        ("# Heron\n\n- Status: draft\n", "proposed"),
        ("# Heron\n\n- **Status:** Accepted (proposed in May)\n", "accepted"),
        ("# Heron\n\nStatus: Accepted; superseded in part by ADR-2\n", "accepted"),
        ("# Heron\n\nWe rejected walrus.\n```\nstatus: rejected\n```\n", None),
    ],
)
def test_only_a_record_in_force_reaches_the_digest(repo, cockpit, record, status):
    repo.write("docs/adr/0001-heron.md", record)
    in_force = status in ("accepted", None)

    [adr] = cockpit.json("decisions")["adrs"]
    assert (adr["title"], adr["status"], adr["active"]) == ("Heron", status, in_force)
    assert ("Heron" in cockpit("digest").stdout) == in_force
    assert ("Heron" in cockpit("decisions", "--active").stdout) == in_force


def test_front_matter_of_which_nothing_is_ours_is_left_out(repo, cockpit):
    repo.write("docs/decisions/0001-a.md", "---\nnav_order: 1\n---\n# A\n")
    cockpit("decide", "B", "--why", "So", "--adr")

    assert repo.read("docs/decisions/0002-b.md") == "# B\n\nSo\n"


def test_a_record_is_retired_by_its_successor_or_with_its_line(repo, cockpit):
    repo.write("docs/adr/0001-a.md", "# 1. Walrus\n\nDate: 2026-01-02\n\n## Status\n\nAccepted\n")
    second = "# 2. Heron\n\nDate: 2026-01-03\n\n## Status\n\nAccepted\n\nSupersedes [1. W](a.md)\n"
    repo.write("docs/adr/0002-b.md", second)
    cockpit("decide", "Ibis", "--why", "x", "--adr")
    cockpit("decide", "Ocelot", "--why", "x", "--adr", "--supersedes", "Ibis")
    repo.write(name := "docs/adr/0004-ocelot.md", repo.read(name).replace("Accepted", "Rejected"))

    found = cockpit.json("decisions", "--active")
    assert ([each["title"] for each in found["adrs"]], found["decisions"]) == (["Heron"], [])


@pytest.mark.parametrize(
    ("files", "written"),
    [
        ({".adr-dir": "src/adr\r\n", "src/adr/0001-a.md": "# 1. A\n"}, "src/adr/0002-use-b.md"),
        ({".adr-dir": "./new/\n"}, "new/0001-use-b.md"),
        ({".adr-dir": "../out\n", "doc/adr/0001-a.md": "# 1. A\n"}, "doc/adr/0002-use-b.md"),
        (
            {"docs/decisions/ui/0007-a.md": "# A\n", "docs/decisions/9999-template.md": "# T\n"},
            "docs/decisions/0008-use-b.md",
        ),
        (
            {
                ".log4brains.yml": "project:\n  adrFolder: ./notes/adr\n",
                "notes/adr/20200926-use-a.md": "# A\n\n- Status: accepted\n- Date: 2020-09-26\n",
            },
            f"notes/adr/{TODAY:%Y%m%d}-use-b.md",
        ),
        ({"docs/adr/2020-09-26-use-a.md": "# A\n"}, f"docs/adr/{TODAY}-use-b.md"),
    ],
)
def test_the_next_record_follows_each_tools_folder_and_names(repo, cockpit, files, written):
    repo.commit("Records", files)

    assert cockpit.json("decide", "Use B", "--why", "x", "--adr")["adr"] == str(repo.root / written)
    assert cockpit.json("decide", "Use B", "--why", "y", "--adr")["adr"] != str(repo.root / written)
    assert [each["title"] for each in cockpit.json("decisions")["adrs"]][-2:] == ["Use B"] * 2


MAIL, CARTS = "Mail goes through the queue", "Carts stay in Postgres"
WHY = "Inline mail made checkout slow, so a request must never send mail from the web process."
WRAPPED = WHY.replace("never ", "never\n")


@pytest.mark.parametrize(
    "log",
    [
        f"2026-03-04 — {MAIL}\n{WRAPPED}\n\n2026-03-05 — {CARTS}\n",
        f"2026-03-04 — {MAIL}\n\nWhy: {WRAPPED}\n\n2026-03-05 — {CARTS}\n",
        f"2026-03-04 | {MAIL} | {WRAPPED}\n2026-03-05 | {CARTS}\n",
        f"2026-03-04 15:55 ET | DECISION: {MAIL}\n{WRAPPED}\n2026-03-05T09:10+01:00 | {CARTS}\n",
        f"# Log\n\nOur log.\n\n## 2026-03-04: {MAIL}\n\n{WRAPPED}\n\n## 2026-03-05: {CARTS}\n",
        f"## {MAIL} (2026-03-04)\n{WRAPPED}\n## {CARTS} — 5 March 2026\n",
        f"## 2026-03-04 A\n- **Decision:** {MAIL}\n- **Why:** {WRAPPED}\n## 2026-03-05 {CARTS}\n",
        f"## {MAIL}\nDate: 2026-03-04\n\n{WRAPPED}\n\n## {CARTS}\nDate: 2026-03-05\n",
        f"## 2026-03-04 (review)\n- {MAIL} | {WRAPPED}\n\n## 2026-03-05 — Retro\n\n* {CARTS}\n",
        f"## 2026-03-04 A\n### Why\n{WRAPPED}\n### Decision\n{MAIL}\n## 2026-03-05 {CARTS}\n",
        f"## 2026-03-04\n- {MAIL}\n\nWhy: {WRAPPED}\n\n- 2026-03-05: {CARTS}\n",
        f"## 2026-03-04\n### {MAIL}\n{WRAPPED}\n## 2026-03-05\n{CARTS}\n",
    ],
)
def test_a_log_gives_whole_decisions_with_their_dates(repo, cockpit, log):
    repo.write("docs/decisions.log", log)
    cockpit("decide", "New", "--why", "So")

    found = cockpit.json("decisions")["decisions"]
    assert [(each["date"], each["text"], each["why"]) for each in found] == [
        ("2026-03-04", MAIL, WHY),
        ("2026-03-05", CARTS, ""),
        (str(TODAY), "New", "So"),
    ]


def test_short_lines_are_a_decision_each_and_a_title_stays_with_its_list(repo, cockpit):
    repo.write(
        "docs/decisions.log", "2026-03-04\nuse tabs\nuse pnpm\n## 2026-03-05 Mail\n- Queue\n"
    )

    assert len(cockpit.json("decisions")["decisions"]) == 3
    assert "2026-03-05 Mail: Queue" in cockpit("digest").stdout


def test_what_an_unmerged_worktree_decides_is_pending_elsewhere(repo, cockpit):
    repo.commit("Log", {"docs/decisions.log": "2026-01-01 | Use Redis | Fast\n"})
    other = repo.worktree("other")
    cockpit("decide", "Use Postgres", "--why", "Simple", "--supersedes", "Redis", cwd=other.root)

    digest = cockpit("digest").stdout
    assert "(a change is pending on other) Use Redis" in digest
    assert "(pending on other) Use Postgres" in digest
    assert "Use Redis" not in cockpit("decisions", "--active", cwd=other.root).stdout

    other.git("commit", "-qam", "Decide")
    repo.git("merge", "-q", "other")
    assert cockpit("decisions", "--active").stdout.count("Use ") == 1
    assert "pending" not in cockpit("decisions").stdout
