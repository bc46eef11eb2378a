"""Working agreements: the habits as trigger → action lines, in a marked block of `AGENTS.md`."""

from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import locked, write_text
from cockpit.base.folders import confined, is_inside
from cockpit.behaviour.briefing import as_bullets, instruction
from cockpit.behaviour.habits import read_habits
from cockpit.handoff import blocks
from cockpit.handoff.page import Page
from cockpit.handoff.store import read_page_at
from cockpit.repo.project import Project

BLOCK = "agreements"


def read_agents(project: Project) -> Page:
    path = project.root / "AGENTS.md"
    return read_page_at(path) if is_inside(path, project.root) else Page(path, "", exists=False)


def agreement_block(project: Project) -> list[str]:
    """The block as it should be now; empty if the project has no habits."""
    habits = read_habits(project, personal=False).values()
    bullets = as_bullets(instruction(habit, project.root) for habit in habits if habit.adopted)
    return blocks.wrap(BLOCK, ["## Working agreements", "", *bullets]) if bullets else []


def write_agreements(project: Project, *, force: bool = False) -> Path:
    """Add, refresh or remove the block. No other byte of the file changes."""
    wanted = agreement_block(project)
    with locked(confined(project.root / "AGENTS.md", project.root)):
        page = read_agents(project)
        if block := page.block(BLOCK):
            if block.edited and not force:
                raise Refused(
                    "The agreements in AGENTS.md were edited by hand. Move your lines out of the "
                    "block, or replace them with: cockpit behaviour agree --force"
                )
            page = page.replaced(block.line, block.end, wanted)
        elif not wanted:
            raise Refused("There are no habits yet. Add one: cockpit behaviour add --help")
        elif any(line.startswith(f"<!-- cockpit:{BLOCK}") for line in page.lines):
            raise Refused(f"AGENTS.md lacks the end of its block. Add: {blocks.closing(BLOCK)}")
        else:
            gap = [""] if page.lines and page.lines[-1].strip() else []
            page = page.inserted(len(page.lines), [*gap, *wanted])
        write_text(page.path, page.text, private=False)
    return page.path
