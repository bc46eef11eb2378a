"""Taking forgotten messages out of every file that the cockpit has already written.

The sweep knows folders and file types, not features, so a new kind of note or cache is covered
from its first day: quotations are blanked in notes and state, and a cache with one is deleted.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cockpit.base import records, stores
from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint, locked, write_bytes
from cockpit.base.folders import cache_dir, state_dir
from cockpit.base.text import slug
from cockpit.carry.ledger import ledger_paths
from cockpit.carry.note import CarryNote
from cockpit.decisions.adr import FILE_NAME, adr_files
from cockpit.decisions.files import logs
from cockpit.handoff.page.blocks import keeping_sums
from cockpit.handoff.page.store import find_page, page_lock
from cockpit.memory.quotations import BLANK, Quotations
from cockpit.repo.project import Project, find_project
from cockpit.said.store import Said, said_path
from cockpit.sessions.forgotten import forgotten_in
from cockpit.threads.log import log_path
from cockpit.threads.model import Named, Worked
from cockpit.threads.names import name_from

_JSON_STRING = re.compile(
    r'("(?:text|name|thread|to|sender_name)"\s*:\s*)?("(?:[^"\\\n]|\\.)*+")(\s*:)?'
)
_KEYWORD = re.compile(r"[a-z_-]+")  # a status or a tag, which a forgotten "done" must not blank
# A plain word counts as a thread's name only where one stands: as a whole value, in a heading, in
# a snapshot's front matter or block, and before a session's id in the day's log.
_AS_A_NAME = (
    r"(?m)\ANAME\Z|(?<=## )NAME(?=\r?$)"
    r'|(?<=^thread: ")NAME(?=")|(?<=^Thread )NAME(?=: )|\bNAME(?= \([\w-]{8}\))'
)
_NAMED_FROM = 24  # the words at the start of a request, of which a thread's name is made
_NOT_CACHES_OF_TEXT = (stores.MODELS, stores.VOCABULARIES)


def sweep(project: Project, quotations: Quotations, requests: Sequence[str]) -> None:
    """Call it once the list has the messages. Threads named after `requests` are renamed."""
    names, checkouts = _names_made_from(project, requests), _checkouts(project)
    adrs = dict(pair for each in checkouts for pair in _adrs_named_after(each, quotations))

    def blanked(text: str) -> str:
        for old, new in adrs.items():  # which other records link to
            text = text.replace(old.name, new.name)
        return _renamed(quotations.blanked(text), names)

    def rewrite(paths: Iterable[Path]) -> None:
        for path in paths:
            _rewrite(path, blanked)

    _remove_from_said(project)
    carry = CarryNote(project).path
    with locked(carry):
        rewrite([carry, *ledger_paths(carry)])
    with page_lock(project):
        rewrite(dict.fromkeys(path for each in checkouts for path in _written_files(each)))
        rewrite([*_under(project.notes), *_state_files(project)])
    for old, new in adrs.items():
        old.rename(new)
    for path in _cache_files(project):
        text = _plain_text(path)
        if quotations.may_be_in(text) or any(name in text for name in names):
            path.unlink(missing_ok=True)


def _remove_from_said(project: Project) -> None:
    """The message goes whole, or a digest would quote the user as saying "(forgotten)"."""
    forgotten = forgotten_in(project)

    def is_forgotten(said: Said) -> bool:
        texts = (said.whole, *reversed(said.pasted), f"{said.question} {said.text}")
        return any(forgotten.is_quoted_in(each, said.at, by_the_user=True) for each in texts)

    for path in _under(said_path(project, "any").parent):
        with locked(path):
            stored = records.read_log(path, Said)
            if (kept := [each for each in stored if not is_forgotten(each)]) != stored:
                write_bytes(path, b"".join(records.encode(each) + b"\n" for each in kept))


def _rewrite(path: Path, change: Callable[[str], str]) -> None:
    def changed(text: str) -> str:
        return _in_json(text, change) if _is_json(path, text) else keeping_sums(text, change)

    if changed(text := _read(path)) != text:
        with locked(path):
            write_bytes(path, changed(_read(path)).encode(errors="surrogateescape"))


def _in_json(text: str, change: Callable[[str], str]) -> str:
    """Change each string where it stands, so that layout, keys and torn lines stay as they are."""

    def changed(found: re.Match[str]) -> str:
        label, literal, is_key = found.groups("")
        value = _decoded(literal)
        if is_key or (not label and _KEYWORD.fullmatch(value) and "-" not in value):
            return found[0]
        new = change(value)
        return found[0] if new == value else label + json.dumps(new, ensure_ascii=False)

    return _JSON_STRING.sub(changed, text)


def _plain_text(path: Path) -> str:
    text = _read(path)
    if not _is_json(path, text):
        return text
    return "\n".join(_decoded(literal) for _, literal, key in _JSON_STRING.findall(text) if not key)


def _decoded(literal: str) -> str:
    try:
        return str(json.loads(literal))
    except ValueError:
        return literal[1:-1]


def _is_json(path: Path, text: str) -> bool:
    return path.suffix in (".json", ".jsonl") or text.startswith('{"')


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="surrogateescape")
    except FileNotFoundError:
        return ""


def _names_made_from(project: Project, requests: Sequence[str]) -> dict[str, str]:
    """Each such name that a thread has had, with the thread's id, which takes its place."""
    openings = [slug(request, 1000).split("-")[:_NAMED_FROM] for request in requests]
    entries: list[Named | Worked] = records.read_log(log_path(project), Named | Worked)  # type: ignore[arg-type]
    branches = {each.branch for each in entries if isinstance(each, Worked)}

    def is_made_from(name: str, opening: list[str]) -> bool:
        if name.isalpha():  # Many requests hold any one word.
            return name == name_from(" ".join(opening))
        *whole, last = re.sub(r"-\d+$", "", name).split("-")  # the last word may be cut short
        return set(whole) <= set(opening) and any(word.startswith(last) for word in opening)

    named = (each for each in entries if isinstance(each, Named) and each.name not in branches)
    return {
        each.name: each.thread
        for each in named
        if any(is_made_from(each.name, words) for words in openings)
    }


