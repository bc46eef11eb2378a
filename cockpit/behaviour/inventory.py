"""Each habit with the clients that will load it and what its probes showed."""

from functools import cached_property
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.redact import scrub
from cockpit.behaviour.agreements import BLOCK, read_agents
from cockpit.behaviour.client_hooks import read_hook_files
from cockpit.behaviour.habits import Habit, Rung, read_habits
from cockpit.behaviour.results import Result, read_results
from cockpit.clients import registry
from cockpit.clients.installing import is_ours
from cockpit.repo.project import Project


class Entry(Struct, frozen=True):
    habit: Habit
    clients: tuple[str, ...]  # those in which its lowest rung is in force
    files: tuple[str, ...]
    probes: tuple[Result, ...]  # oldest first

    @property
    def about(self) -> str:
        return scrub(self.habit.about)

    @property
    def checks(self) -> list[str]:
        return [scrub(check) for check in self.habit.checks]


def read_inventory(project: Project) -> list[Entry]:
    results, reach = read_results(project), Reach(project)
    return [
        Entry(
            habit,
            reach.of(habit),
            tuple(shown_path(project, path) for path in habit.files),
            tuple(result for result in results if result.habit == habit.name),
        )
        for habit in read_habits(project).values()
    ]


def shown_path(project: Project, path: Path) -> str:
    return str(path.relative_to(project.root)) if path.is_relative_to(project.root) else tilde(path)


def hooked_clients(project: Project) -> set[str]:
    """Those that get the digest and run our checks: installed, and trusted where they ask."""
    if not project.settings.enabled:
        return set()
    hooks = (hook for file in read_hook_files(project.root) for hook in file.hooks())
    held_back = {hook.client for hook in hooks if hook.held_back and is_ours(hook.text)}
    return set(filter(_is_installed, registry.NAMES)) - held_back


def _is_installed(client: str) -> bool:
    try:
        return registry.installer(client).installed_line() is not None
    except Refused:  # settings that do not parse run no hooks
        return False


class Reach:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._hooked = hooked_clients(project)

    def of(self, habit: Habit) -> tuple[str, ...]:
        by_skill = habit.skill.loaded_by if habit.skill else set()
        told = self._hooked | self._agreed if habit.adopted else set()
        hooked = {hook.client for hook in habit.hooks if not hook.held_back}
        clients = {
            Rung.PROSE: told,
            Rung.SKILL: by_skill,
            Rung.CHECKLIST: told | by_skill,
            Rung.HOOK: hooked | self._hooked if habit.rule.is_checked else hooked,
        }[habit.rung]
        return tuple(client for client in registry.NAMES if client in clients)

    @cached_property
    def _agreed(self) -> set[str]:
        try:
            agents = read_agents(self._project)
        except Refused:  # no block of ours is in a file that we cannot read
            return set()
        root = self._project.root
        names = registry.NAMES if agents.block(BLOCK) else ()
        return {name for name in names if not registry.loading(name).skips(agents.path, root)}
