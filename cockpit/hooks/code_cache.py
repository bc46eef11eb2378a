"""A quicker start for a hook's slow path, which spends more time loading than working.

One file in `__pycache__` holds the bytecode of the modules that hooks import and their compiled
regular expressions, which Python itself never stores. It is trusted as far as the `.pyc` files
beside it, and like them it is checked against each source file and may be deleted at any time.
"""

import _sre  # type: ignore[import-not-found]
import gc
import marshal
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import cache_from_source, spec_from_file_location
from types import CodeType, FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATH = cache_from_source(__file__, optimization="hooks")
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_OWNER = (sys.version, _PACKAGE)  # what the cache is valid for
_re: "Any" = re  # for its private parts


@contextmanager
def quick_imports() -> Iterator[None]:
    """Put it around the import of the rest of the package, and the work that follows."""
    gc.disable()  # this process is too short-lived to gain from it
    cache = _Cache()
    sys.meta_path.insert(0, cache)
    _re._compiler.compile = cache.compile_pattern
    _import_msgspec()
    yield
    if cache.has_grown and cache.is_writable:
        cache.save()


def _import_msgspec() -> None:
    """It needs no `typing_extensions`, but loads it wherever it is installed, and `inspect` too."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import msgspec  # noqa: F401
        finally:
            del sys.modules["typing_extensions"]


class _Cache:
    def __init__(self) -> None:
        self.modules: dict[str, tuple[object, bytes]] = {}  # by file: its stamp, and its code
        self.patterns: dict[tuple[str | bytes, int], tuple[object, ...]] = {}
        self.has_grown = False
        self.is_writable = not sys.dont_write_bytecode and os.access(os.path.dirname(PATH), os.W_OK)
        self._compile_anew = _re._compiler.compile
        with suppress(OSError, EOFError, ValueError, TypeError), open(PATH, "rb") as file:
            owner, modules, patterns = marshal.loads(file.read())
            if owner == _OWNER:
                self.modules, self.patterns = modules, patterns

    def save(self) -> None:
        from pathlib import Path

        from cockpit.base.files import write_bytes

        content = marshal.dumps((_OWNER, self.modules, self.patterns))
        with suppress(OSError):
            write_bytes(Path(PATH), content, private=False)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        """The import system's question to an entry of `sys.meta_path`."""
        if name.startswith("cockpit."):
            stem = _PACKAGE + name.removeprefix("cockpit").replace(".", os.sep)
            for file in (f"{stem}.py", f"{stem}{os.sep}__init__.py"):
                with suppress(OSError):
                    return spec_from_file_location(name, file, loader=_Loader(name, file, self))
        return None

    def compile_pattern(self, source: str | bytes, flags: int = 0) -> "re.Pattern[Any]":
        if parts := self.patterns.get((source, flags)):
            return _sre.compile(source, *parts)  # type: ignore[no-any-return]
        pattern: re.Pattern[Any] = self._compile_anew(source, flags)
        if self.is_writable and _is_from_source_code(source) and (parts := _parts(pattern, flags)):
            self.patterns[source, int(flags)], self.has_grown = parts, True
        return pattern


class _Loader(SourceFileLoader):
    def __init__(self, name: str, file: str, cache: _Cache) -> None:
        super().__init__(name, file)
        status = os.stat(file)
        self._cache, self._stamp = cache, (status.st_ino, status.st_mtime_ns, status.st_size)

    def get_code(self, fullname: str | None) -> CodeType | None:
        cache = self._cache
        stamp, stored = cache.modules.get(self.path, (None, b""))
        if stamp == self._stamp:
            return marshal.loads(stored)  # type: ignore[no-any-return]
        if stamp:  # an upgrade, after which old patterns would pile up
            cache.patterns.clear()
        code = super().get_code(self.name)
        if cache.is_writable:
            cache.modules[self.path], cache.has_grown = (self._stamp, marshal.dumps(code)), True
        return code


def _is_from_source_code(source: object) -> bool:
    """A pattern that is built at run time may quote the user's text, and is never stored."""
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_globals is vars(re):
        frame = frame.f_back
    for caller in filter(None, (frame, frame and frame.f_back)):  # the first may be a mere helper
        constants = (*caller.f_code.co_consts, *caller.f_globals.values())
        if caller.f_code.co_name == "<module>" or any(each is source for each in constants):
            return True
    return False


def _parts(pattern: "re.Pattern[Any]", flags: int) -> tuple[object, ...] | None:
    """What `_sre.compile` makes the same pattern from. None in a Python where that has changed."""
    with suppress(AttributeError, TypeError, RuntimeError):
        code = [*map(int, _re._compiler._code(_re._parser.parse(pattern.pattern, flags), flags))]
        names = {number: name for name, number in pattern.groupindex.items()}
        by_number = tuple(map(names.get, range(pattern.groups + 1)))
        parts = pattern.flags, code, pattern.groups, dict(pattern.groupindex), by_number
        if _sre.compile(pattern.pattern, *parts) == pattern:
            return parts
    return None
