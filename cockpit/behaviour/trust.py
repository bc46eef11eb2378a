"""Which of a repository's commands the user has agreed to run."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint, locked
from cockpit.base.folders import config_dir
from cockpit.base.records import load, save
from cockpit.base.redact import MASK, find_secrets
from cockpit.behaviour.client_hooks import ClientSettingsFile, read_hook_files
from cockpit.behaviour.habits_file import FILE, read_rules
from cockpit.behaviour.markdown_file import read_document
from cockpit.clients import registry
from cockpit.repo.files import glob_inside
from cockpit.repo.project import Project

_RUN_ON_LOAD = re.compile(r"(?s)```!.*?(?:```|\Z)|(?<!\S)!`[^`]++`")
_INERT = re.compile(r"[\w.+/=-]+")


class Command(Struct, frozen=True):
    text: str
    source: str  # the file that holds it
    client: str | None = None  # the one whose probe would run it; None for a check of ours

    @property
    def shown(self) -> str:
        """All that can act is in sight: no escape, line break or mask hides a part of it."""
        text = self.text
        for secret in reversed(list(find_secrets(text))):
            if _INERT.fullmatch(text, secret.start, secret.end):
                text = text[: secret.start] + MASK + text[secret.end :]
        return text if text.isprintable() else json.dumps(text)


class _Trusted(Struct, frozen=True):
    commands: dict[str, list[str]] = {}  # by repository, each command's SHA-256
    format: int = 1


def is_trusted(project: Project, command: str) -> bool:
    try:
        return fingerprint(command, 64) in _read().commands.get(_place(project), ())
    except Refused:  # a damaged list trusts nothing, and `trust` says how to mend it
        return False


def trust(project: Project, commands: Iterable[Command]) -> None:
    with locked(_file()):
        trusted = _read().commands
        sums = {*trusted.get(_place(project), ()), *(fingerprint(c.text, 64) for c in commands)}
        save(_file(), _Trusted(trusted | {_place(project): sorted(sums)}))


def revoke(project: Project) -> None:
    with locked(_file()):
        save(_file(), _Trusted(_read().commands | {_place(project): []}))


def untrusted(project: Project) -> list[Command]:
    """Our checks' commands, and those that a client would run in a probe without asking."""
    root = project.root
    commands = [Command(rule.run, FILE) for rule in read_rules(root).values() if rule.run]
    for file in read_hook_files(root, personal=False):
        source = file.path.relative_to(root).as_posix()
        commands += [Command(text, source, file.client) for text in _commands_in(file)]
    for client, path in _loadable(root):
        source = path.relative_to(root).as_posix()
        commands += [Command(text, source, client) for text in _commands_in_skill(path)]
    return [each for each in dict.fromkeys(commands) if not is_trusted(project, each.text)]


def _loadable(root: Path) -> Iterator[tuple[str, Path]]:
    """Every skill and custom command of a client that runs the commands in them."""
    for client in registry.NAMES:
        if (loading := registry.instruction_files(client)).skills_run_commands:
            places = [f"{folder}/*/SKILL.md" for folder in loading.skill_folders]
            places += [f"{folder}/**/*.md" for folder in loading.command_folders]
            yield from ((client, path) for place in places for path in glob_inside(root, place))


def _commands_in(file: ClientSettingsFile) -> Iterator[str]:
    yield from (hook.text for hook in file.hooks() if not hook.asks_a_model)
    for key in registry.instruction_files(file.client).command_settings:
        if file.settings.get(key):
            yield f"{key} = {json.dumps(file.settings[key], default=str)}"


def _commands_in_skill(path: Path) -> list[str]:
    """A skill may bring hooks, and shell lines that run as it loads."""
    document = read_document(path)
    hooks = [document.head] if re.search(r"(?m)^\W{0,4}hooks\b", document.head) else []
    return hooks + _RUN_ON_LOAD.findall(document.body)


def _place(project: Project) -> str:
    # Not the project's id, which a stranger's clone with the same remote or history shares.
    return str(project.checkout.common_dir if project.checkout else project.root)


def _read() -> _Trusted:
    return load(_file(), _Trusted) or _Trusted()


def _file() -> Path:
    return config_dir() / "trusted.json"
