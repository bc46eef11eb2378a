"""Settings: the defaults, under the user's `config.toml`, under a project's `.cockpit.toml`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, locked, read_text, write_text
from cockpit.base.folders import config_dir, confined
from cockpit.base.redact import scrub
from cockpit.base.text import shorten

PROJECT_FILE = ".cockpit.toml"
NOTES_IN_REPO = "repo"


class Settings(Struct, frozen=True):
    enabled: Annotated[bool, Meta(description="Whether hooks capture and deliver")] = True
    warn_at: Annotated[
        float, Meta(gt=0, le=1, description="The fill at which an agent is told to hand off")
    ] = 0.7
    notes: Annotated[
        str, Meta(description='Where notes live: a folder, such as a vault, or "repo"')
    ] = ""
    review_days: Annotated[int, Meta(ge=1, description="Days between carry reviews")] = 7
    keep_snapshots: Annotated[int, Meta(ge=1, description="Snapshots kept per project")] = 200
    recall_on_prompt: Annotated[
        bool, Meta(description="Whether a prompt that matches an old fix brings it up")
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
PROJECT_SETTINGS = ("enabled", "warn_at", "notes", "review_days", "recall_on_prompt")


class SettingLine(Struct, frozen=True):
    """One assignment in a settings file. One with a `problem` has no effect."""

    name: str
    value: object
    path: Path
    problem: str | None = None


class Setting(Struct, frozen=True):
    name: str
    value: object
    source: str  # a file, or `default`
    about: str


def user_file() -> Path:
    return config_dir() / "config.toml"


def load_settings(project_root: Path | None = None) -> Settings:
    in_force = {each.name: each.value for each in read_entries(project_root) if not each.problem}
    return msgspec.convert(in_force, Settings)


def settings_problems(project_root: Path | None = None) -> list[str]:
    return [f"{each.path}: {each.problem}" for each in read_entries(project_root) if each.problem]


def read_entries(project_root: Path | None = None) -> Iterator[SettingLine]:
    """Every assignment, the weakest first."""
    paths = [user_file(), *([_project_file(project_root)] if project_root else [])]
    for path in paths:
        for name, value in _read_table(path).items():
            yield SettingLine(
                name, value, path, _problem(name, value, in_project=path != user_file())
            )


def save_setting(name: str, value: object, *, project_root: Path | None = None) -> Path:
    """Change one setting, or remove it if `value` is None. Comments and the rest stay."""
    import tomlkit

    in_project = project_root is not None
    if value is not None and (problem := _problem(name, value, in_project=in_project)):
        raise Refused(problem)
    if name == "notes" and value and value != NOTES_IN_REPO:
        notes_parent(str(value))  # or every command would be refused, the one to undo it too
    path = _project_file(project_root) if project_root else user_file()
    with locked(path):
        _read_table(path)
        document = tomlkit.parse(read_text(path) or "")
        if value is None:
            document.pop(name, None)
        else:
            document[name] = value
        write_text(path, tomlkit.dumps(document), private=not in_project)
    return path


def notes_parent(setting: str) -> Path:
    """The folder that the `notes` setting names."""
    folder = Path(os.path.expanduser(setting))
    if not folder.is_absolute() or "\0" in setting:
        raise Refused(
            f'`notes` cannot be {setting!r}. In {user_file()} it is "repo", or a path from / or ~.'
        )
    return folder


def read_settings(project_root: Path | None = None) -> list[Setting]:
    values = load_settings(project_root)
    sources = {each.name: str(each.path) for each in read_entries(project_root) if not each.problem}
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


def _project_file(root: Path) -> Path:
    return confined(root / PROJECT_FILE, root)


def _read_table(path: Path) -> dict[str, object]:
    if not (text := read_text(path, limit=MIB)):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refused(f"{path} is not valid TOML: {error}. {_mend(text, error)}") from error


def _mend(text: str, error: Exception) -> str:
    """The line is quoted in ASCII, where a no-break space or a curly quote stands out."""
    if not (place := re.search(r"at line (\d+)", str(error))):
        return "Mend it."
    line = text.split("\n")[int(place[1]) - 1]
    return f"Mend that line: {shorten(scrub(line), 80)!a}"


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
    return None
