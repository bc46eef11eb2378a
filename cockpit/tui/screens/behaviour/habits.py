"""The inventory: each habit on its rung."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from cockpit.base.clock import age
from cockpit.base.progress import Progress
from cockpit.base.text import plural
from cockpit.behaviour import ladder
from cockpit.behaviour.agreements import write_agreements
from cockpit.behaviour.check.faults import Fault
from cockpit.behaviour.check.run import find_faults
from cockpit.behaviour.examples import suggestions
from cockpit.behaviour.habits_file import Rule, name_for
from cockpit.behaviour.inventory import InventoryRow, read_inventory, shown_path
from cockpit.repo.project import Project
from cockpit.tui.kit.dialogs import Ask, Choose, Confirm, ask
from cockpit.tui.kit.editor import open_in_editor
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import BAD, MUTED, SEVERITY, STRONG, Piece, fit, ink, stacked
from cockpit.tui.screens.behaviour.examples import ExamplesSheet
from cockpit.tui.screens.behaviour.faults import FaultsSheet
from cockpit.tui.screens.behaviour.marks import facts, ladder_of, rung_mark, score_mark
from cockpit.tui.screens.behaviour.probe import ProbeSheet

_EMPTY = (
    "No habits yet. Press a to put one into words, such as: when I make a claim, challenge it "
    "before agreeing. Press s to find those that you keep repeating."
)
_PROBES_SHOWN = 3


class BehaviourSheet(Sheet[None]):
    TITLE = "Behaviour"
    DEFAULT_CSS = """
    BehaviourSheet {
        & Rows { height: auto; min-height: 3; max-height: 40%; }
        & Scroll { height: 1fr; padding: 0 1; border-top: solid $faint; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "add", "add"),
        Binding("d", "down", "down"),
        Binding("p", "probe", "probe"),
        Binding("x", "examples", "examples"),
        Binding("s", "suggest", "suggest"),
        Binding("c", "check", "check"),
        Binding("w", "agree", "agree"),
        Binding("e", "edit", "edit", show=False),
    ]

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._faults: list[Fault] = []
        self._rows: Rows[InventoryRow] = Rows(_row, key=lambda entry: entry.habit.name, steady=True)
        self._header, self._detail = Static(), Static()

    def body(self) -> ComposeResult:
        yield self._header
        yield self._rows
        yield Scroll(self._detail)

    def on_resize(self) -> None:
        titles = [(title, MUTED) for title in ("habit", "rung", "loads in", "last probe")]
        self._header.update(ink(" ", _cells(*titles, width=min(self.size.width, 118) - 5)))

    def on_screen_resume(self) -> None:
        self._reload()

    @on(Rows.Moved)
    def _describe(self) -> None:
        entry = self._rows.current
        self._detail.update(_details(entry, self._faults) if entry else "")

    @on(Rows.Chosen)
    def action_edit(self) -> None:
        def edit(path: Path) -> None:
            open_in_editor(self, path)
            self._reload()

        if entry := self._rows.current:
            ask(self, Choose("Edit", list(zip(entry.files, entry.habit.files, strict=True))), edit)

    def action_add(self, do: str = "") -> None:
        def save(name: str, rule: Rule) -> None:
            self._write(lambda: ladder.describe(self._project, name, rule))

        def named(rule: Rule) -> None:
            ask(self, Ask("Its name", value=name_for(rule.do)), lambda name: save(name, rule))

        def triggered(action: str) -> None:
            dialog = Ask("When?", hint="the user makes a claim (empty: always)", optional=True)
            ask(self, dialog, lambda when: named(Rule(when, action)))

        hint = "challenge it before agreeing"
        ask(self, Ask("What should the agent do?", value=do, hint=hint), triggered)

    def action_down(self) -> None:
        if not (entry := self._rows.current):
            return
        name, below = entry.habit.name, entry.habit.rung.below

        def move(_: bool) -> None:
            self._write(lambda: ladder.move_down(self._project, name))

        if below:
            ask(self, Confirm("Move down", f"Make {name} a {below}, writing its files?"), move)
        else:
            toast(self, f"{name} is on the last rung.")

    def action_probe(self) -> None:
        entry = self._rows.current
        self.app.push_screen(ProbeSheet(self._project, entry.habit.name if entry else None))

    def action_examples(self) -> None:
        entry = self._rows.current
        if entry and entry.habit.skill and not entry.habit.skill.personal:
            self.app.push_screen(ExamplesSheet(self._project, entry.habit.name))
        else:
            toast(self, "An example belongs to a skill. Choose one, or press d to make one.")

    def action_suggest(self) -> None:
        def offer(found: suggestions.Suggestions) -> None:
            options = [
                (ink((f"{each.sessions:2} sessions  ", MUTED), each.text), each.text)
                for each in found.habits
            ]
            if options:
                ask(self, Choose("You keep saying", options), self.action_add)
            else:
                toast(self, "No instruction recurs across this project's sessions.")

        def read(progress: Progress) -> suggestions.Suggestions:
            exchanges = suggestions.project_exchanges(self._project, progress)
            return suggestions.suggest(self._project, exchanges)

        self.run_job("Reading sessions", read, offer)

    def action_check(self) -> None:
        self.app.push_screen(FaultsSheet(self._project))

    def action_agree(self) -> None:
        dialog = Confirm("Working agreements", "Write the habits into a marked block of AGENTS.md?")
        ask(self, dialog, lambda _: self._write(lambda: [write_agreements(self._project)]))

    def _write(self, change: Callable[[], list[Path]]) -> None:
        def written(paths: list[Path]) -> None:
            toast(self, f"Wrote {shown_path(self._project, paths[0])}")
            self._reload()

        attempt(self, change, written)

    def _reload(self) -> None:
        project = self._project
        attempt(
            self,
            lambda: (read_inventory(project), find_faults(project)),
            lambda loaded: self._show(*loaded),
            lambda problem: self._detail.update(ink((problem, BAD))),
        )

    def _show(self, entries: list[InventoryRow], faults: list[Fault]) -> None:
        self._faults, self._rows.empty = faults, _EMPTY
        self._rows.show(entries)
        self._describe()
        grave = [fault for fault in faults if fault.severity != "advice"]
        warning = f"{plural(len(grave), 'problem')}: press c"
        alarm = (warning, SEVERITY[grave[0].severity]) if grave else None
        self.entitle(self._project.name, plural(len(entries), "habit"), alarm)


