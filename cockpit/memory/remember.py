"""Adding an observation by hand."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.ids import new_id
from cockpit.base.redact import MASK, scrub
from cockpit.memory.freshness import fingerprints, path_from_root
from cockpit.memory.hits import Hit, as_hit
from cockpit.memory.observations import Observations
from cockpit.memory.record import OBSERVATION, MemoryKind, Record
from cockpit.repo.project import Project
from cockpit.repo.registry import update_project

TEXT_LIMIT = 20_000
_MOST_FILES = 50
_AROUND_A_PATH = "`'\"()[]<>,;!?"


def remember(
    project: Project,
    text: str,
    kind: MemoryKind,
    files: Sequence[Path] = (),
    session: str | None = None,
) -> Hit:
    """Besides `files`, it is about each of the project's files that the text names."""
    if len(text) > TEXT_LIMIT:
        raise Refused(f"The text is over {TEXT_LIMIT:,} characters. Keep what a reader needs.")
    text = scrub(text).strip()
    if not any(map(str.isalnum, text.replace(MASK, ""))):
        raise Refused("There is nothing to remember, secrets aside. Say what you learned.")
    paths = [*(_own_path(project, each) for each in files), *_paths_named(project, text)]
    about = fingerprints(project.root, paths[:_MOST_FILES])
    record = Record(new_id(OBSERVATION), kind, text, time.time(), session, files=about)
    Observations(project).save(record)
    if not project.checkout:
        update_project(project.id, has_memories=True)
    return as_hit(project, record, text)


def _own_path(project: Project, file: Path) -> str:
    if path := path_from_root(project, str(file.absolute())):
        return scrub(path)
    raise Refused(f"{file} is outside {project.root}. Name a file of this project.")


def _paths_named(project: Project, text: str) -> list[str]:
    words = {word.partition(":")[0].rstrip(".").strip(_AROUND_A_PATH) for word in text.split()}
    files = (project.root / word for word in sorted(words) if "." in word or "/" in word)
    paths = (path_from_root(project, str(file)) for file in files if os.path.isfile(file))
    return [path for path in paths if path]
