"""The top line: where the selected session works, and how many need the user."""

from textual.content import Content
from textual.widget import Widget

from cockpit.base.text import plural
from cockpit.fleet.view import View
from cockpit.sessions.labels import plan_limit_text
from cockpit.tui.kit.styled_text import CODE, MUTED, PRIMARY, STRONG, WARN, dotted, ink, spread

_HIGH_USE = 80
_NAMED_FROM = 70  # columns
_GAP = 3  # or the limit would read as part of the branch


class Banner(Widget):
    DEFAULT_CSS = "Banner { dock: top; height: 1; padding: 0 2; }"

    view = View()
    project = where = ""

    def render(self) -> Content:
        place = dotted((self.project, STRONG), (self.where, CODE) if self.where else None)
        name = ink(("Handoff Cockpit", f"bold {PRIMARY}"), "   ")
        left = ink(name if self.size.width >= _NAMED_FROM or not place else None, place)
        live = [row for row in self.view.rows if row.session.live]
        needy, notes = sum(1 for row in live if row.need), len(self.view.notes)
        counts = dotted(
            f"{len(live)} live",
            (f"{needy} {'needs' if needy == 1 else 'need'} you", f"bold {WARN}") if needy else None,
            (f"{plural(notes, 'note')} (m)", f"bold {WARN}") if notes else None,
        )
        with_limit = dotted(self._tightest_limit(), counts)
        fits = left.cell_length + with_limit.cell_length + _GAP <= self.size.width
        return spread(left, with_limit if fits else counts, self.size.width)

    def _tightest_limit(self) -> Content | None:
        for account, limit in sorted(self.view.plan_limits, key=lambda each: -each[1].used_percent):
            style = WARN if limit.used_percent >= _HIGH_USE else MUTED
            return ink((f"{account} {plan_limit_text(limit)}", style))
        return None
