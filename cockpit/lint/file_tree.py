"""A set of files, looked up as people name them: whole, by their ending, or by a pattern."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property


class FileTree:
    def __init__(self, files: Iterable[str]) -> None:
        self.files = set(files)

    @cached_property
    def folders(self) -> set[str]:
        folders: set[str] = set()
        for file in self.files:
            while (file := file.rpartition("/")[0]) and file not in folders:
                folders.add(file)
        return folders

    @cached_property
    def extensions(self) -> set[str]:
        return {posixpath.splitext(name)[1] for name in self._by_name} - {""}

    @cached_property
    def stems(self) -> set[str]:
        """The names of files and folders, in lower case and without extensions."""
        return {name.partition(".")[0] for name in self._by_name}

    def __contains__(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def ending_with(self, path: str) -> list[str]:
        """The files and folders that `path` may mean, in any letter case, the shortest first."""
        ending = f"/{path.lower()}"
        named = self._by_name.get(ending.rpartition("/")[2], ())
        return sorted((each for each in named if f"/{each.lower()}".endswith(ending)), key=len)

    def matching(self, pattern: str) -> Iterator[str]:
        """Brackets are literal here, as in `app/[slug]/*.tsx`, or else a set of characters."""
        loose = pattern.lower().replace("**/", "*").replace("**", "*")
        piece = max(loose.replace("?", "*").replace("[", "*").replace("]", "*").split("*"), key=len)
        for lowered, path in self._lowered:
            if piece in lowered and any(
                fnmatchcase(lowered, f"*/{each}") for each in (loose.replace("[", "[[]"), loose)
            ):
                yield path

    def named(self, *names: str) -> list[str]:
        return [path for name in names for path in self.ending_with(name) if path in self.files]

    def passes_through_file(self, path: str) -> bool:
        """Git lists a submodule and a link to a folder as files, and knows nothing below them."""
        while path := path.rpartition("/")[0]:
            if path in self.files:
                return True
        return False

    @cached_property
    def _lowered(self) -> list[tuple[str, str]]:
        return [(f"/{path.lower()}", path) for path in sorted(self.files | self.folders)]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self.files | self.folders:
            by_name[path.rpartition("/")[2].lower()].append(path)
        return by_name