def _cells(name: Piece, rung: Piece, clients: Piece, probe: Piece, *, width: int) -> Content:
    spare = width - 16 - 13
    for_clients = min(30, spare // 2)
    return ink(
        fit(name, spare - for_clients - 1),
        " ",
        fit(rung, 16),
        fit(clients, for_clients - 1),
        " ",
        probe,
    )


def _row(entry: InventoryRow, width: int) -> Content:
    habit = entry.habit
    clients = " ".join(entry.clients)
    if len(clients) > (width - 29) // 2 - 1:
        clients = plural(len(entry.clients), "client")
    return _cells(
        (habit.name, "" if habit.adopted else MUTED),
        rung_mark(habit),
        (clients, MUTED) if clients else ("none", BAD),
        score_mark(entry.probes[-1]) if entry.probes else ("never", MUTED),
        width=width,
    )


def _details(entry: InventoryRow, faults: list[Fault]) -> Content:
    habit = entry.habit
    probes = [
        ink(score_mark(each), (f"  as {each.rung}, {each.client}, {age(each.at)} ago", MUTED))
        for each in reversed(entry.probes[-_PROBES_SHOWN:])
    ]
    own = [f for f in faults if f.token == habit.name or habit.name in f.path.parts]
    return stacked(
        ink((entry.about or habit.name, STRONG)),
        ladder_of(habit),
        "",
        facts("Problem", [(fault.message, SEVERITY[fault.severity]) for fault in own]),
        facts("Checks", entry.checks),
        facts("Loads in", [", ".join(entry.clients) or "no client yet: see cockpit doctor"]),
        facts("Files", entry.files),
        facts("Probes", probes),
    )
