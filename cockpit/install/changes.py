"""Planning and making the changes to a client's files, and taking them back."""

import difflib
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.answers.folder import bell_path
from cockpit.base.errors import Refused
from cockpit.base.files import locked, read_bytes, read_text, write_bytes, write_text
from cockpit.base.folders import cache_dir, data_dir, state_dir, tilde
from cockpit.base.program import program, refuse_temporary
from cockpit.base.redact import scrub
from cockpit.base.settings import NOTES_IN_REPO, load_settings
from cockpit.base.system.programs import find_program
from cockpit.base.xdg import make_private
from cockpit.clients import registry
from cockpit.clients.api.installer import MARK, FileEdit, Setup, is_ours, without_empty

# These read or write notes and nothing else. None runs a command from a repository. A rule allows
# every option, so a command that can act as the user must call `require_user` first.
NOTE_COMMANDS = (
    *("handoff set", "handoff add", "handoff remove", "handoff show", "thread list", "thread use"),
    *("carry add", "carry list", "carry done", "carry drop", "carry promote"),
    *("decide", "decisions", "search", "recall", "remember", "send", "inbox", "snapshot", "digest"),
    *("said", "handoff history", "thread done"),
)


class ConfigChange(Struct, frozen=True):
    """The empty text stands for no file."""

    path: Path
    before: str
    after: str
    installing: bool
    untouched: bool  # `before` has nothing of ours

    @property
    def backup(self) -> Path:
        return _backup_of(self.path)

    @property
    def diff(self) -> str:
        name = tilde(self.path)
        if MARK in self.before + self.after:
            action = "remove" if not self.after else "update" if self.before else "create"
            return f"{action} {name} ({len((self.after or self.before).splitlines())} lines)"
        old, new = self.before.splitlines(), self.after.splitlines()
        return scrub("\n".join(difflib.unified_diff(old, new, name, name, n=1, lineterm="")))


def found_clients() -> list[str]:
    return [
        client
        for client in registry.NAMES
        if registry.installer(client).config_folder().is_dir()
        or find_program(registry.launcher(client).PROGRAM)
    ]


def current_setup(*, statusline: bool = False) -> Setup:
    spelled = shlex.join(program())
    # A virtual environment may be on this shell's PATH and not on the client's.
    found = find_program("cockpit")
    always_on_path = found is not None and not (Path(found).parent.parent / "pyvenv.cfg").exists()
    names = ["cockpit"] if always_on_path else ["cockpit", spelled]
    folders = [data_dir(), state_dir(), cache_dir()]
    if (notes := load_settings().notes) not in ("", NOTES_IN_REPO):
        folders.append(Path(notes).expanduser().absolute())
    skill = Path(__file__).with_name("skill.md").read_text(encoding="utf-8")
    return Setup(
        program=program(),
        commands=tuple(f"{name} {command}" for name in names for command in NOTE_COMMANDS),
        folders=tuple(folders),
        skill=skill.format(program=spelled, mark=MARK),
        bell=bell_path(),
        statusline=statusline,
    )


def refuse_unworkable(clients: Sequence[str], setup: Setup) -> None:
    """Hooks are silent when they fail, so what is sure to fail is never installed."""
    for installer in map(registry.installer, clients):
        try:
            installer.hook_shell().command(installer.hook_shell().join(setup.program))
        except Refused as reason:
            raise Refused(f"{installer.TITLE} could not run the hooks. {reason}") from None
    refuse_temporary(setup.program[0])


def plan_install(client: str, setup: Setup) -> list[ConfigChange]:
    return _plan(client, setup, lambda edit, text: edit.add(text), installing=True)


def plan_uninstall(client: str, setup: Setup) -> list[ConfigChange]:
    return _plan(client, setup, _without_ours, installing=False)


def apply(changes: Sequence[ConfigChange], setup: Setup) -> None:
    if any(change.installing for change in changes):
        # Codex's sandbox silently skips a folder that does not exist, and so does a watch.
        for folder in (*setup.folders, setup.bell.parent):
            make_private(folder)
    for change in changes:
        with locked(change.path):
            if (read_text(change.path) or "") != change.before:
                raise Refused(f"{change.path} changed meanwhile. Run the command again.")
            (_install if change.installing else _uninstall)(change)


def _plan(
    client: str, setup: Setup, rewrite: Callable[[FileEdit, str], str], *, installing: bool
) -> list[ConfigChange]:
    changes = []
    for edit in registry.installer(client).edits(setup):
        before = read_text(edit.path) or ""
        try:
            after, untouched = rewrite(edit, before), edit.remove(before) == before
            if after != before and _users_part(edit, after) != _users_part(edit, before):
                raise Refused("the edit would change another of your settings")
        except Refused as fault:
            raise Refused(
                f"{edit.path} cannot be edited: {fault}. Nothing was changed; mend it and retry."
            ) from None
        if after != before:
            changes.append(ConfigChange(edit.path, before, after, installing, untouched))
    return changes


def _users_part(edit: FileEdit, text: str) -> object:
    """What the file means to its client, less our part."""
    return without_empty(edit.parse(edit.remove(text))) if edit.parse else None


def _without_ours(edit: FileEdit, text: str) -> str:
    """The backup, if nothing but our part has changed since; otherwise the text less our part."""
    rest = edit.remove(text)
    original = read_text(_backup_of(edit.path))
    if rest == text or original is None or is_ours(original):
        return rest
    with suppress(Refused):
        was_all_ours = bool(original) and not edit.remove(original)
        if edit.remove(edit.add(original)) == rest and not was_all_ours:
            return original
    return rest


def _install(change: ConfigChange) -> None:
    content = read_bytes(change.path)
    is_first = change.untouched or not (MARK in change.before or change.backup.exists())
    if content is not None and is_first:
        write_bytes(change.backup, content)
    write_text(change.path, change.after)


def _uninstall(change: ConfigChange) -> None:
    original = read_bytes(change.backup)
    if original is not None and read_text(change.backup) == change.after:
        write_bytes(change.path, original)
        change.backup.unlink()
    elif change.after:
        write_text(change.path, change.after)
    else:
        change.path.resolve().unlink()
        change.backup.unlink(missing_ok=True)
        if MARK in change.before:
            _remove_if_empty(change.path.parent)


def _remove_if_empty(folder: Path) -> None:
    """Such as `skills/cockpit`, and then `skills`."""
    with suppress(OSError):
        folder.rmdir()
        if folder.name == "cockpit":
            folder.parent.rmdir()


def _backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.before-cockpit")
