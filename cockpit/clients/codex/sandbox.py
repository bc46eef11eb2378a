"""Opening Codex's sandbox to our folders in `config.toml`, with every other setting as it was."""

import json
import tomllib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from cockpit.base.errors import Refused
from cockpit.clients.api.installer import without_empty

SANDBOX = "sandbox_workspace_write"
_ROOTS = "writable_roots"


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Refused(str(error)) from None


def open_folders(folders: Sequence[str], text: str) -> str:
    wanted = parse(text)
    place = _place(wanted)
    known = set(_table(wanted, *place))
    _open(folders, wanted)
    new = {key: value for key, value in _table(wanted, *place).items() if key not in known}
    lines = [
        f"{json.dumps(key, ensure_ascii=False)} = {_value(each)}\n" for key, each in new.items()
    ]
    name = ".".join(tomlkit.key(each).as_string() for each in place)
    # tomlkit puts a new table amid dotted keys, where it takes in the settings that follow.
    spellings = (
        _edited(text, lambda config: _open(folders, config)),
        f"{text}\n[{name}]\n{''.join(lines)}",
        "".join(f"{name}.{line}" for line in lines) + text,
    )
    return _first_that_means(wanted, (text, *spellings))


def close_folders(folders: Sequence[str], text: str) -> str:
    _close(folders, wanted := parse(text))
    edited = _edited(text, lambda config: _close(folders, config))
    return _first_that_means(wanted, (text, edited if edited.strip() else ""))


def _open(folders: Sequence[str], config: Any) -> None:
    place = _place(config)
    table = _table(config, *place, create=True)
    if place != (SANDBOX,):
        table.update({folder: "write" for folder in folders if folder not in table})
    elif isinstance(roots := table.setdefault(_ROOTS, []), list):
        roots.extend(folder for folder in folders if folder not in roots)
    else:
        raise Refused(f"`{SANDBOX}.{_ROOTS}` must be a list")


def _close(folders: Sequence[str], config: Any) -> None:
    sandbox = _table(config, SANDBOX)
    roots = sandbox.get(_ROOTS)
    for folder in folders:
        if isinstance(roots, list) and folder in roots:
            roots.remove(folder)
            if not roots:
                del sandbox[_ROOTS]
            if not sandbox:
                del config[SANDBOX]
        for profile in _table(config, "permissions"):
            if (access := _table(config, "permissions", profile, "filesystem")).get(
                folder
            ) == "write":
                del access[folder]


def _place(config: Any) -> tuple[str, ...]:
    """The table that opens folders. A permission profile makes Codex ignore `writable_roots`."""
    profile = str(config.get("default_permissions", ""))
    is_users_own = profile and not profile.startswith(":")
    return ("permissions", profile, "filesystem") if is_users_own else (SANDBOX,)


def _table(table: Any, *keys: str, create: bool = False) -> Any:
    for key in keys:
        if create and key not in table:
            table[key] = {}
        table = table.get(key, {})
        if not isinstance(table, dict):
            raise Refused(f"`{key}` must be a table")
    return table


def _value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _edited(text: str, edit: Callable[[Any], None]) -> str:
    """The text after the edit, with its comments; as it was, if tomlkit cannot make it."""
    with suppress(TOMLKitError, ValueError):
        edit(document := tomlkit.parse(text))
        return tomlkit.dumps(document)
    return text


def _first_that_means(wanted: dict[str, Any], texts: Iterable[str]) -> str:
    for text in texts:
        with suppress(Refused):
            if without_empty(parse(text)) == without_empty(wanted):
                return text
    raise Refused("its sandbox settings cannot be edited safely; write them as a [table]")
