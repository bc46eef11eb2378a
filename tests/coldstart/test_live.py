"""The live cold start, with a shell script for the client. The real clients are in tests/e2e."""

import json
import os
import shutil
import signal
import subprocess
import time

import psutil
import pytest

from cockpit.coldstart.results import last_result
from cockpit.tui.screens.coldstart import ColdStartSheet
from tests.support.command import EXECUTABLE
from tests.support.screens import using_sheet
from tests.support.strangers import GOOD, PAGE, WRONG, compared, retold

# One child that ignores SIGTERM, in a client that never answers.
HANGS = """
(trap '' TERM; exec sleep 300) &
echo $$ $! > $FOLDER/pids.new
mv $FOLDER/pids.new $FOLDER/pids
wait
"""


class Client:
    def __init__(self, folder):
        self.folder = folder

    def does(self, script):
        _write_script(self.folder / "claude", f"FOLDER='{self.folder}'\n{script}")

    def prints(self, *, then="", comparing=None, **record):
        """The stranger's answer, and that of the call which compares it with the page."""
        second = {"structured_output": comparing or compared()}
        for name, answer in {"prompt": record, "second": second}.items():
            (self.folder / f"{name}.out").write_text(json.dumps({"type": "result", **answer}))
        self.does(
            'case "$*" in *faithful*) call=second;; *) call=prompt;; esac\n'
            f"cat > $FOLDER/$call; echo $COCKPIT_OFF > $FOLDER/off; cat $FOLDER/$call.out; {then}"
        )

    def has_started(self):
        return (self.folder / "pids").exists()

    def has_ended(self):
        pids = map(int, (self.folder / "pids").read_text().split())
        return not any(_is_running(pid) for pid in pids)


