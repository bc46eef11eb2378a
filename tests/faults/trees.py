"""Listing a folder's files, and putting them back as they were."""

import os
import shutil
import stat
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    mode: int
    time: int  # 0 for a folder

    @property
    def is_folder(self):
        return stat.S_ISDIR(self.mode)


def entries(folder):
    """Each path below `folder`, parents first. Links are not followed."""
    found = {}
    for entry in os.scandir(folder):
        status = entry.stat(follow_symlinks=False)
        if stat.S_ISDIR(status.st_mode):
            found |= {entry.path: Entry(status.st_mode, 0), **entries(entry.path)}
        else:
            found[entry.path] = Entry(status.st_mode, status.st_mtime_ns)
    return found


def files(folder):
    return [Path(path) for path, entry in entries(folder).items() if stat.S_ISREG(entry.mode)]


class Saved:
    def __init__(self, root):
        self.root, self.entries = root, entries(root)
        self.contents = {str(path): path.read_bytes() for path in files(root)}

    def restore(self):
        """Only what differs, which is quicker than copying it all."""
        for path, entry in entries(self.root).items():
            if entry != self.entries.get(path) and os.path.lexists(path):
                remove = shutil.rmtree if entry.is_folder else os.unlink
                remove(path)
        for path, entry in self.entries.items():
            if os.path.lexists(path):
                continue
            if entry.is_folder:
                os.mkdir(path)
            else:
                Path(path).write_bytes(self.contents[path])
                os.utime(path, ns=(entry.time, entry.time))
            os.chmod(path, entry.mode)
