"""Many processes at one carry note."""

import subprocess
import sys

from cockpit.notes.carry.note import CarryNote
from cockpit.repo.project import find_project

_WRITER = """
import sys
from pathlib import Path
from cockpit.notes.carry.note import CarryNote
from cockpit.repo.project import find_project

note = CarryNote(find_project(Path.cwd()))
for number in range(int(sys.argv[2])):
    item = note.add(f"{sys.argv[1]} {number}")
    note.done(item.id) if number % 2 else note.drop(item.id, "Not needed")
"""


def add_and_close(root, *, processes, items):
    """How many items end up missing, doubled or in the wrong state."""
    running = [
        subprocess.Popen([sys.executable, "-c", _WRITER, str(writer), str(items)], cwd=root)
        for writer in range(processes)
    ]
    assert not any([process.wait() for process in running])  # noqa: C419  (wait for all)
    found = [(each.text, each.status) for each in CarryNote(find_project(root)).read().items]
    expected = {
        (f"{writer} {number}", "done" if number % 2 else "dropped")
        for writer in range(processes)
        for number in range(items)
    }
    return len(expected ^ set(found)) + len(found) - len(set(found))
