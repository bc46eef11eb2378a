"""Many processes at one carry note."""

import subprocess
import sys

from cockpit.carry.note import CarryNote
from cockpit.repo.project import find_project

_WRITERS = """
import multiprocessing, sys
from pathlib import Path
from cockpit.carry.note import CarryNote
from cockpit.repo.project import find_project

def write(writer):
    note = CarryNote(find_project(Path.cwd()))
    for number in range(int(sys.argv[2])):
        item = note.add(f"{writer} {number}")
        note.done(item.id) if number % 2 else note.drop(item.id, "Not needed")

fork = multiprocessing.get_context("fork")
running = [fork.Process(target=write, args=[writer]) for writer in range(int(sys.argv[1]))]
for process in running:
    process.start()
for process in running:
    process.join()
sys.exit(any(process.exitcode for process in running))
"""


def add_and_close(root, *, processes, items):
    """How many items end up missing, doubled or in the wrong state."""
    command = [sys.executable, "-c", _WRITERS, str(processes), str(items)]
    subprocess.run(command, cwd=root, check=True)
    found = [(each.text, each.status) for each in CarryNote(find_project(root)).read().items]
    expected = {
        (f"{writer} {number}", "done" if number % 2 else "dropped")
        for writer in range(processes)
        for number in range(items)
    }
    return len(expected ^ set(found)) + len(found) - len(set(found))
