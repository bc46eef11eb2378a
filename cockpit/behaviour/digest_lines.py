"""What a new session is told about the project's habits. Hooks call this, so it starts light."""

from cockpit.base.errors import Refused
from cockpit.behaviour.habits_file import FILE
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.topics import Topic
from cockpit.repo.project import Project


def behaviour_lines(project: Project, page: Page) -> list[str]:
    """A bullet for each habit that the project asks for. It never holds the probe's answer."""
    # The heading alone says nothing, as the template has it.
    is_asked = any(part.text for part in page.parts(Topic.BEHAVIOUR))
    if not (is_asked or (project.root / FILE).exists()):
        return []
    from cockpit.behaviour.agreements import agreement_lines, loading_lines
    from cockpit.behaviour.project_habits import ProjectHabits

    project_habits = ProjectHabits(project, page, personal=False)
    try:
        return agreement_lines(project_habits) + loading_lines(project_habits)
    except Refused as error:
        return [f"- The project's habits could not be read: {error}"]
