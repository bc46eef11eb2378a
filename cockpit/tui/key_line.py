"""The footer. Textual's own `Footer` keeps its old keys alive at each change of focus."""

from collections.abc import Sequence

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from cockpit.tui.kit.pane import Hint
from cockpit.tui.kit.styled_text import keys

_ALWAYS = (("?", "help"), ("q", "quit"))
_KEY_NAMES = {"⏎": "enter", "esc": "escape", "/": "slash", "?": "question_mark"}
_GAP = "  "


class KeyLine(Widget):
    """As many of its hints as fit, first come first, and then help and quit."""

    DEFAULT_CSS = "KeyLine { dock: bottom; height: 1; padding-left: 1; text-wrap: nowrap; }"
    auto_links = False

    _hints: Sequence[Hint] = ()

    def show(self, hints: Sequence[Hint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def render(self) -> Content:
        room, shown = self.size.width - keys(*_ALWAYS).cell_length, []
        for hint in self._hints:
            room -= keys(hint).cell_length + len(_GAP)
            if room < 0:
                break
            shown.append(hint)
        return Content(_GAP).join(map(_clickable, (*shown, *_ALWAYS)))


def _clickable(hint: Hint) -> Content:
    key = _KEY_NAMES.get(hint[0], hint[0])
    return keys(hint).stylize(Style.from_meta({"@click": f"app.simulate_key({key!r})"}))
