from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.files import locked


def take(path):
    with locked(path, timeout=0):
        return True


def test_a_thread_may_nest_a_lock_that_keeps_other_threads_out(tmp_path):
    note = tmp_path / "note.md"
    with ThreadPoolExecutor(1) as other:
        with locked(note):
            assert take(note)
            with pytest.raises(Refused, match="holding"):
                other.submit(take, note).result()

        assert other.submit(take, note).result()


def test_a_lock_is_released_after_a_failure_which_keeps_its_own_name(tmp_path):
    with pytest.raises(TimeoutError), locked(tmp_path / "note.md"):
        raise TimeoutError

    with ThreadPoolExecutor(1) as other:
        assert other.submit(take, tmp_path / "note.md").result()


def test_a_dashboard_left_open_from_a_release_that_used_filelock_is_waited_for(tmp_path):
    take(tmp_path / "note.md")
    [lock] = Path(stores.LOCKS.folder).glob("*.lock")

    with FileLock(lock), pytest.raises(Refused, match="holding"):
        take(tmp_path / "note.md")
