"""Which habit a probe tests."""

from cockpit.base.errors import Refused
from cockpit.behaviour.habits import Habit, Rung
from cockpit.behaviour.probes.expectations import read_expectation
from cockpit.behaviour.project_habits import ProjectHabits


def probed_by_handoff(survey: ProjectHabits) -> Habit | None:
    """The one whose skill or headings Expected names, or else the only one that it can mean."""
    expectation = read_expectation(survey.section.expected, survey.habits)
    headings = set(expectation.headings)
    unprobed = [habit for habit in survey.adopted if not habit.rule.probe]
    return (
        _only([survey.habits[name] for name in expectation.skills if name in survey.habits])
        or _only([h for h in unprobed if h.checklist and headings & set(h.checklist.headings)])
        or _only([habit for habit in unprobed if habit.rungs != [Rung.HOOK]])
    )


def habit_to_probe(survey: ProjectHabits, name: str | None) -> Habit | None:
    """None if the handoff's probe belongs to no single habit."""
    owner = probed_by_handoff(survey) if survey.section.probe else None
    if not name:
        with_their_own = [habit for habit in survey.adopted if habit.rule.probe]
        return owner if survey.section.probe else _only(with_their_own)
    habit = survey.habit(name)
    if owner and owner is not habit and not habit.rule.probe:
        raise Refused(
            f"The handoff's probe is that of {owner.name}. Give {name} its own: "
            f"cockpit behaviour add {name} --probe … --expect …"
        )
    return habit


def _only(habits: list[Habit]) -> Habit | None:
    return habits[0] if len(habits) == 1 else None
