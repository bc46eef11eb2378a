"""Each habit with the clients that will load it and what its probes showed."""

from pathlib import Path

from msgspec import Struct

from cockpit.base.folders import tilde
from cockpit.base.redact import scrub
from cockpit.base.system.path_names import name_from
from cockpit.behaviour import agreements
from cockpit.behaviour.habits import Habit, Rung
from cockpit.behaviour.probes.results import ProbeResult, read_results
from cockpit.behaviour.project_habits import ProjectHabits
from cockpit.clients import registry
from cockpit.repo.project import Project


class InventoryRow(Struct, frozen=True):
    """A habit as it is shown."""

    habit: Habit
    about: str
    checks: list[str]
    clients: list[str]  # those in which its lowest rung is in force
    files: list[str]
    probes: list[ProbeResult]  # oldest first


def read_inventory(project: Project) -> list[InventoryRow]:
    project_habits, results = ProjectHabits(project), read_results(project)
    told = project_habits.hooked_clients | _reading_agreements(project)
    return [
        InventoryRow(
            habit,
            scrub(habit.about),
            [scrub(check) for check in habit.checks],
            _clients(habit, project_habits.hooked_clients, told),
            [shown_path(project, path) for path in habit.files],
            [result for result in results if result.habit == habit.name],
        )
        for habit in project_habits.habits.values()
    ]


def shown_path(project: Project, path: Path) -> str:
    return name_from(project.root, path) if path.is_relative_to(project.root) else tilde(path)


def _clients(habit: Habit, hooked: set[str], told: set[str]) -> list[str]:
    by_words = told if habit.adopted else set()
    by_skill = {client for skill in habit.skills for client in skill.loaded_by}
    by_hook = {hook.client for hook in habit.hooks if not hook.held_back}
    clients = {
        Rung.PROSE: by_words,
        Rung.SKILL: by_skill,
        Rung.CHECKLIST: by_words | by_skill,
        Rung.HOOK: by_hook | hooked if habit.rule.is_checked else by_hook,
    }[habit.rung]
    return [client for client in registry.NAMES if client in clients]


def _reading_agreements(project: Project) -> set[str]:
    clients = registry.NAMES if agreements.written_block(project) else ()
    path = project.root / agreements.FILE
    return {
        client
        for client in clients
        if not registry.instruction_files(client).skips(path, project.root)
    }
