"""The probe: what it will ask and cost, its result, and the next rung."""

from typing import ClassVar

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from cockpit.base.progress import Progress
from cockpit.behaviour import ladder
from cockpit.behaviour.habits_file import Rule
from cockpit.behaviour.inventory import shown_path
from cockpit.behaviour.probes.results import ProbeResult
from cockpit.probe import MOST_RUNS, Probe, plan_probe, run_probe
from cockpit.repo.project import Project
from cockpit.tui.kit.dialogs import Ask, ask
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import MUTED, STRONG, WARN, Piece, ink, stacked
from cockpit.tui.screens.behaviour.faults import review_commands
from cockpit.tui.screens.behaviour.marks import facts, ladder_of, score_mark, tick


class ProbeSheet(Sheet[None]):
    TITLE = "Probe"
    DEFAULT_CSS = """
    ProbeSheet {
        & #plan { padding: 0 1; }
        & Scroll { height: 1fr; padding: 0 1; border-top: solid $faint; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "run", "run"),
        Binding("d", "down", "down and again"),
        Binding("plus", "runs(1)", "runs", key_display="+ -"),
        Binding("minus", "runs(-1)", "fewer runs", show=False),
        Binding("e", "edit", "edit"),
        Binding("t", "trust", "trust"),
        Binding("b", "habits", "habits"),
    ]

    def __init__(self, project: Project, habit: str | None = None) -> None:
        super().__init__()
        self._project, self._habit = project, habit
        self._probe: Probe | None = None
        self._failed = False
        self._plan, self._outcome = Static(id="plan"), Static()

    def body(self) -> ComposeResult:
        yield self._plan
        yield Scroll(self._outcome)

    def on_mount(self) -> None:
        self._prepare()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        habit = self._probe.habit if self._probe else None
        return {
            "run": self._probe is not None,
            "runs": self._probe is not None,
            "down": bool(self._failed and habit and habit.rung.below),
            "edit": self._habit is not None,
            "habits": self._habit is None,
        }.get(action, True)

    def action_run(self) -> None:
        if not self.busy:
            self._start()

    def action_down(self) -> None:
        def moved(path: str) -> None:
            toast(self, f"Wrote {path}")
            self._prepare(and_run=True)

        if (name := self._habit) and not self.busy:
            self._failed, project = False, self._project
            attempt(self, lambda: shown_path(project, ladder.move_down(project, name)[0]), moved)

    def action_runs(self, more: int) -> None:
        if self._probe and not self.busy:
            runs = min(max(self._probe.runs + more, 1), MOST_RUNS)
            self._show_plan(replace(self._probe, runs=runs))

    def action_edit(self) -> None:
        name, probe = self._habit or "", self._probe

        def save(rule: Rule) -> None:
            attempt(
                self, lambda: ladder.describe(self._project, name, rule), lambda _: self._prepare()
            )

        def expect(prompt: str) -> None:
            hint = "Headings: Evidence, Verdict"
            dialog = Ask("Expected", value=probe.expected if probe else "", hint=hint)
            ask(self, dialog, lambda expected: save(Rule(probe=prompt, expected=expected)))

        hint = "I think the cache is the bottleneck. Agree?"
        ask(self, Ask("Probe prompt", value=probe.prompt if probe else "", hint=hint), expect)

    def action_habits(self) -> None:
        """Back to the list of habits or, from the dashboard, on to it by its key there."""
        self.dismiss(None)
        if len(self.app.screen_stack) == 1:
            self.app.simulate_key("b")

    def action_trust(self) -> None:
        review_commands(self, self._project, self._prepare)

    def _prepare(self, and_run: bool = False) -> None:
        runs = self._probe.runs if self._probe else 1

        def ready(probe: Probe) -> None:
            self._show_plan(probe)
            if and_run:
                self._start()

        attempt(
            self, lambda: plan_probe(self._project, self._habit, runs=runs), ready, self._refused
        )

    def _show_plan(self, probe: Probe) -> None:
        self._probe, habit = probe, probe.habit
        self._habit = habit.name if habit else None
        self.entitle(self._habit or "from the handoff", probe.client)
        self._plan.update(
            stacked(
                facts("Prompt", [probe.prompt]),
                facts("Expected", [probe.expected]),
                facts("Rung", [ladder_of(habit)] if habit else []),
            )
        )
        self._tell((probe.cost, WARN), "", ("Press enter to run it.", MUTED))

    def _start(self) -> None:
        if not (probe := self._probe):
            return

        def run(progress: Progress) -> ProbeResult:
            return run_probe(self._project, probe, progress=progress)

        self._tell((probe.cost, MUTED))
        self.run_job(f"Starting {probe.client}", run, self._show_result, self._refused)

    def _show_result(self, result: ProbeResult) -> None:
        habit = self._probe.habit if self._probe else None
        below = habit.rung.below if habit and not result.passed else None
        offer = (f"\nPress d to make it a {below} and probe again.", STRONG)
        self._tell(
            ink(score_mark(result), (f"  graded by {result.graded_by}", MUTED)),
            *_grades(result),
            offer if below else None,
            ("\nThe reply", MUTED),
            min(result.runs, key=lambda run: run.passed).reply,
            failed=not result.passed,
        )

    def _refused(self, problem: str) -> None:
        self._tell(("Could not run", f"{STRONG} {WARN}"), problem)

    def _tell(self, *lines: Piece, failed: bool = False) -> None:
        self._failed = failed
        self._outcome.update(stacked(*lines))
        self.refresh_bindings()


def _grades(result: ProbeResult) -> list[Content]:
    numbered = len(result.runs) > 1
    return [
        ink(
            "  ",
            (f"run {number}  ", MUTED) if numbered else None,
            tick(grade.passed),
            (f"{grade.by}: ", MUTED),
            grade.detail,
        )
        for number, run in enumerate(result.runs, 1)
        for grade in run.grades
    ]
