"""What the handoff names, and no client will find."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cockpit.base.text import slug
from cockpit.behaviour.client_hooks import read_hook_files
from cockpit.behaviour.faults import Fault
from cockpit.behaviour.habits import Habit, Rung
from cockpit.behaviour.mentions import Kind, Mention
from cockpit.behaviour.project_files import NamedFiles
from cockpit.behaviour.section import read_section
from cockpit.clients import registry
from cockpit.handoff.page import Page
from cockpit.repo.project import Project

_WAY_TO_MAKE = {
    "skill": "cockpit behaviour skill {} --step TEXT",
    "checklist": "cockpit behaviour checklist {}",
    "hook": "cockpit behaviour hook {} --help",
    "example": "cockpit behaviour examples",
}
_RUN_BY_GIT = (".git", ".githooks", ".husky")
_GIT_EVENTS = ("pre-commit", "commit-msg", "pre-push")
_GIT_HOOK_MANAGERS = (".pre-commit-config.yaml", "lefthook.yml")


def missing_names(project: Project, page: Page, habits: dict[str, Habit]) -> Iterator[Fault]:
    root, files = project.root, NamedFiles(project, page)
    known, hooks = _known_names(habits), _hook_commands(root, habits)
    for mention in read_section(page).mentions:
        is_known = not mention.is_path and (mention.kind, mention.name) in known
        if is_known or _is_elsewhere(mention) or _is_loaded(root, mention, known, hooks):
            continue
        kind, place = mention.kind, (page.path, mention.line, mention.token)
        if not (file := files.find(mention)):
            message = f"The {kind} `{mention.token}` is named, but no client will find it."
            way = _WAY_TO_MAKE[kind].format(mention.name or "NAME")
            fix = f"Correct the name, or make it: {way}"
            yield Fault(f"missing-{kind}", "error", *place, message, fix)
        elif kind == "hook" and not _runs_by_itself(script := file.relative_to(root)):
            message = f"{script} exists, but no client's settings run it."
            fix = f"Have it run: cockpit behaviour hook {mention.name} --run ./{script}"
            yield Fault("unused-hook", "warning", *place, message, fix)


def _is_elsewhere(mention: Mention) -> bool:
    """On the web or in the user's own folders, which the cockpit does not read."""
    target = mention.target
    path = Path.home() / target[2:] if target.startswith("~/") else Path(target)
    return "://" in target or (mention.is_path and path.is_absolute() and os.path.exists(path))


def _known_names(habits: dict[str, Habit]) -> set[tuple[Kind, str]]:
    names: list[tuple[Kind, str]] = []
    for habit in habits.values():
        if skill := habit.skill:
            names += [("skill", habit.name), ("skill", skill.document.text("name"))]
            names += [
                ("example", name) for path in skill.examples for name in (path.stem, habit.name)
            ]
        if habit.checklist:
            names.append(("checklist", habit.name))
        if Rung.HOOK in habit.rungs:
            names.append(("hook", habit.name))
    return {(kind, slug(name, 64)) for kind, name in names}


def _hook_commands(root: Path, habits: dict[str, Habit]) -> str:
    """The events and commands of every hook, one to a line."""
    lines = [habit.rule.run for habit in habits.values()]
    lines += [
        f"{hook.event} {hook.text}" for file in read_hook_files(root) for hook in file.hooks()
    ]
    if any((root / name).exists() for name in _GIT_HOOK_MANAGERS):
        lines += _GIT_EVENTS
    return "\n".join(lines)


def _is_loaded(root: Path, mention: Mention, known: set[tuple[Kind, str]], hooks: str) -> bool:
    if mention.kind == "hook":
        whole_word = rf"(?i)(?<![\w-]){re.escape(mention.target.removeprefix('./'))}(?![\w-])"
        return re.search(whole_word, hooks) is not None
    # A client finds a skill by its name, wherever the handoff says that it is.
    return mention.kind == "skill" and (("skill", mention.name) in known or _offered(root, mention))


def _offered(root: Path, skill: Mention) -> bool:
    """A plugin's skill, a client's own, a command, or one that is linked in from outside."""
    places = []
    for loading in map(registry.loading, registry.NAMES):
        if skill.name in loading.built_in_skills and not skill.is_path:
            return True
        places += [f"{folder}/{skill.name}/SKILL.md" for folder in loading.skill_folders]
        places += [f"{folder}/{skill.name}.md" for folder in loading.command_folders]
    return ":" in skill.target or any(os.path.exists(root / place) for place in places)


def _runs_by_itself(script: Path) -> bool:
    """A hook of git's, or a client's settings or plugin file."""
    return script.parts[0] in (*_RUN_BY_GIT, ".opencode") or script.suffix in (".json", ".toml")
