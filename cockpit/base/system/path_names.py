"""Short names for paths, spelled as git spells them, so that notes read alike on every system."""

import ntpath
import os
import posixpath
import re
from pathlib import PurePath, PureWindowsPath


def is_windows_path(path: str) -> bool:
    """Whether it starts at a drive or a network share."""
    return path[1:3] in (":\\", ":/") or path.startswith("\\\\")


def whole_path(folder: str, path: str) -> str:
    """`path` as seen from `folder`, in one spelling. Each may come from another system."""
    if is_windows_path(folder) and path.startswith("/"):
        if not re.match("/[A-Za-z](?:/|$)", path):  # one of Git Bash's own, such as /tmp
            return posixpath.normpath(path)
        path = f"{path[1]}:/{path[3:]}"
    elif not (is_windows_path(folder) or is_windows_path(path)):
        return os.path.normpath(os.path.join(folder, path))
    whole = re.sub(r"^\\\\\?\\(?=.:)", "", ntpath.normpath(ntpath.join(folder, path)))
    return whole[0].upper() + whole[1:]


def name_from(folder: PurePath, path: PurePath | str) -> str:
    """The way from `folder` to `path`, with any `..`. To another drive it is the whole path."""
    relpath = ntpath.relpath if isinstance(folder, PureWindowsPath) else os.path.relpath
    try:
        return type(folder)(relpath(path, folder)).as_posix()
    except ValueError:
        return type(folder)(path).as_posix()


def all_names(folder: PurePath, path: PurePath) -> set[str]:
    """Each way in which an agent in `folder` may write the path, for a rule to be tried on."""
    names = (path, type(folder)(name_from(folder, path)))
    return {spelling for name in names for spelling in (str(name), name.as_posix())}


def name_within(folder: PurePath, path: str) -> str:
    """`path` less `folder`, or unchanged if it lies elsewhere."""
    rest = re.sub(f"^{_spellings(folder)}", "", path)
    return rest if rest == path else type(folder)(rest).as_posix()


def without_folder(folder: PurePath, text: str, instead: str = "") -> str:
    """Text, such as a command, in which no path starts with `folder` any more."""
    return re.sub(_spellings(folder), instead, text)


def with_drive(folder: PurePath, path: str) -> str:
    """On Windows, `C:/code` for Git Bash's `/c/code`."""
    return re.sub("^/([A-Za-z])/", r"\1:/", path) if folder.drive else path


def _spellings(folder: PurePath) -> str:
    """A pattern for the folder and the separator after it."""
    if not isinstance(folder, PureWindowsPath) or not folder.drive.endswith(":"):
        return re.escape(f"{folder}{os.sep}")
    # Either separator and any letter case will do, and so will Git Bash's name for the drive.
    below = "".join(rf"{re.escape(part)}[\\/]+" for part in folder.parts[1:])
    return rf"(?i:(?:{folder.drive}|/{folder.drive[0]})[\\/]+{below})"
