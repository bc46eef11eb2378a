"""Reading people's files, and writing them so that a crash leaves the old state or the new one."""

import codecs
import hashlib
import os
import re
import stat
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.system.busy_files import when_free
from cockpit.base.system.file_lock import exclusive
from cockpit.base.system.placeholders import is_placeholder
from cockpit.base.xdg import make_private

Stamp = tuple[int, int, int] | None

MIB = 1 << 20
FILE_LIMIT = 16 * MIB
_lock_timeout = 30.0
_held: set[tuple[str, int]] = set()  # each lock that this process has, and the thread that took it


def read_bytes(path: Path, *, limit: int = FILE_LIMIT) -> bytes | None:
    """The file's content, or None if there is no such file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            if is_placeholder(path):
                return None
            raise Refused(f"{path} is not a regular file. Move it out of the way.")
        if status.st_size > limit:
            raise Refused(f"{path} is over the limit of {limit / MIB:g} MiB. Shorten or split it.")
        return when_free(path.read_bytes)
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_text(path: Path, *, limit: int = FILE_LIMIT) -> str | None:
    """The file's text with no BOM and `\\n` line ends, or None if there is no such file."""
    content = read_bytes(path, limit=limit)
    return None if content is None else decode(content, str(path))


def decode(content: bytes, name: str) -> str:
    """UTF-8 as any editor saves it, with `name` for the message if it is something else."""
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refused(f"{name}, line {line}, is not UTF-8 text. Save it as UTF-8.") from error


def write_text(path: Path, text: str, *, private: bool = True) -> None:
    """The reverse of `read_text`: an existing file keeps its BOM and its line ends."""
    before = when_free(path.read_bytes) if path.is_file() else b""
    write_bytes(path, in_style_of(before, text.encode(errors="replace")), private=private)


def write_bytes(
    path: Path,
    content: bytes,
    *,
    private: bool = True,
    durable: bool = True,
    before_replace: Callable[[], None] | None = None,
) -> None:
    """Replace the file at the end of any symlinks, atomically, keeping its mode.

    A new file is for this user alone, unless `private` is false, as suits a repository.
    `before_replace` is called at the last moment, and may raise to leave the file alone.
    """
    target = Path(os.path.realpath(path))
    _make_parent(target, private=private)
    draft = target.with_name(f".{target.name[:64]}.{os.urandom(4).hex()}.tmp")
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with open(os.open(draft, flags, 0o600 if private else 0o666), "wb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            file.write(content)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if before_replace:
            before_replace()
        when_free(lambda: draft.replace(target))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if draft.exists():
            draft.unlink()


def append_bytes(path: Path, lines: bytes) -> None:
    """Add whole lines to a log of ours without reading it. A failed write is taken back."""
    _make_parent(path, private=True)
    flags = os.O_RDWR | os.O_CREAT | os.O_APPEND
    with locked(path), open(os.open(path, flags, 0o600), "r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 1, 0))
        rest = lines if file.read(1) in (b"", b"\n") else b"\n" + lines
        try:
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError as error:
            file.truncate(size)
            raise OSError(error.errno, error.strerror, str(path)) from error


def wait_for_locks(seconds: float) -> None:
    """Set how long this process waits for any lock. A hook cannot keep an agent waiting."""
    global _lock_timeout
    _lock_timeout = seconds


@contextmanager
def locked(path: Path, *, timeout: float | None = None) -> Iterator[None]:
    """Hold the lock for `path` around a read and the write that follows. A thread may nest it."""
    # A replace changes the inode, and lock files stay behind: so each has a file of its own, here.
    name = stores.LOCKS.location(fingerprint(os.path.realpath(path)))
    if (holder := (name, threading.get_ident())) in _held:
        yield
        return
    make_private(stores.LOCKS.folder)
    timeout = _lock_timeout if timeout is None else timeout
    with ExitStack() as stack:
        try:
            # Whoever is next holds the queue, or a busy writer would take the lock straight back.
            with exclusive(f"{name}.queue", timeout, poll=0.01):
                stack.enter_context(exclusive(f"{name}.lock", timeout, poll=0.002))
        except TimeoutError as error:
            raise Refused(f"Another cockpit process is holding {path}. Try again.") from error
        _held.add(holder)
        stack.callback(_held.remove, holder)
        yield


def stamp(path: os.PathLike[str]) -> Stamp:
    """What differs once the file has changed, or None if it cannot be seen."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def fingerprint(content: str | bytes, length: int = 12) -> str:
    """A short name for some content: a revision, a block's sum, a cache key."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:length]


def _make_parent(path: Path, *, private: bool) -> None:
    if private:
        make_private(path.parent)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)


def in_style_of(before: bytes, content: bytes) -> bytes:
    """`content`, which has `\\n` line ends, with the BOM and the line ends of `before`."""
    bom = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
    if b"\r" not in before:
        return bom + content
    # Even in a file of mixed line ends, each line that stays keeps the one that it had.
    pieces = re.split(rb"(\r\n?|\n)", before.removeprefix(bom))
    usual = Counter(pieces[1::2]).most_common(1)[0][0]
    ends: defaultdict[bytes, deque[bytes]] = defaultdict(deque)
    for line, end in zip(pieces[::2], pieces[1::2], strict=False):
        ends[line].append(end)
    *lines, last = content.split(b"\n")
    ended = (line + (ends[line].popleft() if ends[line] else usual) for line in lines)
    return bom + b"".join(ended) + last
