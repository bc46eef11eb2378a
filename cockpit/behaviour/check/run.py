"""Finding every fault, and applying the fixes that take no judgement."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import get_args

from cockpit.base.errors import Refused
from cockpit.base.files import locked, read_text, write_text
from cockpit.base.findings import Finding, Severity
from cockpit.base.system.path_names import name_from
from cockpit.base.text import one_line
from cockpit.behaviour import agreements, ladder
from cockpit.behaviour.check.faults import Fault, line_of
from cockpit.behaviour.check.names import missing_names
from cockpit.behaviour.check.skills import skill_faults
from cockpit.behaviour.habits import Habit, Rung
from cockpit.behaviour.habits_file import FILE, read_rules
from cockpit.behaviour.inventory import shown_path
from cockpit.behaviour.page_section import BehaviourSection, read_section
from cockpit.behaviour.project_habits import ProjectHabits
from cockpit.behaviour.trust import is_trusted
from cockpit.clients import registry
from cockpit.handoff.page.model import Page
from cockpit.repo.files import list_files
from cockpit.repo.links import may_follow, repository_file
from cockpit.repo.project import Project


def check_behaviour(project: Project, page: Page | None = None) -> list[Finding]:
    return [fault.finding(project) for fault in find_faults(project, page)]


def find_faults(project: Project, page: Page | None = None) -> list[Fault]:
    """The gravest first."""
    project_habits = ProjectHabits(project, page)
    faults = [*_unreadable(project_habits), *missing_names(project_habits)]
    for habit in project_habits.habits.values():
        faults += [*skill_faults(project_habits.root, habit), *_of_habit(project_habits, habit)]
    faults += [*_of_client_hooks(project_habits), *_skipped_instructions(project)]
    gravity = get_args(Severity).index
    return sorted(faults, key=lambda fault: (gravity(fault.severity), fault.path, fault.line))


def mend_all(project: Project) -> list[Finding]:
    """Returns what the fixes were for. They go one at a time, as one can cure or move another."""
    mended = {}
    while True:
        for fault in find_faults(project):
            if fault.mend and fault.key not in mended:
                fault.mend()
                mended[fault.key] = fault.finding(project)
                break
        else:
            return list(mended.values())


def _unreadable(project_habits: ProjectHabits) -> Iterator[Fault]:
    """The project_habits goes on without what cannot be read, so that it hides no other fault."""
    try:
        project_habits.rules = read_rules(project_habits.root)
    except Refused as error:
        project_habits.rules = {}
        yield Fault("invalid-habits", "error", project_habits.root / FILE, 1, FILE, str(error))
    try:
        project_habits.section = read_section(project_habits.page)
    except Refused as error:
        project_habits.section = BehaviourSection()
        yield Fault("invalid-habits", "error", project_habits.page.path, 1, "Behaviour", str(error))


def _of_habit(project_habits: ProjectHabits, habit: Habit) -> Iterator[Fault]:
    name, rule, checklist = habit.name, habit.rule, habit.checklist
    if checklist and checklist.problem and habit.adopted:
        yield Fault("invalid-front-matter", "error", checklist.path, 1, "---", checklist.problem)
    if not habit.source:
        return
    in_file = name in project_habits.rules
    line = line_of(read_text(habit.source), f"[{name}]") if in_file else habit.line
    fault = partial(Fault, path=habit.source, line=line, token=name if in_file else rule.do)
    if habit.rungs == [Rung.PROSE]:
        message = f'"{one_line(rule.do, 60)}" is only prose: nothing invokes or checks it.'
        fix = f"See if it holds with `cockpit probe {name}`, or: cockpit behaviour down {name}"
        yield fault("prose-only", "advice", message=message, fix=fix)
    if rule.headings and not (checklist and checklist.headings):
        message = f"{name} checks a checklist's headings, but has no checklist with any."
        fix = f"Make one: cockpit behaviour checklist {name}"
        mend = None if checklist else partial(ladder.add_checklist, project_habits.project, name)
        yield fault("missing-checklist", "error", message=message, fix=fix, mend=mend)
    if rule.run and not is_trusted(project_habits.project, rule.run):
        message = f"{name} is skipped, as you have not trusted its command."
        yield fault("untrusted-command", "warning", message=message, fix="cockpit behaviour trust")
    if rule.is_checked and not project_habits.hooked_clients:
        message = f"{name} is not checked: no client runs the cockpit's hooks."
        fix = "cockpit install, and then cockpit doctor"
        yield fault("hooks-not-installed", "warning", message=message, fix=fix)


def _of_client_hooks(project_habits: ProjectHabits) -> Iterator[Fault]:
    for file in (each for each in project_habits.hook_files if not each.personal):
        if file.problem:
            message = f"None of this file's hooks will run: {file.problem}"
            yield Fault("invalid-settings", "error", file.path, 1, file.path.name, message)
        for hook in file.hooks():
            if (script := hook.project_script) and not os.path.lexists(
                project_habits.root / script
            ):
                line = line_of(file.text, script)
                message = f"The {hook.event} hook runs {script}, which does not exist."
                fix = "Restore the script, or remove the hook."
                yield Fault("missing-hook", "error", file.path, line, script, message, fix)
            elif hook.held_back:
                title, line = registry.installer(hook.client).TITLE, line_of(file.text, hook.event)
                message = f"{title} skips the hook {hook.name}, as you have not trusted it."
                fix = f"Start {title} here, and accept the hook."
                yield Fault("untrusted-hook", "warning", file.path, line, hook.event, message, fix)


def _skipped_instructions(project: Project) -> Iterator[Fault]:
    root = project.root
    for agents in _agents_files(project):
        for client in registry.NAMES:
            if (
                not (skip := registry.instruction_files(client).skips(agents, root))
                or not skip.culprit
            ):
                continue
            name, title = shown_path(project, agents), registry.installer(client).TITLE
            message = f"{title} skips {name}: {shown_path(project, skip.culprit)} {skip.reason}."
            fix, mend = f"Move what {title} must know into that file, or remove it.", None
            if skip.importer:
                line = f"@{name_from(skip.importer.parent, agents)}"
                fix = f"Add the line {line} to {shown_path(project, skip.importer)}."
                mend = partial(_append_line, root, skip.importer, line)
            # An override, or the file of one subfolder, is often left out on purpose.
            severity: Severity = "error" if skip.importer and agents.parent == root else "warning"
            yield Fault("agents-md-skipped", severity, agents, 1, agents.name, message, fix, mend)


def _agents_files(project: Project) -> list[Path]:
    nested = (name for name in list_files(project) if name.endswith(f"/{agreements.FILE}"))
    paths = (project.root / name for name in (agreements.FILE, *nested))
    return [path for path in paths if path.is_file() and may_follow(path, project.root)]


def _append_line(root: Path, path: Path, line: str) -> None:
    with locked(repository_file(path, root)):
        text = (read_text(path) or "").removesuffix("\n")
        write_text(path, f"{text}\n\n{line}\n" if text else f"{line}\n", private=False)
