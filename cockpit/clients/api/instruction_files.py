"""What a client loads by itself: skills, instruction files and the user's own hooks."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from cockpit.base.files import read_bytes
from cockpit.base.folders import is_inside
from cockpit.prose.markdown import outside_fences

_NOT_PROSE = re.compile(r"(?s)<!--.*?(?:-->|\Z)|`[^`\n]*+`")
_IMPORT = re.compile(r"(?<![^\s*_(\ufeff])@([^\s*)]{1,400})")
_IMPORT_DEPTH = 5


class SkippedFile(Struct, frozen=True):
    """Why a client does not read an `AGENTS.md`."""

    reason: str
    culprit: Path | None = None  # the file that it reads instead
    importer: Path | None = None  # a line that imports `AGENTS.md` into this file mends it


def _never(agents: Path, root: Path) -> SkippedFile | None:
    return None


def _always(file: Path, event: str, place: tuple[int, int]) -> bool:
    return True


class InstructionFiles(Struct, frozen=True):
    """`INSTRUCTION_FILES` in `cockpit.clients.NAME.loading`.

    Paths are relative to the project. Personal ones are relative to its settings, or to `~`.
    """

    skill_folders: tuple[str, ...]
    personal_skill_folders: tuple[str, ...]
    built_in_skills: tuple[str, ...] = ()
    command_folders: tuple[str, ...] = ()  # of custom commands, which it offers as skills
    skill_fields: tuple[str, ...] = ()  # a skill whose front matter lacks one is left out
    skill_may_have_bom: bool = True
    skills_run_commands: bool = False
    hook_files: tuple[str, ...] = ()
    personal_hook_files: tuple[str, ...] = ()
    trusts_hook: Callable[[Path, str, tuple[int, int]], bool] = _always
    json_comments: bool = False  # elsewhere one comment or trailing comma silences a whole file
    command_settings: tuple[str, ...] = ()  # other keys of a hook file that can start a command
    prompt_hook_file: str | None = None  # where a hook that asks a model goes
    skips: Callable[[Path, Path], SkippedFile | None] = (
        _never  # given `AGENTS.md` and the project's root
    )


def instructions_in(path: Path, root: Path) -> str:
    """An instruction file's text, or nothing if a link in the project leads out of it."""
    if not path.is_file() or (path.is_relative_to(root) and not is_inside(path, root)):
        return ""
    return (read_bytes(path) or b"").decode("utf-8-sig", errors="replace").strip()


def is_imported(wanted: Path, files: Iterable[Path], root: Path) -> bool:
    """Whether one of `files` is `wanted`, or reaches it through `@path` imports."""
    seen = set(files)
    level = set(seen)
    for _ in range(_IMPORT_DEPTH):
        level = {found for path in level for found in _imports(path, root)} - seen
        seen |= level
    return os.path.realpath(wanted) in map(os.path.realpath, seen)


def _imports(path: Path, root: Path) -> Iterable[Path]:
    unfenced = "\n".join(line for _, line in outside_fences(instructions_in(path, root)))
    prose = _NOT_PROSE.sub(" ", unfenced).replace("\0", " ")
    for name in _IMPORT.findall(prose):
        target = path.parent / os.path.expanduser(name.partition("#")[0].rstrip(".,;:"))
        if os.path.isfile(target) and is_inside(target, root):
            yield target.resolve()