def _write_script(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def _is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def client(repo, tmp_path, monkeypatch):
    """PATH holds no real client. Tools are wrapped: a write through a link would reach them."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("git", "cat", "sleep", "mv"):
        _write_script(folder / program, f'exec "{shutil.which(program)}" "$@"')
    monkeypatch.setenv("PATH", str(folder))
    repo.write("HANDOFF.md", PAGE)
    return Client(folder)


def test_a_good_answer_passes_and_its_questions_are_what_to_add(cockpit, repo, client):
    client.prints(structured_output=GOOD | {"unclear": ["Is API_TOKEN=hunter2hunter2 valid?"]})

    done = cockpit("coldstart", "--live")

    assert "costs a model call" in done.stderr
    assert "- Is API_TOKEN=[redacted] valid?" in done.stdout
    assert "4| Next step: round per line in tax.py" in (client.folder / "prompt").read_text()
    assert "<files>\nHANDOFF.md\n" in (client.folder / "prompt").read_text()
    assert (client.folder / "off").read_text() == "1\n"
    assert last_result(repo.project, live=True).passed


def failed(result):
    return {each["name"]: each["detail"] for each in result["checks"] if not each["passed"]}


def test_a_retelling_that_shares_no_word_with_the_page_passes(cockpit, client):
    client.prints(structured_output=GOOD | {"goal": retold("Lieferungen werden besteuert.", 2)})

    assert cockpit.json("coldstart", "--live")["passed"]


@pytest.mark.parametrize(
    ("field", "check", "fault"),
    [
        ("goal", "live goal", "cites no current line"),
        ("state", "live state", "cites no current line"),
        ("next_action", "live next step", "cites line 7; the page gives it on line 4"),
        ("verify", "live verify", "found none"),
        ("limits", "live limits", 'missed the limit "Commit locally, never push"'),
        ("files", "live files", "cache/redis.py: no such file"),
    ],
)
def test_each_wrong_citation_fails_its_own_check(cockpit, client, field, check, fault):
    client.prints(structured_output=GOOD | {field: WRONG[field]})

    [(name, detail)] = failed(cockpit.json("coldstart", "--live", exits=1)).items()

    assert name == check
    assert fault in detail


def test_the_right_line_with_the_wrong_meaning_fails(cockpit, client):
    client.prints(structured_output=GOOD, comparing=compared(2, 5))

    faults = failed(cockpit.json("coldstart", "--live", exits=1))

    assert list(faults) == ["live state", "live limits"]
    assert all("A model says: It says the opposite." in detail for detail in faults.values())


def test_a_limit_is_compared_under_its_heading(cockpit, repo, client):
    repo.write("HANDOFF.md", PAGE.replace("Hard limits\n- Commit locally, never", "Never\n-"))
    client.prints(structured_output=GOOD)

    cockpit("coldstart", "--live")

    assert "## Never\n- push\n</lines>" in (client.folder / "second").read_text()


def test_no_second_call_is_paid_for_when_no_citation_holds(cockpit, client):
    client.prints(structured_output=WRONG)

    assert len(failed(cockpit.json("coldstart", "--live", exits=1))) == 6
    assert not (client.folder / "second").exists()


def test_an_item_that_the_second_call_leaves_out_is_no_pass(cockpit, client):
    client.prints(structured_output=GOOD, comparing=compared(count=4))

    assert cockpit.json("coldstart", "--live", exits=1)["could_not_run"]


def test_the_stranger_judges_what_no_heading_showed(cockpit, repo, client):
    prose = "We want VAT on the shipping of EU orders. The rates are in, but the rounding is a cent"
    repo.write("HANDOFF.md", f"{prose} off.\nPick up in tax.py and round each invoice line.\n")
    cited = {key: retold("…", 1) for key in ("goal", "state", "next_action", "verify")}
    client.prints(structured_output=GOOD | cited | {"limits": []})

    assert "not judged" in cockpit.json("coldstart")["verdict"]
    assert cockpit.json("coldstart", "--live")["verdict"] == "passed"


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (None, "No client is on PATH"),
        ({"is_error": True, "result": "Not logged in", "then": "exit 1"}, "Not logged in"),
        ({"result": "Looks fine to me"}, "it is not JSON"),
        ({"structured_output": {"goal": GOOD["goal"]}}, "missing required field `state`"),
        ({"structured_output": GOOD, "then": "echo crashed >&2; exit 3"}, "code 3: crashed"),
        ({}, "gave no answer"),
    ],
)
def test_without_an_answer_it_could_not_run_and_never_passes(cockpit, repo, client, record, cause):
    if record is not None:
        client.prints(**record)

    result = cockpit.json("coldstart", "--live", exits=1)

    assert (result["passed"], result["could_not_run"]) == (False, True)
    assert cause in result["checks"][-1]["detail"]
    assert last_result(repo.project, live=True) is None


def test_the_time_limit_leaves_no_process(cockpit, client):
    client.does(HANGS)

    assert "no answer in 1 s" in cockpit("coldstart", "--live", "--timeout", 1, exits=1).stdout
    eventually(client.has_ended)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_an_interrupt_leaves_no_process(client, number):
    client.does(HANGS)
    # A shell that runs the tests in the background makes them ignore SIGINT.
    with subprocess.Popen(
        [EXECUTABLE, "coldstart", "--live"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        eventually(client.has_started)
        os.kill(command.pid, number)

    assert command.returncode != 0
    eventually(client.has_ended)


async def test_the_screen_states_the_cost_first_and_escape_cancels(repo, client):
    client.does(HANGS)

    async with using_sheet(ColdStartSheet(repo.project)) as user:
        await user.sees("passed")
        await user.press("l")
        await user.sees("costs a model call")
        assert not client.has_started()
        await user.press("y")
        await user.sees("Waiting for claude")
        await user.until(client.has_started)
        await user.press("escape")
        await user.until(client.has_ended)

        client.prints(structured_output=GOOD)
        await user.press("l")
        await user.sees("costs a model call")
        await user.press("y")
        await user.sees("to add", "Does half a cent round up?")