def _renamed(text: str, names: dict[str, str]) -> str:
    for old, new in names.items():
        if old in text:
            pattern = _AS_A_NAME if old.isalpha() else r"(?<![\w/-])NAME(?![\w/-])"
            text = re.sub(pattern.replace("NAME", re.escape(old)), new, text)
    return text


def _checkouts(project: Project) -> list[Project]:
    """Its worktrees and clones, each of which may hold a page and decisions of its own."""
    worktrees = [each.root for each in project.checkout.worktrees] if project.checkout else []
    found = {project.root: project}
    for root in filter(Path.is_dir, (*worktrees, *project.known_roots)):
        with suppress(Refused):
            if root not in found and (other := find_project(root)).id == project.id:
                found[root] = other
    return list(found.values())


def _written_files(checkout: Project) -> Iterator[Path]:
    """What commands write outside the notes folder."""
    yield from (log.path for log in logs(checkout))
    yield from (adr.path for adr in adr_files(checkout))
    with suppress(Refused):  # A link that is not followed was not written through either.
        yield find_page(checkout)


def _adrs_named_after(checkout: Project, quotations: Quotations) -> Iterator[tuple[Path, Path]]:
    """Each ADR whose title, and so its file's name, quotes a message, with a new name."""
    for _, path, _ in adr_files(checkout):
        name, title = re.fullmatch(FILE_NAME, path.name), re.search(r"(?m)^# .*", _read(path))
        is_quoting = title and BLANK in quotations.blanked(title[0])
        if is_quoting and name and name["words"] and not name["words"].startswith("forgotten"):
            number = path.name[: name.start("words")]
            yield path, path.with_stem(f"{number}forgotten-{fingerprint(path.name, 2)}")


def _state_files(project: Project) -> Iterator[Path]:
    others = [state_dir() / "projects", *map(_folder, (stores.LOCKS, stores.SPARE_LEDGERS))]
    yield from _under(state_dir(), but=others)
    yield from _under(project.state)


def _cache_files(project: Project) -> Iterator[Path]:
    """All but the index, which its owner cleans in place."""
    others = [cache_dir() / "projects", *map(_folder, _NOT_CACHES_OF_TEXT)]
    yield from _under(cache_dir(), but=others)
    indexes = set(stores.INDEXES.files())
    yield from (path for path in _under(project.cache) if path not in indexes)


def _folder(store: stores.Store) -> Path:
    return Path(store.folder)


def _under(top: Path, *, but: Iterable[Path] = ()) -> Iterator[Path]:
    """Its regular files. A link is not followed, and a vault's `.git` is not ours."""
    for folder, folders, names in os.walk(top):
        folders[:] = [it for it in folders if it != ".git" and Path(folder, it) not in but]
        paths = (Path(folder, name) for name in names)
        yield from (path for path in paths if path.is_file() and not path.is_symlink())
