"""Many writers, killed writers, full disks, and any mix of commands and hand edits."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.carry.note import CarryNote
from tests.support.command import EXECUTABLE
from tests.support.crowd import add_and_close


def test_nine_processes_adding_and_closing_lose_nothing(repo):
    """The benchmark does the same with 100 items each."""
    assert add_and_close(repo.root, processes=9, items=8) == 0


def test_commands_from_two_worktrees_at_once_all_take_effect(repo, carry):
    roots = [repo.root, repo.worktree("other").root]
    closing = [carry.add(f"old {number}") for number in range(2)]
    commands = [["add", f"new {number}"] for number in range(20)]
    commands[5:5] = [["done", item_id] for item_id in closing]

    running = [
        subprocess.Popen([EXECUTABLE, "carry", *command], cwd=root, stdout=subprocess.DEVNULL)
        for command, root in zip(commands, itertools.cycle(roots))
    ]

    assert [process.wait() for process in running] == [0] * 22
    expected = {f"new {n}": "open" for n in range(20)} | {"old 0": "done", "old 1": "done"}
    assert carry.statuses == expected


# Each round forks a writer, and kills it before or after its Nth call into the operating system.
KILLER = """
import os, signal, sys
from pathlib import Path
from cockpit.carry.note import CarryNote
from cockpit.repo.project import find_project

note = CarryNote(find_project(Path.cwd()))
kept = note.add("kept").id

def die_at(step):
    def count(frame, event, function):
        nonlocal step
        writes = ("open", "write", "flush", "fsync", "replace", "chmod", "close", "unlink")
        if event in ("c_call", "c_return") and function.__name__ in writes:
            if (step := step - 1) < 0:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.setprofile(count)

for step in range(1000):
    item = note.add(f"item {step}")
    before = {each.id: each.status for each in note.read().items}
    if (child := os.fork()) == 0:
        die_at(step)
        note.done(item.id)
        os._exit(0)
    survived = os.waitpid(child, 0)[1] == 0
    after = note.read()
    statuses = {each.id: each.status for each in after.items}
    assert statuses in (before, before | {item.id: "done"}) and not after.problems
    print(statuses[item.id])
    if survived:
        break
"""


def test_a_writer_killed_at_any_step_leaves_the_old_state_or_the_new(repo):
    done = subprocess.run([sys.executable, "-c", KILLER], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    outcomes = done.stdout.split()
    assert outcomes.count("open") > 5
    assert outcomes.count("done") > 5


FILLER = """
import resource, signal
from pathlib import Path
from cockpit.carry.note import CarryNote
from cockpit.repo.project import find_project

signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
note = CarryNote(find_project(Path.cwd()))
note.add_all(["one", "two"])
ledger = note.path.with_name("carry-ledger.jsonl")
saved = {path: path.read_bytes() for path in (note.path, ledger)}
for room in range(0, 700, 20):
    for path, content in saved.items():
        path.write_bytes(content)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, -1))
    try:
        note.add("three")
        expected = ["one", "three", "two"]
    except OSError:
        expected = ["one", "two"]
    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
    assert sorted(item.text for item in note.read().open) == expected and not note.read().problems
    print(len(expected), ledger.read_bytes() != saved[ledger])
"""


def test_a_disk_that_fills_at_any_byte_leaves_the_old_state_or_the_new(repo):
    done = subprocess.run([sys.executable, "-c", FILLER], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert set(done.stdout.splitlines()) == {"2 False", "3 False", "3 True"}


TEXTS = st.lists(st.sampled_from(["fix", " ", "\n", "]", "::", "^c-1234", "[x]", "é"]), max_size=4)


class CommandsAndHandEdits(RuleBasedStateMachine):
    """The model is each item's text and status. Only closing an item may take it out of Open."""

    project = None
    ids = Bundle("ids")

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=os.environ["HOME"]))
        self.note = CarryNote(replace(self.project, notes=self.folder))
        self.model = {}

    def teardown(self):
        shutil.rmtree(self.folder)

    def lines(self):
        self.note.check()  # as the dashboard does whenever the file changes
        return self.note.path.read_text().split("\n") if self.note.path.exists() else []

    def edit_line(self, item_id, change):
        lines = self.lines()
        edited = [change(line) if line.endswith(f"^{item_id}") else line for line in lines]
        self.note.path.write_text("\n".join(edited))
        return edited != lines

    @rule(target=ids, parts=TEXTS)
    def add(self, parts):
        text = "".join([*parts, str(len(self.model))])
        item_id = self.note.add(text).id
        self.model[item_id] = (text, "open")
        return item_id

    @rule(item_id=ids, status=st.sampled_from(["done", "dropped", "backlog", "open"]))
    def move(self, item_id, status):
        text, before = self.model[item_id]
        commands = {"done": self.note.done, "backlog": self.note.promote, "open": self.note.reopen}
        command = commands.get(status, lambda key: self.note.drop(key, "why]"))
        if before in ("done", "dropped") and status not in ("open", before):
            with pytest.raises(Refused):
                command(item_id)
        else:
            command(item_id)
            self.model[item_id] = (text, status)

    @rule()
    def restore(self):
        self.note.restore()
        assert not any(item.vanished for item in self.note.read().items)

    @rule(target=ids)
    def type_a_line(self):
        text = f"typed {len(self.model)}"
        self.note.path.write_text("\n".join([f"- [ ] {text}", *self.lines()]))
        (item,) = (each for each in self.note.read().items if each.text == text)
        self.model[item.id] = (text, "open")
        self.note.edit(item.id, priority="high")
        return item.id

    @rule(item_id=ids)
    def tick(self, item_id):
        if self.edit_line(item_id, lambda line: "- [x]" + line[5:]):
            self.model[item_id] = (self.model[item_id][0], "done")

    @rule(item_id=ids)
    def reword(self, item_id):
        text, status = self.model[item_id]
        if self.edit_line(item_id, lambda line: f"{line[:6]}now {line[6:]}"):
            self.model[item_id] = (f"now {text}", status)

    @rule(item_id=ids, replacement=st.sampled_from(["", "<!-- {} -->", "{}\n  - note", "{}\n```"]))
    def delete_or_annotate(self, item_id, replacement):
        self.edit_line(item_id, replacement.format)

    @rule()
    def delete_the_note(self):
        self.lines()
        self.note.path.unlink(missing_ok=True)

    @rule(item_id=ids)
    def write_without(self, item_id):
        lines = self.lines()
        draft = [line for line in lines if not line.endswith(f"^{item_id}")]
        if draft != lines and self.model[item_id][1] in ("open", "backlog"):
            with pytest.raises(Refused, match="would lose"):
                self.note.write("\n".join(draft), self.note.read().revision)

    @invariant()
    def every_item_is_as_the_model_says(self):
        found = {item.id: (item.text, item.status) for item in self.note.read().items}
        assert {key: found.get(key) for key in self.model} == self.model


@pytest.mark.hypothesis
def test_no_mix_of_commands_and_hand_edits_loses_an_item(repo):
    CommandsAndHandEdits.project = repo.project
    run_state_machine_as_test(CommandsAndHandEdits, settings=settings(stateful_step_count=20))
