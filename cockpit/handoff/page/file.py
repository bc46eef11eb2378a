"""Reading and replacing a page's file, which people and agents edit at the same time as we do."""

import time
from contextlib import suppress
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, decode, in_style_of, read_bytes, write_bytes
from cockpit.base.system.open_files import is_open_for_writing
from cockpit.handoff.page.model import Page

PAGE_LIMIT = 4 * MIB
_SAVE_TAKES = 1.0  # seconds


class PageChanged(Exception):
    """Another program wrote to the file after it was read."""


def read_page_at(path: Path) -> Page:
    """The page in `path`, with U+FFFD for each byte that is not UTF-8."""
    content = read_bytes(path, limit=PAGE_LIMIT)
    return Page(path, _as_text(content or b"", path), exists=content is not None)


def replace_page(before: Page, after: Page, *, private: bool) -> None:
    """Write `after`, or raise `PageChanged` if the file no longer holds `before`."""
    path = after.path
    stored = read_bytes(path, limit=PAGE_LIMIT)
    if _as_text(stored or b"", path) != before.text:
        raise PageChanged
    # A line that was not edited keeps its bytes, even those that are not UTF-8.
    originals = {line.decode(errors="replace"): line for line in (stored or b"").splitlines()}
    lines = (
        originals.get(line) or line.encode(errors="replace") for line in after.text.split("\n")
    )
    content = b"\n".join(lines)
    if len(content) > PAGE_LIMIT:
        raise Refused(f"The page would pass the limit of {PAGE_LIMIT // MIB} MiB. Write less.")

    def check_unchanged() -> None:
        if is_open_for_writing(path) or read_bytes(path, limit=PAGE_LIMIT) != stored:
            raise PageChanged

    styled = in_style_of(stored or b"", content)
    write_bytes(path, styled, private=private, before_replace=check_unchanged)


def is_being_saved(path: Path) -> bool:
    """Whether an editor is between emptying the file and closing it.

    If the file were replaced then, the editor would write the rest to a file that has no name.
    """
    with suppress(OSError):
        status = path.stat()
        was_just_emptied = not status.st_size and abs(time.time() - status.st_mtime) < _SAVE_TAKES
        return was_just_emptied or is_open_for_writing(path)
    return False


def wait_until_saved(path: Path) -> bool:
    """False if a save is still under way after twice the time that one should take."""
    deadline = time.monotonic() + 2 * _SAVE_TAKES
    while is_being_saved(path):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _as_text(content: bytes, path: Path) -> str:
    if b"\0" in content[:4]:
        return decode(content, str(path))  # UTF-16, which this refuses by name
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
