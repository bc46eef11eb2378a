"""The hooks in the clients' own settings: the user's, and prompt hooks for judgement calls."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, locked, read_text, write_text
from cockpit.base.folders import confined
from cockpit.base.redact import scrub
from cockpit.base.text import one_line, slug
from cockpit.behaviour.rules import name_for
from cockpit.clients import registry
from cockpit.clients.jsontext import JsonText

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
    label: str = ""  # the habit that the cockpit wrote it for
    place: tuple[int, int] = (0, 0)  # its group in the event, and its handler in the group
    held_back: bool = False  # the client skips it until the user has trusted it there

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


class HookFile(Struct, frozen=True):
    client: str
    path: Path
    settings: dict[str, Any] = {}
    problem: str | None = None

    def hooks(self) -> Iterator[ClientHook]:
        trusts = registry.loading(self.client).trusts_hook
        for event, place, handler in _handlers(self.settings.get("hooks")):
            text = handler.get("command") or handler.get("prompt") or handler.get("url")
            status = str(handler.get("statusMessage"))
            label = slug(status.removeprefix(_LABEL), 64) if status.startswith(_LABEL) else ""
            asks = handler.get("type") in ("prompt", "agent")
            if isinstance(text, str):
                held_back = not trusts(self.path, event, place)
                yield ClientHook(self.client, self.path, event, text, asks, label, place, held_back)


def read_hook_files(root: Path, *, personal: bool = True) -> Iterator[HookFile]:
    for client in registry.NAMES:
        loading = registry.loading(client)
        own = [root / name for name in loading.hook_files]
        names = loading.personal_hook_files if personal else ()
        theirs = [registry.installer(client).home() / name for name in names]
        for path in filter(Path.exists, dict.fromkeys([*own, *theirs])):
            try:
                settings = _parse(path if path in theirs else confined(path, root), client)
            except (Refused, OSError, ValueError, RecursionError) as error:
                yield HookFile(client, path, problem=str(error))
            else:
                yield HookFile(client, path, settings)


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
    files = filter(None, (registry.loading(client).prompt_hook_file for client in registry.NAMES))
    paths = [confined(root / file, root) for file in files]
    remove_prompt_hook(root, name)
    for path in paths:
        with locked(path):
            settings = _editable(path)
            settings.append(("hooks", "Stop"), {"hooks": [handler]})
            write_text(path, settings.text, private=False)
    return paths


def remove_prompt_hook(root: Path, name: str) -> None:
    for path in [file.path for file in read_hook_files(root, personal=False)]:
        with locked(path):
            files = (each for each in read_hook_files(root, personal=False) if each.path == path)
            ours = [hook for file in files for hook in file.hooks() if hook.label == name]
            for hook in reversed(ours):
                settings, group = _editable(path), ("hooks", hook.event, hook.place[0])
                alone = len(settings.list_at((*group, "hooks"))) == 1
                settings.delete(group if alone else (*group, "hooks", hook.place[1]))
                write_text(path, settings.text or "{}\n", private=False)


def _handlers(events: object) -> Iterator[tuple[str, tuple[int, int], dict[str, Any]]]:
    for event, groups in events.items() if isinstance(events, dict) else ():
        for position, group in enumerate(groups if isinstance(groups, list) else ()):
            match group:
                case {"hooks": list(handlers)}:
                    for index, handler in enumerate(handlers):
                        if isinstance(handler, dict):
                            yield event, (position, index), handler


def _parse(path: Path, client: str) -> dict[str, Any]:
    text = read_text(path, limit=MIB) or ""
    if path.suffix != ".toml":
        return JsonText(text, comments=registry.loading(client).json_comments).object_at(())
    import tomllib

    return tomllib.loads(text)


def _editable(path: Path) -> JsonText:
    try:
        return JsonText(read_text(path, limit=MIB) or "")
    except Refused as error:
        raise Refused(f"{path} is not valid JSON: {error}. Mend it first.") from error
