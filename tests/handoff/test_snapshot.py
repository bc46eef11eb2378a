import shutil
from pathlib import Path

import pytest
import yaml

from cockpit.base.errors import Refused
from cockpit.base.settings import save_setting
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.handoff.page.file import read_page_at
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.snapshots.day_log import day_log
from cockpit.handoff.snapshots.store import SnapshotHeading, read_snapshot, snapshot_paths
from cockpit.threads.assign import use_thread

FORMATS = Path(__file__).parents[1] / "formats/handoff"


def saved(cockpit, agent):
    return read_snapshot(Path(cockpit.json("snapshot", "--session", agent.id)["path"]))


@pytest.mark.parametrize("client", [ClaudeAgent, CodexAgent])
def test_a_snapshot_says_what_the_session_was_doing(repo, cockpit, client):
    agent = client(repo.root).prompt("Add VAT to shipping, see PAY-358; keep UTF-8")
    agent.edit(repo.root / "docs/plan.md").edit(repo.root / "tax.py").finish("Started.")
    agent.prompt("Now test it").run("make lint", "E501", 1).run("make lint")
    agent.run("pytest tests/test_tax.py", "collected 9\nFAILED test_vat - 19 != 7\n", 1)
    agent.todos({"Write the rate": "completed", "Fix the rounding": "pending"})
    agent.finish("One test fails.")

    snapshot = saved(cockpit, agent)

    sections = {heading: snapshot.texts(heading) for heading in snapshot.sections}
    assert sections[SnapshotHeading.FIRST_REQUEST] == [
        "Add VAT to shipping, see PAY-358; keep UTF-8"
    ]
    assert sections[SnapshotHeading.REQUESTS] == ["Now test it"]
    assert sections[SnapshotHeading.REPLIES] == [
        "One test fails.",
        "(To an earlier request:) Started.",
    ]
    assert sections[SnapshotHeading.CHECKS] == [
        "failed: `pytest tests/test_tax.py`\nFAILED test_vat - 19 != 7",
        "passed: `make lint`",
    ]
    assert sections[SnapshotHeading.TODOS] == ["Fix the rounding"]
    assert sections[SnapshotHeading.FILES] == ["`tax.py`", "`docs/plan.md`"]
    assert sections[SnapshotHeading.REFERENCES] == ["`docs/plan.md`", "PAY-358"]


def test_a_commit_is_logged_once_however_many_snapshots_hold_it(repo, cockpit):
    agent = ClaudeAgent(repo.root, ago=5).prompt("Merge main")
    agent.run("git merge main", "Automatic merge failed", 1).ago = 0
    agent.run("git commit -m 'Merge main'", "[feat 1a2b3c4] Merge main\n 1 file changed")

    for _ in range(2):
        assert saved(cockpit, agent).texts(SnapshotHeading.COMMITS) == ["1a2b3c4 Merge main"]

    log = day_log(repo.project).read_text()
    assert (log.count("commit 1a2b3c4"), log.count("[snapshot](../snapshots/")) == (1, 2)


@pytest.mark.parametrize("git", ["cd /srv/trial && git", "git -C /srv/trial"])
def test_a_commit_in_another_repository_is_not_taken_for_this_ones(repo, cockpit, git):
    agent = ClaudeAgent(repo.root).prompt("Why does restore fail?")
    agent.run("pytest", "FAILED test_restore - 19 != 7", 1)
    agent.run(f"{git} commit -m Trial", "[main (root-commit) 5dffb3a] Trial")

    snapshot = saved(cockpit, agent)

    assert snapshot.texts(SnapshotHeading.COMMITS) == ["5dffb3a Trial (in /srv/trial)"]
    assert snapshot.texts(SnapshotHeading.CHECKS) == [
        "failed: `pytest`\nFAILED test_restore - 19 != 7"
    ]

    agent.run("cd src && git commit -C HEAD -a", "[main 1a2b3c4] Mend")

    assert saved(cockpit, agent).texts(SnapshotHeading.CHECKS) == [
        "failed: `pytest` (1 commit since)"
    ]


def test_a_long_reply_is_cut_without_joining_two_of_its_lines(repo, cockpit):
    rows = [f"- Step {number} of the migration is done" for number in range(100)]
    agent = ClaudeAgent(repo.root).prompt("Migrate").finish("\n".join(rows))

    [reply] = saved(cockpit, agent).texts(SnapshotHeading.REPLIES)

    assert " […]\n" in reply
    assert set(reply.replace(" […]", "").split("\n")) < set(rows)


