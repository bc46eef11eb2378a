"""Observations on disk: a Markdown file each, and two lists of ids that must not come back."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.files import MIB, append_bytes, locked, read_bytes, read_text, write_bytes
from cockpit.base.folders import confined
from cockpit.base.ids import id_from
from cockpit.base.redact import scrub
from cockpit.base.text import slug
from cockpit.memory.record import FOLDER, OBSERVATION, OBSERVED_KINDS, Record
from cockpit.prose import front_matter
from cockpit.repo.project import Project

FORMAT = 1
FILE_LIMIT = MIB // 8


class _Front(msgspec.Struct, frozen=True):
    """Someone who writes an observation by hand may leave out any of this."""

    format: int = FORMAT
    id: Annotated[str, msgspec.Meta(pattern=r"^o-[0-9a-z]{8}$")] | None = None
    kind: str = "discovery"
    at: str | None = None
    session: str | None = None
    source: str | None = None
    exchange: str | None = None
    work: Annotated[int, msgspec.Meta(ge=0)] = 0
    files: dict[str, str] | list[str] | str = {}


class Observations:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.folder = self._own("")
        self.code_folder = self._own("code")
        self.forgotten_list = self._own("forgotten.txt")
        self._captured_list = self._own("captured.txt")

    def save(self, record: Record, path: Path | None = None) -> None:
        self._project.require_enabled()
        if not self.folder.is_dir():
            self._project.prepare_notes()
        path = confined(path or self._path_of(record), self._project.notes)
        # A learned file can be learned again, and there are thousands: don't wait for the disk.
        write_bytes(path, _render(record).encode(), durable=record.kind != "code")

    def unseen(self, records: list[Record]) -> list[Record]:
        """Those that were never captured before. Skipping the rest lets edits and pruning last."""
        seen = _ids(self._captured_list) | self.forgotten() if records else set()
        return list({each.id: each for each in records if each.id not in seen}.values())

    def keep(self, captured: list[Record]) -> None:
        for record in captured:
            self.save(record)
        _add_ids(self._captured_list, (each.id for each in captured))

    def take_back(self, is_wrong: Callable[[Record], bool]) -> None:
        """Delete these, as if they were never captured: a turn that is redone brings them again."""
        ids = set()
        for entry in markdown_files(self.folder):
            with suppress(Refused):
                if (record := read_observation(Path(entry.path))) and is_wrong(record):
                    ids.add(record.id)
                    os.unlink(entry.path)
        if ids:
            with locked(self._captured_list):
                kept = sorted(_ids(self._captured_list) - ids)
                write_bytes(self._captured_list, "".join(f"{each}\n" for each in kept).encode())

    def forgotten(self) -> set[str]:
        return _ids(self.forgotten_list)

    def note_forgotten(self, ids: Iterable[str]) -> None:
        _add_ids(self.forgotten_list, ids)

    def _path_of(self, record: Record) -> Path:
        if record.kind == "code":
            return self.code_folder / f"{slug(next(iter(record.files))[-40:])}-{record.id}.md"
        name = f"{clock.local(record.at):%Y-%m-%d}-{slug(record.text, 40)}-{record.id}.md"
        return self.folder / name

    def _own(self, name: str) -> Path:
        return confined(self._project.notes / FOLDER / name, self._project.notes)


def markdown_files(folder: Path) -> Iterator[os.DirEntry[str]]:
    if folder.is_dir():
        for entry in os.scandir(folder):
            is_note = entry.name.lower().endswith(".md") and not entry.name.startswith(".")
            if is_note and entry.is_file(follow_symlinks=False):
                yield entry


def read_observation(path: Path) -> Record | None:
    """None if the file is gone or was emptied."""
    head, body = front_matter.split((read_text(path, limit=FILE_LIMIT) or "").lstrip())
    if not (text := scrub(body).strip()):
        return None
    front = _read_front(scrub(head), path)
    kind = next((each for each in OBSERVED_KINDS if each == front.kind.lower()), None)
    if kind is None:
        raise Refused(f"{path} has the kind {front.kind!r}. Use {', '.join(OBSERVED_KINDS)}.")
    files = [front.files] if isinstance(front.files, str) else front.files
    return Record(
        id=front.id or id_from(OBSERVATION, path.name),
        kind=kind,
        text=text,
        at=_read_time(front.at, path),
        session=front.session,
        files=files if isinstance(files, dict) else dict.fromkeys(files, ""),
        source=front.source,
        exchange=front.exchange,
        work=front.work,
    )


def _read_front(head: str, path: Path) -> _Front:
    try:
        given = {name.lower(): value for name, value in front_matter.parse(head).items() if value}
        front = msgspec.convert(given, _Front, strict=False)
    except (Refused, msgspec.ValidationError) as error:
        raise Refused(f"Mend the front matter of {path}. {error}") from error
    if front.format > FORMAT:
        raise Refused(f"{path} was written by a newer cockpit. Upgrade to read it.")
    return front


def _read_time(written: str | None, path: Path) -> float:
    try:
        moment = datetime.fromisoformat(written) if written else path.stat().st_mtime
        return clock.local(moment).timestamp()
    except (ValueError, OverflowError) as error:
        raise Refused(f"{path} has the unclear time {written!r}. Use YYYY-MM-DD.") from error


def _render(record: Record) -> str:
    import yaml

    fields = msgspec.to_builtins(record) | {"at": clock.iso(record.at)}
    front = {"format": FORMAT} | {name: fields[name] for name in fields if name != "text"}
    header = yaml.safe_dump(front, sort_keys=False, allow_unicode=True, width=1000)
    return f"---\n{header}---\n{record.text}\n"


def _ids(path: Path) -> set[str]:
    return set((read_bytes(path) or b"").decode("utf-8-sig", errors="replace").split())


def _add_ids(path: Path, ids: Iterable[str]) -> None:
    if lines := "".join(f"{each}\n" for each in ids):
        append_bytes(path, lines.encode())
