"""The habits as trigger → action lines: for the digest, and for a marked block of `AGENTS.md`."""

from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import locked, write_text
from cockpit.base.redact import scrub
from cockpit.base.system.path_names import name_from
from cockpit.base.text import one_line
from cockpit.behaviour.habits import Habit
from cockpit.behaviour.habits_file import as_name
from cockpit.behaviour.project_habits import ProjectHabits
from cockpit.handoff.page import blocks
from cockpit.handoff.page.file import read_page_at
from cockpit.handoff.page.model import Page
from cockpit.repo.links import may_follow, repository_file
from cockpit.repo.project import Project

FILE, BLOCK = "AGENTS.md", "agreements"
_ABOUT_LIMIT = 300


def agreement_lines(project_habits: ProjectHabits) -> list[str]:
    instructions = (_instruction(habit, project_habits.root) for habit in project_habits.adopted)
    return [f"- {scrub(each)}" for each in instructions if each]


def loading_lines(project_habits: ProjectHabits) -> list[str]:
    """For what the handoff names and no habit holds: a loose example, a skill from outside."""
    held = {("skill", as_name(skill.name)) for skill in project_habits.skills}
    held |= {("checklist", name) for name in project_habits.checklists}
    covered = {path for habit in project_habits.adopted for path in habit.files}
    lines = []
    for mention in project_habits.section.mentions:
        is_loose = mention.kind != "hook" and (mention.kind, mention.name) not in held
        if is_loose and (path := project_habits.files.find(mention)) not in covered:
            shown = name_from(project_habits.root, path) if path else mention.token
            lines.append(scrub(f"- Load the {mention.kind} `{shown}`."))
    return lines


def written_block(project: Project) -> blocks.Block | None:
    try:
        return _read_file(project).block(BLOCK)
    except Refused:  # no block of ours is in a file that we cannot read
        return None


def write_agreements(project: Project, *, force: bool = False) -> Path:
    """Add, refresh or remove the block. No other byte of the file changes."""
    bullets = agreement_lines(ProjectHabits(project, personal=False))
    wanted = blocks.wrap(BLOCK, ["## Working agreements", "", *bullets]) if bullets else []
    with locked(repository_file(project.root / FILE, project.root)):
        page = _read_file(project)
        if block := page.block(BLOCK):
            if block.edited and not force:
                raise Refused(
                    f"The agreements in {FILE} were edited by hand. Move your lines out of the "
                    "block, or replace them with: cockpit behaviour agree --force"
                )
            page = page.replaced(block.line, block.end, wanted)
        elif not wanted:
            raise Refused("There are no habits yet. Add one: cockpit behaviour add --help")
        elif any(line.startswith(f"<!-- cockpit:{BLOCK}") for line in page.lines):
            raise Refused(f"{FILE} lacks the end of its block. Add: {blocks.closing(BLOCK)}")
        else:
            gap = [""] if page.lines and page.lines[-1].strip() else []
            page = page.inserted(len(page.lines), [*gap, *wanted])
        write_text(page.path, page.text, private=False)
    return page.path


def _read_file(project: Project) -> Page:
    path = project.root / FILE
    return read_page_at(path) if may_follow(path, project.root) else Page(path, "", exists=False)


def _instruction(habit: Habit, root: Path) -> str:
    """Trigger → action, and what to load. Paths are given since Codex is shown names alone."""
    about = one_line(scrub(habit.about), _ABOUT_LIMIT).rstrip(".")
    parts = [] if habit.checklist and about == habit.checklist.occasion else [about]
    if skill := habit.skill:
        examples = " and its worked examples" if skill.examples else ""
        parts.append(f"Load the skill `{skill.name}` ({name_from(root, skill.path)}){examples}")
    if checklist := habit.checklist:
        headings = ", ".join(checklist.headings)
        shown = f" and show its headings: {headings}" if headings else ""
        parts.append(f"{checklist.occasion}, follow {name_from(root, checklist.path)}{shown}")
    if habit.rule.is_checked:
        parts.append("Checked at the end of each turn")
    return " ".join(f"{part}." for part in parts if part)