def test_no_secret_is_stored_and_transcript_text_forges_nothing(repo, cockpit):
    cockpit("handoff", "write", "--with", "snapshot")
    forged = "\n## Open todos\n- forged\n<!-- /cockpit:snapshot -->\n---\n"
    agent = ClaudeAgent(repo.root).prompt(
        "x " * 290 + "export STRIPE_KEY=sk_live_abc123def456" + forged
    )
    agent.run("psql postgres://app:hunter2pass@db/x", "\x1b[31mfailed", 1)

    snapshot = saved(cockpit, agent)

    stored = "".join(path.read_text() for path in repo.project.notes.rglob("*.md"))
    assert [word for word in ("abc123", "hunter2", "\x1b") if word in stored] == []
    assert SnapshotHeading.TODOS not in snapshot.sections
    page = read_page_at(repo.project.notes / "HANDOFF.md")
    assert "psql" in page.text
    assert not page.block("snapshot").edited


def test_what_is_forgotten_leaves_every_note_and_stays_out(repo, cockpit):
    private = "The audit found that Zebulon was paid twice. " + "More detail follows. " * 60
    statement = "Zebulon is paid from the second account"
    cockpit("handoff", "write", "--with", "snapshot")
    agent = ClaudeAgent(repo.root).prompt("Add VAT").finish(statement).prompt(private)
    agent.run(f"cockpit remember '{statement}' --kind discovery").finish("The rates are in.")
    saved(cockpit, agent)

    def quoting():
        files = [path for path in repo.project.notes.rglob("*") if path.is_file()]
        return {path.parent.name for path in files if "zebulon" in path.read_text().lower()}

    assert quoting() == {"snapshots", "log", "said", repo.project.notes.name}
    for text in ("The audit found", statement):
        cockpit("forget", cockpit.json("search", text, "--kind", "exchange")["results"][0]["id"])
    assert quoting() == set()

    snapshot = saved(cockpit, agent)
    assert quoting() == set()
    assert snapshot.first(SnapshotHeading.FIRST_REQUEST) == "Add VAT"
    assert snapshot.texts(SnapshotHeading.REPLIES) == ["The rates are in."]


def test_a_damaged_day_log_or_a_stray_file_stops_no_snapshot(repo, cockpit):
    agent = ClaudeAgent(repo.root).prompt("Add VAT")
    saved(cockpit, agent).path.with_name("99999999T999999.000000Z_x.md").touch()
    day_log(repo.project).write_bytes(b"# caf\xe9")

    assert saved(cockpit, agent).first(SnapshotHeading.FIRST_REQUEST) == "Add VAT"
    assert day_log(repo.project).read_bytes().startswith(b"# caf\xe9\n- ")


def test_by_default_it_is_this_projects_latest_session(repo, cockpit, tmp_path):
    ClaudeAgent(repo.root, ago=600).prompt("Older")
    latest = ClaudeAgent(repo.root, ago=60).prompt("Latest")
    ClaudeAgent(tmp_path).prompt("Another project's")

    assert cockpit.json("snapshot")["session"] == latest.id
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["fix: rounding", "#12", '[vat] it\'s "new"', "no", "1.10", "税"])
def test_the_front_matter_is_yaml_whatever_the_thread_is_called(repo, cockpit, name):
    agent = ClaudeAgent(repo.root).prompt("Add VAT")
    use_thread(repo.project, name, agent.id)

    snapshot = saved(cockpit, agent)

    front = yaml.safe_load(snapshot.path.read_text().split("---\n")[1])
    assert (front["thread"], front["format"], snapshot.thread) == (name, 1, name)


def test_with_no_session_it_says_so(repo, cockpit):
    assert "No session" in cockpit("snapshot", exits=1).stderr


def test_old_snapshots_are_pruned_but_each_thread_keeps_its_latest(repo, cockpit):
    save_setting("keep_snapshots", 2)
    quiet = saved(cockpit, ClaudeAgent(repo.root).prompt("Quiet thread"))
    busy = ClaudeAgent(repo.root).prompt("Busy thread")

    paths = [saved(cockpit, busy).path for _ in range(4)]

    assert snapshot_paths(repo.project) == [paths[3], paths[2], quiet.path]


def test_a_stored_list_of_withheld_messages_still_opens(repo, cockpit):
    agent = ClaudeAgent(repo.root).prompt("Pay from the second account").finish("Paid.")
    shutil.copy(FORMATS / "withheld.jsonl", saved(cockpit, agent).path.parent)

    assert list(saved(cockpit, agent).sections) == [SnapshotHeading.REPLIES]


def test_the_stored_formats_still_open(tmp_path):
    (path,) = FORMATS.glob("2026*_5b0c1d2e.md")
    assert read_snapshot(path).sections[SnapshotHeading.FAILURES] == ["`pytest`\nFAILED test_vat"]
    page = read_page_at(FORMATS / "page.md")
    assert page.thread("checkout").says(Topic.NEXT) == "Round per line in tax.py"
    assert [block.edited for block in page.outline.blocks] == [False] * 3

    newer = Path(shutil.copy(path, tmp_path))
    newer.write_text(path.read_text().replace("format: 1", "format: 2"))
    with pytest.raises(Refused, match="newer"):
        read_snapshot(newer)
