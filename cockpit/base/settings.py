"""Settings: the defaults, overridden by the user's `config.toml`, then a project's `.cockpit.toml`.

Reading them never fails. A bad line is reported and has no effect, except that a garbled `enabled`
counts as `false`.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from cockpit.base.errors import Refused, explain
from cockpit.base.files import MIB, locked, read_bytes, read_text, write_text
from cockpit.base.folders import config_dir
from cockpit.base.redact import scrub
from cockpit.base.text import shorten

PROJECT_FILE = ".cockpit.toml"
NOTES_IN_REPO = "repo"
_PLAINLY_ON = r"""(?i)\W*enabled?\W+(?:true|yes|on|1)["']?\s*(?:#.*)?"""


class Settings(Struct, frozen=True):
    enabled: Annotated[bool, Meta(description="Whether notes are stored and delivered")] = True
    warn_at: Annotated[
        float, Meta(gt=0, le=1, description="The fill at which an agent is told to hand off")
    ] = 0.7
    notes: Annotated[
        str, Meta(description='Where notes live: a folder, such as a vault, or "repo"')
    ] = ""
    page: Annotated[
        str, Meta(description='The handoff page: a file or a folder in the worktree, or "notes"')
    ] = ""
    review_days: Annotated[int, Meta(ge=1, description="Days between carry reviews")] = 7
    keep_snapshots: Annotated[int, Meta(ge=1, description="Snapshots kept per project")] = 200
    memory_characters: Annotated[
        int, Meta(ge=0, description="The room for memories in a digest or at a prompt; 0 for none")
    ] = 1500
    recall_on_prompt: Annotated[
        bool, Meta(description="Whether every prompt brings matching memories, not only the first")
    ] = False
    client: Annotated[
        str, Meta(description="The client for headless runs; by default the first installed")
    ] = ""
    profiles: Annotated[
        dict[str, list[str]], Meta(description="Further config folders of each client")
    ] = {}
    limits: Annotated[
        dict[str, dict[Literal["window", "compacts_at"], Annotated[int, Meta(gt=0)]]],
        Meta(description="A model's window and compacts_at, by name or pattern"),
    ] = {}
    theme: Annotated[str, Meta(description="The dashboard's theme")] = "cockpit-dark"
    notify: Annotated[
        Literal["bell", "desktop", "off"], Meta(description="How the dashboard calls you")
    ] = "bell"
    ping_command: Annotated[
        str, Meta(description="A command that receives each ping as JSON on stdin")
    ] = ""


# A cloned repository must not be able to run a command, or to point the cockpit at another folder.
PROJECT_SETTINGS = (
    "enabled",
    "warn_at",
    "notes",
    "page",
    "review_days",
    "memory_characters",
    "recall_on_prompt",
)


class SettingLine(Struct, frozen=True):
    """One assignment in a settings file. One with a `problem` has no effect."""

    name: str  # empty if the line is not TOML
    value: object
    path: Path
    problem: str | None = None
    text: str | None = None  # of a line with a problem; None if the whole file is unreadable

    def garbles(self, name: str) -> bool:
        """Whether this may be a failed attempt to set `name`."""
        if not self.problem or self.text is None:
            return bool(self.problem)
        from difflib import get_close_matches

        # The words before `=` or `:`, since a setting may have slipped into another line or table.
        keys = re.findall(r"""^\W*+(\w++)|(?<!\w)(\w++)["']?\s*+[=:]""", self.text.lower())
        return bool(get_close_matches(name, map("".join, keys), cutoff=0.65))

    @property
    def switches_off(self) -> bool:
        return self.garbles("enabled") and not re.fullmatch(_PLAINLY_ON, self.text or "")


class SettingsFiles:
    """What the user's file and a project's say."""

    def __init__(self, project_root: Path | None = None) -> None:
        self._users = list(_read_lines(user_file()))
        self._projects = list(_read_lines(project_root / PROJECT_FILE)) if project_root else []

    @property
    def in_force(self) -> dict[str, SettingLine]:
        """The line that decides each setting. A project's `notes` is only a request."""
        lines: dict[str, SettingLine] = {}
        for layer in (self._users, [each for each in self._projects if each.name != "notes"]):
            lines |= {each.name: each for each in layer if not each.problem}
            for each in layer:
                if each.switches_off:
                    lines["enabled"] = SettingLine("enabled", False, each.path)
        return lines

    @property
    def settings(self) -> Settings:
        return msgspec.convert({name: each.value for name, each in self.in_force.items()}, Settings)

    @property
    def problems(self) -> list[str]:
        off = " Until that is mended, the cockpit is switched off in case it says so."
        return [
            scrub(f"{each.path}: {each.problem}{off if each.switches_off else ''}")
            for each in (*self._users, *self._projects)
            if each.problem
        ]

    @property
    def switch_off_project(self) -> bool:
        line = self.in_force.get("enabled")
        return line is not None and line.path != user_file() and not line.value

    @property
    def asks_for_repo_notes(self) -> bool:
        return any(each.name == "notes" and not each.problem for each in self._projects)

    @property
    def is_notes_garbled(self) -> bool:
        return "notes" not in self.in_force and any(each.garbles("notes") for each in self._users)


class Setting(Struct, frozen=True):
    name: str
    value: object
    source: str  # a file, or `default`
    about: str


def user_file() -> Path:
    return config_dir() / "config.toml"


def load_settings(project_root: Path | None = None) -> Settings:
    return SettingsFiles(project_root).settings


def settings_problems(project_root: Path | None = None) -> list[str]:
    return SettingsFiles(project_root).problems


def save_setting(name: str, value: object, *, project_root: Path | None = None) -> Path:
    """Change one setting, or remove it if `value` is None. Comments and the rest stay."""
    import tomlkit

    in_project = project_root is not None
    if value is not None and (problem := _problem(name, value, in_project=in_project)):
        raise Refused(problem)
    path = _unlinked(project_root / PROJECT_FILE) if project_root else user_file()
    with locked(path):
        if bad := next((each for each in _read_lines(path) if not each.name), None):
            raise Refused(scrub(f"{path}: {bad.problem}"))
        document = tomlkit.parse(read_text(path) or "")
        if value is None:
            document.pop(name, None)
        else:
            document[name] = value
        write_text(path, tomlkit.dumps(document), private=not in_project)
    return path


def describe_settings(values: Settings, project_root: Path) -> list[Setting]:
    sources = {name: str(each.path) for name, each in SettingsFiles(project_root).in_force.items()}
    if values.notes == NOTES_IN_REPO != load_settings().notes:
        sources["notes"] = str(project_root / PROJECT_FILE)
    return [
        Setting(name, getattr(values, name), sources.get(name, "default"), meta.description)
        for name, annotation in Settings.__annotations__.items()
        for meta in get_args(annotation)[1:]
    ]


def parse_value(name: str, typed: str) -> object:
    """A value as typed on the command line: TOML, unless the setting takes text."""
    import tomllib

    if isinstance(getattr(Settings(), name, ""), str):
        return typed
    try:
        return tomllib.loads(f"value = {typed}")["value"]
    except tomllib.TOMLDecodeError:
        return typed


def _unlinked(path: Path) -> Path:
    """Settings are read before git can be asked whether a link leads to a private file."""
    if path.is_symlink():
        raise Refused(f"{path} is a link, which may lead outside. Replace the link with a file.")
    return path


def _read_lines(path: Path) -> Iterator[SettingLine]:
    in_project = path != user_file()
    try:
        table, bad_lines = _read_table(_unlinked(path) if in_project else path)
    except (Refused, OSError, ValueError) as error:
        reason = f"{error}." if isinstance(error, ValueError) else explain(error)
        yield SettingLine("", None, path, f"It cannot be read: {reason}")
        return
    for name, value in table.items():
        problem = _problem(name, value, in_project=in_project)
        # Without the words of a text value, which could be taken for a setting's name.
        is_prose = isinstance(value, str) and not value.isalnum()
        yield SettingLine(name, value, path, problem, name if is_prose else f"{name} = {value!r}")
    for number, line in bad_lines.items():
        # Quoted in ASCII, where a no-break space or a curly quote stands out.
        problem = f"Mend line {number}, which is not valid TOML: {shorten(scrub(line), 80)!a}."
        yield SettingLine("", None, path, problem, line)


def _read_table(path: Path) -> tuple[dict[str, object], dict[int, str]]:
    if not os.path.lexists(path) or not (content := read_bytes(path, limit=MIB)):
        return {}, {}
    if b"\0" in content:
        raise Refused("it is not UTF-8 text. Save it as UTF-8.")
    from cockpit.base.toml_salvage import salvage  # `tomllib` is slow to import

    return salvage(re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors="replace")))


