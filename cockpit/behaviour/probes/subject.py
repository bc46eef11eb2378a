"""Which habit a probe tests."""

from cockpit.base.errors import Refused
from cockpit.behaviour.habits import Habit, Rung
from cockpit.behaviour.probes.expectations import read_expectation
from cockpit.behaviour.project_habits import ProjectHabits


def probed_by_handoff(project_habits: ProjectHabits) -> Habit | None:
    """The one whose skill or headings Expected names, or else the only one that it can mean."""
    expectation = read_expectation(project_habits.section.expected, project_habits.habits)
    headings = set(expectation.headings)
    unprobed = [habit for habit in project_habits.adopted if not habit.rule.probe]
    return (
        _only(
            [
                project_habits.habits[name]
                for name in expectation.skills
                if name in project_habits.habits
            ]
        )
        or _only([h for h in unprobed if h.checklist and headings & set(h.checklist.headings)])
        or _only([habit for habit in unprobed if habit.rungs != [Rung.HOOK]])
    )


def habit_to_probe(project_habits: ProjectHabits, name: str | None) -> Habit | None:
    """None if the handoff's probe belongs to no single habit."""
    owner = probed_by_handoff(project_habits) if project_habits.section.probe else None
    if not name:
        with_their_own = [habit for habit in project_habits.adopted if habit.rule.probe]
        return owner if project_habits.section.probe else _only(with_their_own)
    habit = project_habits.habit(name)
    if owner and owner is not habit and not habit.rule.probe:
        raise Refused(
            f"The handoff's probe is that of {owner.name}. Give {name} its own: "
            f"cockpit behaviour add {name} --probe … --expect …"
        )
    return habit


def _only(habits: list[Habit]) -> Habit | None:
    return habits[0] if len(habits) == 1 else None
