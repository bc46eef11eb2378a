"""What the handoff names, and no client will find."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cockpit.behaviour.check.faults import Fault
from cockpit.behaviour.client_folders import plugin_folders
from cockpit.behaviour.habits import Rung
from cockpit.behaviour.habits_file import as_name
from cockpit.behaviour.mentions import HabitMention
from cockpit.behaviour.project_habits import ProjectHabits
from cockpit.clients import registry

_WAY_TO_MAKE = {
    "skill": "cockpit behaviour skill {} --step TEXT",
    "checklist": "cockpit behaviour checklist {}",
    "hook": "cockpit behaviour hook {} --help",
    "example": "cockpit behaviour examples",
}
_GIT_HOOK_FOLDERS = {".git", ".githooks", ".husky"}
_GIT_EVENTS = ("pre-commit", "commit-msg", "pre-push")
_GIT_HOOK_MANAGERS = (".pre-commit-config.yaml", "lefthook.yml")


def missing_names(project_habits: ProjectHabits) -> Iterator[Fault]:
    for mention in project_habits.section.mentions:
        if _is_present(project_habits, mention) or _is_elsewhere(mention):
            continue
        kind, place = mention.kind, (project_habits.page.path, mention.line, mention.token)
        if not (file := project_habits.files.find(mention)):
            message = f"The {kind} `{mention.token}` is named, but no client will find it."
            way = _WAY_TO_MAKE[kind].format(mention.name or "NAME")
            fix = f"Correct the name, or make it: {way}"
            yield Fault(f"missing-{kind}", "error", *place, message, fix)
        elif kind == "hook" and not _runs_by_itself(
            script := file.relative_to(project_habits.root)
        ):
            message = f"{script.as_posix()} exists, but no client's settings run it."
            fix = f"Have it run: cockpit behaviour hook {mention.name} --run ./{script.as_posix()}"
            yield Fault("unused-hook", "warning", *place, message, fix)


def _is_present(project_habits: ProjectHabits, mention: HabitMention) -> bool:
    skills = project_habits.skills
    match mention.kind:
        case "skill":  # a client finds one by its name, wherever the handoff says that it is
            names = [name for each in skills for name in (each.name, each.document.text("name"))]
            return mention.name in map(as_name, names) or _is_offered(project_habits.root, mention)
        case "hook" if _is_run(project_habits, mention):
            return True
        case "hook":
            names = [
                habit.name for habit in project_habits.habits.values() if Rung.HOOK in habit.rungs
            ]
        case "checklist":
            names = list(project_habits.checklists)
        case "example":
            names = [path.stem for skill in skills for path in skill.examples]
            names += [skill.name for skill in skills if skill.examples]
    return not mention.is_path and mention.name in map(as_name, names)


def _is_offered(root: Path, skill: HabitMention) -> bool:
    """A plugin's skill, a client's own, a command, or one that is linked in from outside."""
    places = []
    for loading in map(registry.instruction_files, registry.NAMES):
        if skill.name in loading.built_in_skills and not skill.is_path:
            return True
        places += [f"{folder}/{skill.name}/SKILL.md" for folder in loading.skill_folders]
        places += [f"{folder}/{skill.name}.md" for folder in loading.command_folders]
    return ":" in skill.target or any(os.path.exists(root / place) for place in places)


def _is_run(project_habits: ProjectHabits, hook: HabitMention) -> bool:
    """Whether it is the event of some hook, or a word of its command."""
    lines = [rule.run for rule in project_habits.rules.values()]
    lines += [f"{each.event} {each.text}" for each in project_habits.hooks]
    if any((project_habits.root / name).exists() for name in _GIT_HOOK_MANAGERS):
        lines += _GIT_EVENTS
    whole_word = rf"(?i)(?<![\w-]){re.escape(hook.target.removeprefix('./'))}(?![\w-])"
    return re.search(whole_word, "\n".join(lines)) is not None


def _is_elsewhere(mention: HabitMention) -> bool:
    """On the web or in the user's own folders, which the cockpit does not read."""
    path = os.path.expanduser(mention.target)
    return "://" in path or (mention.is_path and os.path.isabs(path) and os.path.exists(path))


def _runs_by_itself(script: Path) -> bool:
    """A hook of git's, or a client's settings or plugin file."""
    return script.parts[0] in _GIT_HOOK_FOLDERS | plugin_folders() or script.suffix in (
        ".json",
        ".toml",
    )