def _problem(name: str, value: object, *, in_project: bool) -> str | None:
    if name not in Settings.__struct_fields__:
        from difflib import get_close_matches

        near = get_close_matches(name.lower(), Settings.__struct_fields__, n=1)
        hint = f"Did you mean `{near[0]}`?" if near else "`cockpit config` lists them."
        return f"`{name}` is not a setting. {hint}"
    if in_project and name not in PROJECT_SETTINGS:
        return f"`{name}` counts only in your own settings. Move it to {user_file()}."
    if in_project and name == "notes" and value != NOTES_IN_REPO:
        return f'A project may only say `notes = "repo"`. Name a folder in {user_file()}.'
    try:
        msgspec.convert(value, Settings.__annotations__[name])
    except msgspec.ValidationError as error:
        return f"`{name}` cannot be {value!r}. {error}."
    if "\ufffd" in repr(value):
        return f"`{name}` is not UTF-8 text. Save the file as UTF-8."
    if name == "notes" and value not in ("", NOTES_IN_REPO) and not _is_folder_name(str(value)):
        return f'`notes` cannot be {value!r}. It is "repo", or a path from / or ~.'
    return None


def _is_folder_name(text: str) -> bool:
    return "\0" not in text and os.path.isabs(os.path.expanduser(text))
