"""What a new session is told about the project's habits."""

from collections.abc import Iterable
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.base.text import one_line, slug
from cockpit.behaviour.habits import Habit, read_habits
from cockpit.behaviour.project_files import NamedFiles
from cockpit.behaviour.section import read_section
from cockpit.handoff.page import Page
from cockpit.repo.project import Project

_ABOUT_LIMIT = 300


def behaviour_lines(project: Project, page: Page) -> list[str]:
    """A bullet for each habit that the project asks for. It never holds the probe's answer."""
    try:
        habits = read_habits(project, page, personal=False).values()
    except Refused as error:
        return [f"- The project's habits could not be read: {error}"]
    adopted = [habit for habit in habits if habit.adopted]
    lines = [instruction(habit, project.root) for habit in adopted]
    covered = {path for habit in adopted for path in habit.files}
    names = {("skill", slug(habit.name, 64)) for habit in adopted if habit.skill}
    names |= {("checklist", habit.name) for habit in adopted if habit.checklist}
    files = NamedFiles(project, page)
    for mention in read_section(page).mentions:
        if mention.kind == "hook" or (mention.kind, mention.name) in names:
            continue
        # An example that no skill holds, or a skill from outside the project.
        if (path := files.find(mention)) not in covered:
            shown = path.relative_to(project.root) if path else mention.token
            lines.append(f"Load the {mention.kind} `{shown}`.")
    return as_bullets(lines)


def as_bullets(lines: Iterable[str]) -> list[str]:
    return [f"- {scrub(line)}" for line in lines if line]


def instruction(habit: Habit, root: Path) -> str:
    """Trigger → action, and what to load. Paths are given since Codex is shown names alone."""
    about = one_line(habit.about, _ABOUT_LIMIT).rstrip(".")
    parts = [] if habit.checklist and about == habit.checklist.occasion else [about]
    if (skill := habit.skill) and not skill.personal:
        examples = " and its worked examples" if skill.examples else ""
        parts.append(f"Load the skill `{skill.name}` ({skill.path.relative_to(root)}){examples}")
    if checklist := habit.checklist:
        shown = f" and show its headings: {', '.join(checklist.headings)}"
        parts.append(
            f"{checklist.occasion}, follow {checklist.path.relative_to(root)}"
            + (shown if checklist.headings else "")
        )
    if habit.rule.is_checked:
        parts.append("Checked at the end of each turn")
    return "".join(f"{part}. " for part in parts if part).strip()
