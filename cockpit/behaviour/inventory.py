"""Each habit with the clients that will load it and what its probes showed."""

from functools import cached_property
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.redact import scrub
from cockpit.behaviour.agreements import BLOCK, read_agents
from cockpit.behaviour.habits import Habit, Rung, read_habits
from cockpit.behaviour.results import Result, read_results
from cockpit.clients import registry
from cockpit.handoff.store import read_page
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
        for habit in read_habits(project, read_page(project)).values()
    ]


def shown_path(project: Project, path: Path) -> str:
    return str(path.relative_to(project.root)) if path.is_relative_to(project.root) else tilde(path)


def is_installed(client: str) -> bool:
    try:
        return registry.installer(client).installed_line() is not None
    except Refused:  # settings that do not parse run no hooks
        return False


class Reach:
    def __init__(self, project: Project) -> None:
        self._project = project

    def of(self, habit: Habit) -> tuple[str, ...]:
        by_skill = set(habit.skill.loaded_by if habit.skill else ())
        told = self.installed | self._agreed if habit.adopted else set()
        hooked = {hook.client for hook in habit.hooks}
        clients = {
            Rung.PROSE: told,
            Rung.SKILL: by_skill,
            Rung.CHECKLIST: told | by_skill,
            Rung.HOOK: hooked | self.installed if habit.rule.is_checked else hooked,
        }[habit.rung]
        return tuple(client for client in registry.NAMES if client in clients)

    @cached_property
    def installed(self) -> set[str]:
        """The clients that get the digest, and run our checks."""
        return (
            set(filter(is_installed, registry.NAMES)) if self._project.settings.enabled else set()
        )

    @cached_property
    def _agreed(self) -> set[str]:
        agents, root = read_agents(self._project), self._project.root
        names = registry.NAMES if agents.block(BLOCK) else ()
        return {name for name in names if not registry.loading(name).skips(agents.path, root)}
