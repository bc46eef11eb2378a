"""The files that a sandbox puts where an agent must not create one, such as `.bashrc`.

On Linux, Claude Code mounts the null device over a dozen such names in the project while a command
runs. Outside the sandbox, each shows meanwhile as an empty file that nobody may write.
"""

import os
import stat

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def is_placeholder(path: str | os.PathLike[str]) -> bool:
    try:
        status = os.lstat(path)
    except OSError:
        return False
    is_sealed = stat.S_ISREG(status.st_mode) and not (status.st_size or status.st_mode & _WRITABLE)
    return is_sealed or stat.S_ISCHR(status.st_mode)
