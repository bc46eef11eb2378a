"""The hooks in the clients' own settings: the user's, and prompt hooks for judgement calls."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, locked, read_text, write_text
from cockpit.base.redact import scrub
from cockpit.base.text import one_line, slug
from cockpit.behaviour.habits_file import as_name, name_for
from cockpit.clients import registry
from cockpit.clients.shared.json_edit import JsonText
from cockpit.repo.links import repository_file

_LABEL = "Habit: "
_SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".js", ".mjs", ".ts", ".rb")
_PROJECT_VARIABLE = re.compile(r"\$\{?\w{1,20}_PROJECT_DIR\}?/")
_RELATIVE_PATH = re.compile(r"[\w.][\w.-]*+(?:/[\w.-]++)+")
# Without the last sentence the client would send an agent back eight times.
_JUDGEMENT = (
    "The agent's last turn must meet this: {standard}\n"
    "Answer ok if it does, or if this does not apply to the turn. "
    "Also answer ok if stop_hook_active is true in the event: $ARGUMENTS"
)


class ClientHook(Struct, frozen=True):
    client: str
    path: Path
    event: str
    text: str  # the command, or the prompt
    asks_a_model: bool
    label: str  # the habit that the cockpit wrote it for, if any
    held_back: bool  # the client skips it until the user has trusted it there

    @property
    def summary(self) -> str:
        first_line = self.text.partition("\n")[0]
        return f"{self.event}: {first_line}"

    @property
    def script(self) -> str:
        text = "" if self.asks_a_model else self.text[:2000].replace('"', "").replace("'", "")
        words = _PROJECT_VARIABLE.sub("./", text).replace(";", " ").split()
        scripts = [word for word in words if word.endswith(_SCRIPT_SUFFIXES)]
        program = [word for word in words[:1] if word.startswith(".")]
        return next(iter(scripts or program), "")

    @property
    def project_script(self) -> str:
        """Its script as a path from the project's root, where that is certain."""
        is_certain = _RELATIVE_PATH.fullmatch(self.script) and "cd" not in self.text.split()
        return self.script.removeprefix("./") if is_certain else ""

    @property
    def name(self) -> str:
        return self.label or slug(Path(self.script).stem) or name_for(scrub(self.text))


class ClientSettingsFile(Struct, frozen=True):
    client: str
    path: Path
    personal: bool
    text: str = ""
    settings: dict[str, Any] = {}
    problem: str | None = None

    def hooks(self) -> Iterator[ClientHook]:
        trusts = registry.instruction_files(self.client).trusts_hook
        for event, place, handler in _handlers(self.settings.get("hooks")):
            text = handler.get("command") or handler.get("prompt") or handler.get("url")
            asks = handler.get("type") in ("prompt", "agent")
            if isinstance(text, str):
                held_back = not trusts(self.path, event, place)
                yield ClientHook(
                    self.client, self.path, event, text, asks, _label(handler), held_back
                )


def read_hook_files(root: Path, *, personal: bool) -> Iterator[ClientSettingsFile]:
    for client in registry.NAMES:
        loading = registry.instruction_files(client)
        own = [root / name for name in loading.hook_files]
        names = loading.personal_hook_files if personal else ()
        theirs = [registry.installer(client).config_folder() / name for name in names]
        for path in filter(Path.exists, dict.fromkeys([*own, *theirs])):
            try:
                text = (
                    read_text(path if path in theirs else repository_file(path, root), limit=MIB)
                    or ""
                )
                yield ClientSettingsFile(
                    client, path, path not in own, text, _parse(text, path, client)
                )
            except (Refused, OSError, ValueError, RecursionError) as error:
                yield ClientSettingsFile(client, path, path not in own, problem=str(error))


def add_prompt_hook(root: Path, name: str, standard: str) -> list[Path]:
    """Have each client that can ask a model, at the end of every turn, if `standard` was met."""
    if not standard.strip():
        raise Refused("Say what the model should judge, such as: the reply tests the claim.")
    handler = {
        "type": "prompt",
        "prompt": _JUDGEMENT.format(standard=one_line(scrub(standard))),
        "statusMessage": _LABEL + name,
        "timeout": 30,
    }
    remove_prompt_hook(root, name)
    for path in (paths := _prompt_hook_files(root)):
        with _editing(path) as settings:
            settings.append(("hooks", "Stop"), {"hooks": [handler]})
    return paths


def remove_prompt_hook(root: Path, name: str) -> None:
    for path in filter(Path.exists, _prompt_hook_files(root)):
        with _editing(path) as settings:
            handlers = list(_handlers(settings.object_at(()).get("hooks")))
            for event, (position, index), handler in reversed(handlers):
                if _label(handler) == name:
                    group = ("hooks", event, position)
                    alone = len(settings.list_at((*group, "hooks"))) == 1
                    settings.delete(group if alone else (*group, "hooks", index))


def _prompt_hook_files(root: Path) -> list[Path]:
    names = (registry.instruction_files(client).prompt_hook_file for client in registry.NAMES)
    return [repository_file(root / name, root) for name in names if name]


@contextmanager
def _editing(path: Path) -> Iterator[JsonText]:
    with locked(path):
        before = read_text(path, limit=MIB) or ""
        try:
            settings = JsonText(before)
        except Refused as error:
            raise Refused(f"{path} is not valid JSON: {error}. Mend it first.") from error
        yield settings
        if settings.text != before:
            write_text(path, settings.text or "{}\n", private=False)


def _label(handler: dict[str, Any]) -> str:
    status = str(handler.get("statusMessage"))
    return as_name(status.removeprefix(_LABEL)) if status.startswith(_LABEL) else ""


def _handlers(events: object) -> Iterator[tuple[str, tuple[int, int], dict[str, Any]]]:
    for event, groups in events.items() if isinstance(events, dict) else ():
        for position, group in enumerate(groups if isinstance(groups, list) else ()):
            match group:
                case {"hooks": list(handlers)}:
                    for index, handler in enumerate(handlers):
                        if isinstance(handler, dict):
                            yield event, (position, index), handler


def _parse(text: str, path: Path, client: str) -> dict[str, Any]:
    if path.suffix != ".toml":
        return JsonText(text, comments=registry.instruction_files(client).json_comments).object_at(
            ()
        )
    import tomllib

    return tomllib.loads(text)
