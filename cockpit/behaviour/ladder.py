"""Putting a habit on a rung. Each step names its files in the handoff, and returns them."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import to_builtins

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.behaviour.agreements import write_agreements, written_block
from cockpit.behaviour.checklists import MOST_HEADINGS, create_checklist
from cockpit.behaviour.client_hooks import add_prompt_hook, remove_prompt_hook
from cockpit.behaviour.habits import Habit, Rung
from cockpit.behaviour.habits_file import Rule, remove_rule, rules_path, update_rule, valid_name
from cockpit.behaviour.mentions import HabitPart
from cockpit.behaviour.moments import Moment, moment_in
from cockpit.behaviour.page_section import name_in_handoff, unname_in_handoff
from cockpit.behaviour.probes.expectations import read_expectation
from cockpit.behaviour.probes.subject import probed_by_handoff
from cockpit.behaviour.project_habits import ProjectHabits
from cockpit.behaviour.skills import create_skill, point_to
from cockpit.handoff.page.store import find_page
from cockpit.repo.project import Project


def describe(project: Project, name: str, words: Rule) -> list[Path]:
    """Add a habit, or change the words of one that exists."""
    fields = {key: scrub(text) for key, text in to_builtins(words).items() if text.strip()}
    habit = _habit(project, name)
    if not fields or not (habit.rungs or "do" in fields):
        raise Refused(f'Say what the agent should do: cockpit behaviour add {name} --do "…"')
    update_rule(project.root, name, **_words_to_adopt(habit) | fields)
    return [rules_path(project.root), *_refresh_agreements(project)]


def add_skill(project: Project, name: str, steps: Sequence[str] = ()) -> list[Path]:
    written = create_skill(project.root, name, _habit(project, name).rule, steps)
    _point_to_checklist(project, name)
    return [*written, *_announce(project, "skill", name)]


def add_checklist(
    project: Project, name: str, moment: Moment | None = None, headings: Sequence[str] = ()
) -> list[Path]:
    """Unless they are given, the moment comes from the habit and the headings from its probe."""
    habit = _habit(project, name)
    if not headings:
        headings = read_expectation(_expected_of(project, habit), ()).headings[:MOST_HEADINGS]
    moment = moment or moment_in(habit.rule.when or f"{habit.rule.do} {name}")
    path = create_checklist(project.root, name, moment, headings)
    return [path, *_point_to_checklist(project, name), *_announce(project, "checklist", name)]


def add_check(project: Project, name: str, check: Rule) -> list[Path]:
    habit = _habit(project, name)
    if check.headings and not (habit.checklist and habit.checklist.headings):
        raise Refused(
            f"{name} has no checklist with headings. Make one: cockpit behaviour checklist {name}"
        )
    update_rule(project.root, name, **_words_to_adopt(habit) | to_builtins(check))
    return [rules_path(project.root), *_announce(project, "hook", name)]


def add_judge(project: Project, name: str, standard: str) -> list[Path]:
    written = add_prompt_hook(project.root, valid_name(name), standard)
    return [*written, *_announce(project, "hook", name)]


def move_down(project: Project, name: str) -> list[Path]:
    match ProjectHabits(project).habit(name).rung.below:
        case Rung.SKILL:
            return add_skill(project, name)
        case Rung.CHECKLIST:
            return add_checklist(project, name)
        case Rung.HOOK:
            return add_check(project, name, Rule(headings=True))
    raise Refused(
        f"{name} is on the last rung. Save a worked example, or have a model judge each turn: "
        f"cockpit behaviour hook {name} --judge TEXT"
    )


def remove_habit(project: Project, name: str) -> list[Path]:
    """Stop asking for a habit and checking it. Returns its files, which stay."""
    habit = ProjectHabits(project).habit(name)
    if not habit.adopted and not any(hook.label for hook in habit.hooks):
        raise Refused(f"The cockpit did not add {name}. It comes from {habit.files[0]}.")
    if habit.source == find_page(project):
        raise Refused(f"{name} is line {habit.line} of {habit.source}. Delete it there.")
    remove_rule(project.root, name)
    remove_prompt_hook(project.root, name)
    for kind in ("skill", "checklist", "hook"):
        unname_in_handoff(project, kind, name)
    _refresh_agreements(project)
    return [part.path for part in (habit.skill, habit.checklist) if part]


def _expected_of(project: Project, habit: Habit) -> str:
    """Its own probe's answer, or else the handoff's, unless that probes another habit."""
    project_habits = ProjectHabits(project)
    probed = probed_by_handoff(project_habits)
    is_anothers = probed and probed.name != habit.name
    return habit.rule.expected or ("" if is_anothers else project_habits.section.expected)


def _habit(project: Project, name: str) -> Habit:
    """An empty one if the name is new."""
    return ProjectHabits(project).habits.get(valid_name(name), Habit(name))


def _words_to_adopt(habit: Habit) -> dict[str, str]:
    """An entry in the habits file hides the handoff's line, so it must start with those words."""
    return {"do": scrub(habit.rule.do)} if habit.rule.do else {}


def _point_to_checklist(project: Project, name: str) -> list[Path]:
    habit = _habit(project, name)
    if not habit.skill or habit.skill.personal or not habit.checklist:
        return []
    sentence = f"{habit.checklist.occasion}, work through the checklist {{}}."
    point_to(project.root, habit.skill, habit.checklist.path, sentence)
    return [habit.skill.path]


def _announce(project: Project, kind: HabitPart, name: str) -> list[Path]:
    name_in_handoff(project, kind, name)
    return [find_page(project), *_refresh_agreements(project)]


def _refresh_agreements(project: Project) -> list[Path]:
    """A file that has the block has asked for it."""
    block = written_block(project)
    return [write_agreements(project)] if block and not block.edited else []
