"""A stand-in for macOS on Linux, in every Python that starts with this folder on `PYTHONPATH`.

The cockpit's modules are told that the system is `darwin`, find no `/proc`, and get the errors that
psutil raises there. In the temporary folder, Python ignores the letter case of paths. The kernel,
file events, and programs such as git remain Linux's.
"""

import builtins
import errno
import io
import os
import sys

_TEMPORARY = os.path.realpath(os.environ.get("TMPDIR") or "/tmp") + "/"
_F_GETPATH = 50
_PSUTILS_ERRORS = {"cmdline": SystemError, "cwd": OSError, "open_files": RuntimeError}
_TAKE_A_PATH = "access chdir listdir lstat mkdir open readlink scandir stat unlink utime"
_import, _open = builtins.__import__, builtins.open
_listdir, _lstat, _readlink = os.listdir, os.lstat, os.readlink


class Disguised:
    """A module with some of its attributes replaced."""

    def __init__(self, module, **replaced):
        vars(self).update(replaced, _module=module)

    def __getattr__(self, name):
        return getattr(self._module, name)

    def __setattr__(self, name, value):
        setattr(self._module, name, value)


def _sys(module):
    return Disguised(module, platform="darwin")


def _fcntl(module):
    def fcntl(descriptor, command, argument=0):
        if command == _F_GETPATH:
            return os.fsencode(_readlink(f"/proc/self/fd/{descriptor}")).ljust(len(argument), b"\0")
        if command in (module.F_SETLEASE, module.F_SETSIG):
            raise AttributeError("macOS has no leases")
        return module.fcntl(descriptor, command, argument)

    return Disguised(module, fcntl=fcntl, F_GETPATH=_F_GETPATH)


def _psutil(module):
    """The first process cannot be read, nor can any that is started under the name `unreadable`."""

    def failing(method, error):
        def call(process):
            if _is_cockpit_asking() and (process.pid == 1 or _is_named_unreadable(process.pid)):
                raise error("the stand-in's unreadable process")
            return method(process)

        return call

    if not hasattr(module.Process, "on_macos"):
        module.Process.on_macos = True
        for name, error in _PSUTILS_ERRORS.items():
            setattr(module.Process, name, failing(getattr(module.Process, name), error))
    return module


_DISGUISES = {"sys": _sys, "fcntl": _fcntl, "psutil": _psutil}


def _is_named_unreadable(pid):
    with _open(f"/proc/{pid}/cmdline", "rb") as file:
        return file.read().startswith(b"unreadable\0")


def _is_cockpit_asking(unless=()):
    """Whether the nearest caller that is not a library is the cockpit, rather than a test."""
    frame = sys._getframe()
    while frame:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package in ("cockpit", "tests", *unless):
            return package == "cockpit"
        frame = frame.f_back
    return False


def _importing(name, globals=None, locals=None, fromlist=(), level=0):
    module = _import(name, globals, locals, fromlist, level)
    if name in _DISGUISES and (globals or {}).get("__name__", "").startswith("cockpit."):
        return _DISGUISES[name](module)
    return module


def _as_on_disk(path):
    """The path with the letter case of each part that exists."""
    try:
        _lstat(path)
    except FileNotFoundError:
        folder, name = os.path.split(path)
        folder = _as_on_disk(folder)
        try:
            name = next(each for each in _listdir(folder) if each.lower() == name.lower())
        except (OSError, StopIteration):
            return os.path.join(folder, name)
        return os.path.join(folder, name)
    except (OSError, ValueError):
        pass
    return path


def _translated(path):
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str):
        return path
    if f"{text}/".startswith("/proc/") and _is_cockpit_asking(unless=["psutil"]):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), text)
    if text.startswith(_TEMPORARY) and (on_disk := _as_on_disk(text)) != text:
        return on_disk
    return path


def _translating(function):
    def call(*arguments, **options):
        return function(*map(_translated, arguments[:1]), *arguments[1:], **options)

    return call


def _renaming(function):
    return lambda old, new, **options: function(_translated(old), _translated(new), **options)


builtins.__import__ = _importing
builtins.open = io.open = _translating(_open)
os.rename, os.replace = _renaming(os.rename), _renaming(os.replace)
for _name in _TAKE_A_PATH.split():
    setattr(os, _name, _translating(getattr(os, _name)))
