"""A sheet's keys, on as many lines as they need. Textual's `Footer` cuts them at the edge."""

from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from cockpit.tui.kit.styled_text import keys, stacked

_GAP = Content("  ")


class SheetKeys(Static):
    DEFAULT_CSS = "SheetKeys { min-height: 1; padding-left: 1; text-wrap: nowrap; }"
    ALLOW_SELECT = False
    auto_links = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.on_resize())

    def on_resize(self) -> None:
        active = (each.binding for each in self.screen.active_bindings.values() if each.enabled)
        lines: list[Content] = []
        seen = set()
        for binding in active:
            if not binding.show or binding.action in seen:
                continue
            seen.add(binding.action)
            hint = keys((self.app.get_key_display(binding), binding.description))
            hint = hint.stylize(Style.from_meta({"@click": f"app.simulate_key({binding.key!r})"}))
            if lines and (longer := lines[-1] + _GAP + hint).cell_length <= self.size.width:
                lines[-1] = longer
            else:
                lines.append(hint)
        if self.size.width:
            self.update(stacked(*lines))
