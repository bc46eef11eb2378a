"""Every kind of file that is stored is documented and private, and its first format still opens."""

import re
from fnmatch import fnmatch
from pathlib import Path

import pytest
import time_machine

from tests.faults import trees
from tests.faults.writers import WRITERS

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests/formats"
# Other samples are opened by their packages' tests.
OPENED = {
    "projects.json": ("data/projects.json", "project", "the-old-name (p-7k2m9x4q)"),
    "config.toml": ("config/config.toml", "config", "500000"),
    "notes.json": ("state/projects/{id}/notes.json", "decisions", "Left in the vault"),
    "page-times.json": ("state/projects/{id}/page-times.json", "handoff show", "2023-11-1"),
    "delivery.json": ("state/deliveries/5b0c1d2e.json", "receipts", "cut"),
    "0001-keep-rates.md": ("{notes}/decisions/0009-keep-rates.md", "digest", "in a spreadsheet"),
}


def documented(heading):
    """The patterns of each row under the heading, with its sample if it has one."""
    section = (ROOT / "docs/formats.md").read_text().partition(f"## {heading}\n")[2]
    rows = re.findall(r"(?m)^\| (`.*?) \|.*\| ?`?(.*?)`? ?\|$", section.partition("\n## ")[0])
    return {name: sample for names, sample in rows for name in re.findall("`(.*?)`", names)}


IN_NOTES, IN_FOLDERS = documented("In the notes"), documented("In the cockpit's folders")


def test_every_stored_file_is_in_the_manual_and_private(world):
    stored = trees.entries(world.store)
    for writer in WRITERS:
        if not writer.before:
            world.do(writer.command)
            stored |= trees.entries(world.store)

    patterns = [*IN_FOLDERS, *(f"data/notes/*/{name}" for name in IN_NOTES)]
    names = {str(Path(path).relative_to(world.store)): entry for path, entry in stored.items()}
    files = [name for name, entry in names.items() if not entry.is_folder]
    assert [name for name in files if not any(fnmatch(name, each) for each in patterns)] == []
    assert [name for name, entry in names.items() if entry.mode & 0o077] == []


def test_every_format_that_lasts_has_a_sample():
    lasting = {
        name: sample
        for name, sample in (IN_NOTES | IN_FOLDERS).items()
        if sample or not name.startswith(("state/", "cache/", ".git"))
    }

    assert "carry.md" in lasting
    assert [name for name, sample in lasting.items() if not (SAMPLES / sample).is_file()] == []


@pytest.mark.parametrize("sample", OPENED)
def test_a_first_format_still_opens(world, sample):
    place, command, shown = OPENED[sample]
    project_id = world.repo.project.id
    world.repo.write("HANDOFF.md", (SAMPLES / "handoff/page.md").read_text())
    world.repo.write(world.root / "vault/decisions.log", "2026-01-01 | Left in the vault | Why\n")
    assert shown not in world.do(command).output
    text = (SAMPLES / "project" / sample).read_text().replace("/home/dev", str(world.root))
    if sample != "projects.json":
        text = text.replace("p-7k2m9x4q", project_id)

    (world.store / place.format(id=project_id, notes=world.notes)).write_text(text)

    assert shown in world.do(command).output


def test_a_days_log_in_the_first_format_is_added_to(world):
    before = (SAMPLES / "project/2026-12-20.md").read_text()
    log = world.repo.write(world.notes / "log/2026-12-20.md", before)

    with time_machine.travel("2026-12-20 12:00"):
        world.ok("say 'Rename the ledger'", "snapshot --session {session.id}")

    assert log.read_text().startswith(before)
    assert "Rename the ledger" in log.read_text()
