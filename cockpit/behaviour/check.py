"""`behaviour check`: what will not load, and the fix for it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_args

from cockpit.base.errors import Refused
from cockpit.base.files import locked, read_text, write_text
from cockpit.base.findings import Finding, Severity
from cockpit.base.folders import confined, is_inside
from cockpit.base.text import one_line
from cockpit.behaviour import agreements, ladder
from cockpit.behaviour.client_hooks import read_hook_files
from cockpit.behaviour.faults import Fault, line_of
from cockpit.behaviour.habits import Habit, Rung, gather_habits
from cockpit.behaviour.inventory import hooked_clients, shown_path
from cockpit.behaviour.missing import missing_names
from cockpit.behaviour.project_files import list_files
from cockpit.behaviour.rules import FILE, read_rules
from cockpit.behaviour.skill_faults import skill_faults
from cockpit.behaviour.trust import is_trusted
from cockpit.clients import registry
from cockpit.handoff.page import Page
from cockpit.handoff.store import read_page
from cockpit.repo.project import Project


def check_behaviour(project: Project, page: Page | None = None) -> list[Finding]:
    return [fault.finding(project) for fault in find_faults(project, page)]


def find_faults(project: Project, page: Page | None = None) -> list[Fault]:
    """The gravest first."""
    page = page or read_page(project)
    faults = []
    try:
        rules = read_rules(project.root)
    except Refused as error:
        rules = {}
        faults.append(Fault("invalid-habits", "error", project.root / FILE, 1, FILE, str(error)))
    habits = gather_habits(project, page, rules)
    faults += missing_names(project, page, habits)
    faults += [fault for habit in habits.values() for fault in _of_habit(project, habit)]
    faults += [*_of_hook_files(project), *_skipped_instructions(project)]
    with suppress(Refused):  # files that cannot be read cannot be compared
        faults += _of_agreements(project)
    gravity = get_args(Severity).index
    return sorted(faults, key=lambda fault: (gravity(fault.severity), fault.path, fault.line))


def mend_all(project: Project) -> list[Finding]:
    """Apply every fix that needs no judgement, and return what those were for."""
    mended: list[Finding] = []
    tried: set[tuple[str, Path, str]] = set()
    # One at a time, since a fix can cure or move another fault.
    while fault := next((f for f in find_faults(project) if f.mend and f.key not in tried), None):
        tried.add(fault.key)
        if fault.mend:
            fault.mend()
        mended.append(fault.finding(project))
    return mended


def _of_habit(project: Project, habit: Habit) -> Iterator[Fault]:
    name, rule, checklist = habit.name, habit.rule, habit.checklist
    if habit.skill and (habit.adopted or not habit.skill.personal):
        yield from skill_faults(project.root, habit.skill, wanted=habit.adopted)
    if checklist and checklist.problem and habit.adopted:
        yield Fault("invalid-front-matter", "error", checklist.path, 1, "---", checklist.problem)
    if not habit.source:
        return
    in_file = habit.source == project.root / FILE
    line = line_of(read_text(habit.source) or "", f"[{name}]") if in_file else habit.line
    fault = partial(Fault, path=habit.source, line=line, token=name if in_file else rule.do)
    if habit.rungs == [Rung.PROSE]:
        message = f'"{one_line(rule.do, 60)}" is only prose: nothing invokes or checks it.'
        fix = f"See if it holds with `cockpit probe {name}`, or: cockpit behaviour down {name}"
        yield fault("prose-only", "advice", message=message, fix=fix)
    if rule.headings and not (checklist and checklist.headings):
        message = f"{name} checks a checklist's headings, but has no checklist with any."
        fix = f"Make one: cockpit behaviour checklist {name}"
        mend = None if checklist else partial(ladder.add_checklist, project, name)
        yield fault("missing-checklist", "error", message=message, fix=fix, mend=mend)
    if rule.run and not is_trusted(project, rule.run):
        message = f"{name} is skipped, as you have not trusted its command."
        yield fault("untrusted-command", "warning", message=message, fix="cockpit behaviour trust")
    if rule.is_checked and not hooked_clients(project):
        message = f"{name} is not checked: no client runs the cockpit's hooks."
        fix = "cockpit install, and then cockpit doctor"
        yield fault("hooks-not-installed", "warning", message=message, fix=fix)


def _of_hook_files(project: Project) -> Iterator[Fault]:
    for file in read_hook_files(project.root, personal=False):
        if file.problem:
            message = f"None of this file's hooks will run: {file.problem}"
            yield Fault("invalid-settings", "error", file.path, 1, file.path.name, message)
        for hook in file.hooks():
            if (token := hook.project_script) and not os.path.lexists(project.root / token):
                line = line_of(read_text(file.path) or "", token)
                message = f"The {hook.event} hook runs {token}, which does not exist."
                fix = "Restore the script, or remove the hook."
                yield Fault("missing-hook", "error", file.path, line, token, message, fix)
            elif hook.held_back:
                title = registry.installer(hook.client).TITLE
                line = line_of(read_text(file.path) or "", hook.event)
                message = f"{title} skips the hook {hook.name}, as you have not trusted it."
                fix = f"Start {title} here, and accept the hook."
                yield Fault("untrusted-hook", "warning", file.path, line, hook.event, message, fix)


def _of_agreements(project: Project) -> Iterator[Fault]:
    agents = agreements.read_agents(project)
    if not (block := agents.block(agreements.BLOCK)) or block.edited:
        return
    if (marker := agents.lines[block.line - 1]) not in agreements.agreement_block(project):
        message, fix = "The agreements no longer match the habits.", "Write them again."
        mend = partial(agreements.write_agreements, project)
        yield Fault(
            "stale-agreements", "advice", agents.path, block.line, marker, message, fix, mend
        )


def _skipped_instructions(project: Project) -> Iterator[Fault]:
    root = project.root
    for agents in _agents_files(project):
        for client in registry.NAMES:
            if not (skip := registry.loading(client).skips(agents, root)) or not skip.culprit:
                continue
            name, title = shown_path(project, agents), registry.installer(client).TITLE
            message = f"{title} skips {name}: {shown_path(project, skip.culprit)} {skip.reason}."
            fix, mend = f"Move what {title} must know into that file, or remove it.", None
            if skip.importer:
                line = f"@{os.path.relpath(agents, skip.importer.parent)}"
                fix = f"Add the line {line} to {shown_path(project, skip.importer)}."
                mend = partial(_append_line, root, skip.importer, line)
            # An override, or the file of one subfolder, is often left out on purpose.
            severity: Severity = "error" if skip.importer and agents.parent == root else "warning"
            yield Fault("agents-md-skipped", severity, agents, 1, agents.name, message, fix, mend)


def _agents_files(project: Project) -> list[Path]:
    nested = (name for name in list_files(project) if name.endswith("/AGENTS.md"))
    paths = (project.root / name for name in ("AGENTS.md", *nested))
    return [path for path in paths if path.is_file() and is_inside(path, project.root)]


def _append_line(root: Path, path: Path, line: str) -> None:
    with locked(confined(path, root)):
        text = read_text(path) or ""
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        write_text(path, f"{text}{gap}{line}\n", private=False)
