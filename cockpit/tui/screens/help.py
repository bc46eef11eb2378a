"""The keys, read from the bindings themselves so that the list cannot go stale."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.keys import format_key
from textual.widgets import Static

from cockpit.tui.kit.pane import Frame
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import ACCENT, PRIMARY, Piece, fit, ink, stacked


class Key(NamedTuple):
    name: str
    does: str
    action: str = ""


MOVING = (
    Key("↑↓ j k", "Move; the mouse works too"),
    Key("←→ tab", "Next pane; its number goes straight to one"),
    Key("⏎", "Go to the session, or open the row"),
    Key("esc", "Back"),
    Key("ctrl+p", "Every command, and the themes"),
)


def keys_of(node: type[DOMNode]) -> list[Key]:
    """The first key of each described action that our own classes give to `node`."""
    ours = (each for each in node.__mro__ if each.__module__.startswith("cockpit."))
    declared = (binding for each in ours for binding in vars(each).get("BINDINGS", ()))
    found: dict[str, Key] = {}
    for binding in Binding.make_bindings(declared):
        if does := binding.tooltip or binding.description:
            found.setdefault(binding.action, Key(format_key(binding.key), does, binding.action))
    return list(found.values())


class HelpSheet(Sheet[None]):
    TITLE = "Keys"
    DEFAULT_CSS = """
    HelpSheet #columns { layout: grid; grid-size: 1; grid-rows: auto; }
    HelpSheet.-two #columns { grid-size: 2; }
    """
    HORIZONTAL_BREAKPOINTS: ClassVar[list[tuple[int, str]]] = [(0, "-one"), (112, "-two")]  # type: ignore[misc]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark,q", "close", show=False),
    ]

    def __init__(self, screen: DOMNode, frames: Sequence[Frame]) -> None:
        super().__init__()
        self._general = [*_section("Anywhere", keys_of(type(screen))), *_section("Moving", MOVING)]
        self._panes = [
            line for each in frames for line in _section(each.TITLE, keys_of(type(each)))
        ]

    def body(self) -> ComposeResult:
        with Scroll(id="columns"):
            yield Static(stacked(*self._general))
            yield Static(stacked(*self._panes))


def _section(title: str, keys: Sequence[Key]) -> list[Piece]:
    lines = [ink(" ", fit((key.name, ACCENT), 8), key.does) for key in keys]
    return [(title, f"bold {PRIMARY}"), *lines, ""] if keys else []
