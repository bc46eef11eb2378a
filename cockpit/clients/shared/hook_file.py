"""Our entries in a JSON file of hooks, in the layout that the clients with command hooks share."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from cockpit.base.files import read_text
from cockpit.base.folders import tilde
from cockpit.base.system.shells import Shell
from cockpit.clients.api.dialect import WAIT_FLAG
from cockpit.clients.api.installer import (
    WAITING,
    WAKING,
    Diagnosis,
    FileEdit,
    is_only_ours,
    is_ours,
    is_portable,
)
from cockpit.clients.shared.json_edit import JsonText
from cockpit.clients.shared.jsonl import JsonRecord


class HookFile(Struct, frozen=True):
    path: Path
    comments: bool = False
    shell: Shell = Shell.POSIX

    def read(self) -> JsonText:
        return JsonText(read_text(self.path) or "", comments=self.comments)

    def line_for(self, event: str) -> str | None:
        """The shell line of our handler for that event, if there is one."""
        settings = self.read()
        ours = our_hooks(settings, event)
        return str(settings.get((*ours[0].place, "command"))) if ours else None

    def narrowed(self, events: Iterable[str]) -> Iterator[Diagnosis]:
        """Our hooks for these events that the user has put under a matcher."""
        settings = self.read()
        for event in events:
            groups = (ours.place[:3] for ours in our_hooks(settings, event))
            matchers = [settings.get((*group, "matcher")) for group in groups]
            if matchers and not any(each in (None, "", "*", ".*") for each in matchers):
                detail = f"The {event} hook fires only for `{matchers[0]}`."
                fix = f"Remove its `matcher` in {tilde(self.path)}."
                yield Diagnosis("matcher", "note", detail, fix)

    def edit(self, handlers: Mapping[str, JsonRecord]) -> FileEdit:
        return FileEdit(
            self.path, partial(self._with, handlers), partial(self._with, {}), self.parse
        )

    def parse(self, text: str) -> JsonRecord:
        return JsonText(text, comments=self.comments).object_at(())

    def _with(self, handlers: Mapping[str, JsonRecord], text: str) -> str:
        settings = JsonText(text, comments=self.comments)
        set_hooks(settings, handlers, shell=self.shell)
        return settings.text


class Position(NamedTuple):
    event: str
    group: int
    handler: int

    @property
    def place(self) -> tuple[str | int, ...]:
        return "hooks", self.event, self.group, "hooks", self.handler


def set_hooks(
    settings: JsonText,
    handlers: Mapping[str, JsonRecord],
    matchers: Mapping[str, str] | None = None,
    shell: Shell = Shell.POSIX,
) -> None:
    """Make `handlers`, by event, our only ones. A line that the user built around ours stays.

    Ours go last and are updated in place, because Codex trusts a hook by its position.
    """
    for event in settings.object_at(("hooks",)):
        kept = 1 if event in handlers else 0
        for position in reversed(our_hooks(settings, event)[kept:]):
            _remove(settings, position)
    places = {event: ours[0].place for event in handlers if (ours := our_hooks(settings, event))}
    lines = {event: settings.get((*place, "command")) for event, place in places.items()}
    portable = {event: line for event, line in lines.items() if is_portable(line, shell)}
    for event, handler in handlers.items():
        # An event that this release adds gets the user's portable line too.
        line = portable.get(event) or next(iter(portable.values()), handler["command"])
        line = _with_ending_of(str(handler["command"]), str(line), shell)
        group = {"matcher": matchers[event]} if matchers and event in matchers else {}
        if event not in places:
            settings.append(("hooks", event), group | {"hooks": [handler | {"command": line}]})
        elif is_only_ours(lines[event]):
            own = settings.object_at(places[event])  # with any keys that the user added
            settings.set(places[event], own | handler | {"command": line})
            for key, value in group.items():
                settings.set((*places[event][:3], key), value)


def _with_ending_of(wanted: str, line: str, shell: Shell) -> str:
    """A portable line keeps its own ending, unless the event depends on ours."""
    if shell is not Shell.POSIX and (WAIT_FLAG in wanted or "exit 2" in wanted):
        return wanted
    if not wanted.endswith((WAITING, WAKING)):
        return line
    return f"{line.rpartition(' hook ')[0]} hook {wanted.rpartition(' hook ')[2]}"


def our_hooks(settings: JsonText, event: str) -> list[Position]:
    groups = settings.get(("hooks", event))
    return [
        Position(event, position, index)
        for position, group in enumerate(groups if isinstance(groups, list) else [])
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for index, handler in enumerate(group["hooks"])
        if isinstance(handler, dict) and is_ours(handler.get("command"))
    ]


def _remove(settings: JsonText, position: Position) -> None:
    if is_only_ours(settings.get((*position.place, "command"))):
        group = ("hooks", position.event, position.group)
        is_alone = len(settings.list_at((*group, "hooks"))) == 1
        settings.delete(group if is_alone else position.place)
