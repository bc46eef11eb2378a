"""The bottom line of keys. Textual's `Footer` keeps its old keys alive at each change of focus."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.keys import format_key
from textual.style import Style
from textual.widgets import Static

from cockpit.tui.kit.styled_text import keys


class KeyLine(Static):
    DEFAULT_CSS = "KeyLine { dock: bottom; height: 1; padding-left: 1; text-wrap: nowrap; }"

    def __init__(self, bindings: Iterable[BindingType]) -> None:
        shown = (each for each in Binding.make_bindings(bindings) if each.show)
        super().__init__(Content("  ").join(map(_clickable, shown)))
        self.auto_links = False


def _clickable(binding: Binding) -> Content:
    press = Style.from_meta({"@click": f"app.simulate_key({binding.key!r})"})
    return keys((format_key(binding.key), binding.description)).stylize(press)
