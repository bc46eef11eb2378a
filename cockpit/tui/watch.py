"""A watcher of folders, which polls where the system sends no events."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from threading import Event

from cockpit.base.system.paths import file_systems, real_path

_REST = 10  # after each change, rest this many times the CPU that dealing with it took
_LONGEST_REST = 2.0
# File systems on which a write by another machine, or by a container's host, raises no event.
_SILENT_MOUNTS = (
    *("nfs", "cifs", "smb", "afpfs", "afs", "webdav", "ceph", "lustre", "gpfs", "beegfs"),
    *("9p", "drvfs", "vboxsf", "virtiofs", "prl_fs", "fakeowner", "fuse.", "macfuse", "osxfuse"),
)


class Watch:
    """Iterating gives each set of changed paths, and None whenever anything may have changed.

    None comes whenever the watch is set. An empty set comes every `tick` seconds, and `folders` is
    then asked again. The watcher wakes every `step_ms`, which is most of what idling costs.
    """

    def __init__(
        self,
        folders: Callable[[], Iterable[Path]],
        *,
        recursive: bool,
        step_ms: int,
        tick: float,
        on_polling: Callable[[], object] = lambda: None,
    ) -> None:
        self._folders, self._recursive, self._tick = folders, recursive, tick
        self._step_ms, self._on_polling = step_ms, on_polling
        self._polling = False
        self._stopped = Event()

    def stop(self) -> None:
        self._stopped.set()

    def __iter__(self) -> Iterator[set[str] | None]:
        while not self._stopped.is_set():
            try:
                for changed in self._until_folders_change():
                    started = time.thread_time()
                    yield changed
                    spent = time.thread_time() - started
                    self._stopped.wait(min(spent * _REST, _LONGEST_REST) if changed else 0)
            except FileNotFoundError:
                self._stopped.wait(0.1)  # a folder went while its watch was being set
            except (OSError, RuntimeError):
                if self._polling:
                    yield None
                    self._stopped.wait(self._tick)
                else:
                    self._polling = True
                    self._on_polling()

    def _until_folders_change(self) -> Iterator[set[str] | None]:
        from watchfiles import watch

        folders = self._existing()
        # macOS reports a change by its real path, and Linux under one name of a folder with two.
        real = {str(folder): str(real_path(folder)) for folder in folders}
        batches = watch(
            *set(real.values()),
            watch_filter=None,
            debounce=150,
            step=self._step_ms,
            stop_event=self._stopped,
            rust_timeout=500,
            yield_on_timeout=True,
            recursive=self._recursive,
            ignore_permission_denied=True,
            force_polling=True if self._polling or _on_silent_mount(folders) else None,
            poll_delay_ms=1000,
        )
        if next(batches, None) is not None:  # only now is the watch set, so that nothing slips by
            yield None
        due = time.monotonic() + self._tick
        for batch in batches:
            if batch:
                yield {name for _, path in batch for name in _as_watched(path, real)}
            if time.monotonic() >= due:
                if self._existing() != folders:
                    return
                yield set()
                due = time.monotonic() + self._tick

    def _existing(self) -> dict[Path, int]:
        """With inodes, since the watch on a folder that was deleted and made again is dead."""
        return {path: path.stat().st_ino for path in self._folders() if os.path.exists(path)}


def _as_watched(path: str, real: Mapping[str, str]) -> list[str]:
    """A real path, by way of each watched folder that leads to it."""
    return [
        folder + path.removeprefix(target)
        for folder, target in real.items()
        if f"{path}{os.sep}".startswith(f"{target}{os.sep}")
    ] or [path]


def _on_silent_mount(folders: Iterable[Path]) -> bool:
    """watchfiles itself polls only on WSL, or if `WATCHFILES_FORCE_POLLING` is set."""
    return any(kind.startswith(_SILENT_MOUNTS) for kind in file_systems(folders))
