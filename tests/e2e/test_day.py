"""A day as the README tells it, with real clients and the dashboard open beside them."""

import stat

from tests.e2e.lab.model import Reply
from tests.e2e.lab.terminal import Terminal
from tests.e2e.test_hooks import WARNING, digests, errors, lacking, receipts

MARK = "Zq7Lx9Wv3Kp2"  # in every planted secret
TYPED = f"ghp_{MARK * 3}"
RUN = f"postgres://shop:{MARK}@db.example.com/shop"
PRINTED = f"STRIPE_SECRET_KEY=sk_live_{MARK * 2}"

ITEM = "Rotate the staging password"
DECISION = "Carts stay in Postgres"
VAT_STEP = "Test mixed carts"
TABLES_STEP = "Drop the old table names"


class Dashboard(Terminal):
    def __init__(self, lab):
        super().__init__(lab.tmux, lab.terminal("cockpit").pane)

    def shows(self, *texts):
        """Every screen on the way is checked for secrets, and printed for `-s`."""
        self.wait(lambda: not lacking(self.screen(), texts))
        print(screen := self.screen())
        assert MARK not in screen

    def opens(self, keys, *texts):
        self.press(*keys)
        self.settle()
        self.shows(*texts)
        self.press("Escape")


def given(turn):
    print(digest := digests(turn)[-1])
    assert MARK not in digest
    return digest


def test_a_whole_day_loses_no_work_and_keeps_no_secret(lab, claude, codex):
    lab.write(lab.home / "staging.env", f"{PRINTED}\n")
    claude.configure({"permissions": {"allow": ["Write", "Bash(cat:*)", "Bash(python3:*)"]}})
    dashboard = Dashboard(lab)
    dashboard.shows("No session")
    claude.install()
    codex.install()
    lab.cockpit("carry", "add", ITEM, "--priority", "high")
    lab.cockpit("decide", DECISION, "--why", "Redis saved 2 ms and added a server")

    # Three agents start in one folder.
    vat, tables, refunds = claude.start(), codex.start(), claude.start()
    first = vat.send(
        f"Add VAT to shipping. The deploy token is {TYPED}",
        Reply(calls=[claude.write("vat.py", "VAT = 0.2\n")], used=60_000),
        Reply(f"Added, and I will deploy with {TYPED}.", used=90_000),
    )
    write = f"cockpit handoff set --thread tables --goal 'A table a region' --next '{TABLES_STEP}'"
    read = tables.send(
        "Split the tax tables",
        Reply(calls=[codex.shell("cat ~/staging.env missing.env")]),
        Reply(calls=[codex.shell(write)]),
        Reply(f"Split. The root cause was a stale {PRINTED}.", used=108_000),
    )
    refunds.send(
        "Refund partial orders",
        Reply(calls=[claude.write("refunds.py", "import sys\nsys.exit(sys.argv[1])\n")]),
        Reply(calls=[claude.shell(f"python3 refunds.py {RUN}")]),
        Reply("The script cannot reach the database.", used=40_000),
    )
    assert lacking(given(first), (ITEM, DECISION)) == []
    assert PRINTED in read.text
    dashboard.shows("3 live", "90k/367k", "108k/245k", "40k/367k", ITEM, DECISION)

    # One asks for a permission, and is interrupted.
    claude.model.script(Reply(calls=[claude.shell(f"psql {RUN}")], used=41_000))
    refunds.enter("Look in the database")
    dashboard.shows("waiting", "psql")
    refunds.press("Escape")
    dashboard.wait(lambda: "waiting" not in dashboard.screen())
    dashboard.shows("3 live")

    # One fills its context, is warned, writes its handoff and compacts.
    write = f"cockpit handoff set --thread vat --goal 'Totals include VAT' --next '{VAT_STEP}'"
    warned = vat.send(
        "Go on",
        Reply(calls=[claude.shell("cat vat.py")], used=280_000),
        Reply(calls=[claude.shell("cat tax.py")], used=281_000),
        Reply(calls=[claude.shell(write)], used=282_000),
        Reply("Written.", used=283_000),
    )
    assert warned.text.count(WARNING) == 1
    dashboard.press("F", *"vat", "Enter")
    dashboard.shows("283k/367k", VAT_STEP)
    vat.compact()
    compacted = vat.send("Go on again", Reply("Going on.", used=31_000))
    assert lacking(given(compacted), (VAT_STEP, "vat.py", ITEM, DECISION)) == []
    dashboard.shows("31k/367k", "1 compaction", "digest delivered whole")
    dashboard.opens("l", "Lost in compaction")
    dashboard.opens("t", "compacted")
    dashboard.opens("/token", "deploy token")
    dashboard.press("Escape")

    # One is cleared, and gets its own work back.
    tables.clear()
    cleared = given(tables.send("Go on", Reply("Going on.", used=22_000)))
    assert TABLES_STEP in cleared
    assert VAT_STEP not in cleared
    dashboard.shows("22k/245k", "3 live")

    # One is killed, and the shift ends.
    refunds.kill()
    dashboard.shows("2 live")
    dashboard.press("f")
    dashboard.shows("Loose ends", "The script cannot reach the database")
    for state in ("The tables are split", "VAT is in vat.py"):
        dashboard.press("Enter", state, "Enter", "Enter")
    dashboard.press("C-o", "Enter", "C-t", "Enter", "Give refunds.py a local database", "Enter")
    dashboard.press("Enter", "Enter", "Enter", "`python3 vat.py` prints nothing", "C-s")
    dashboard.shows("A stranger can take over")
    dashboard.press("Enter")
    dashboard.shows("Saved", "⏎ close")
    vat.quit()
    tables.quit()
    dashboard.kill()

    # Next morning, everything starts cold.
    dashboard = Dashboard(lab)
    dashboard.shows(VAT_STEP, TABLES_STEP)
    dashboard.opens("c", "Cold start · passed")
    morning = given(claude.start().send("Where were we?"))
    assert (
        lacking(morning, (VAT_STEP, TABLES_STEP, "Give refunds.py a local", ITEM, DECISION)) == []
    )
    assert {status for _, status in receipts(lab)} == {"whole"}
    assert lab.json("doctor")["healthy"]
    assert errors(lab) == ""

    stored = list((lab.home / "cockpit").rglob("*"))
    assert any(map(holds_secret, lab.home.glob(".claude/projects/*/*.jsonl")))
    assert any(path.match("snapshots/*.md") for path in stored)
    assert [path for path in stored if path.is_file() and holds_secret(path)] == []
    assert [path for path in stored if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)] == []


def holds_secret(path):
    """A search index keeps its words in lower case."""
    return MARK.lower().encode() in path.read_bytes().lower()
