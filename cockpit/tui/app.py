"""The application: the dashboard, its palette, and the theme that is remembered."""

import gc
from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from cockpit.base.settings import save_setting
from cockpit.tui.dashboard import Dashboard
from cockpit.tui.kit.base_app import BaseApp
from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.pane import Frame


class Cockpit(BaseApp):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("D", "demo", show=False)]

    def __init__(self) -> None:
        super().__init__()
        self.dashboard = Dashboard()
        self.wants_demo = False
        self._remembered_theme = self.theme

    def get_default_screen(self) -> Screen[None]:
        return self.dashboard

    def on_mount(self) -> None:
        self.set_timer(5, _start_collecting)
        self.theme_changed_signal.subscribe(self, lambda theme: self._remember(theme.name))

    def get_system_commands(self, screen: Screen[object]) -> Iterator[SystemCommand]:
        from cockpit.tui.screens.help import keys_of

        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)
        for node in (self.dashboard, *self.dashboard.frames) if screen is self.dashboard else ():
            place = f"{node.TITLE}: " if isinstance(node, Frame) else ""
            for key in keys_of(type(node)):
                run = partial(self.run_action, key.action, node)
                yield SystemCommand(f"{place}{key.does}", f"Key: {key.name}", run)

    def action_help(self) -> None:
        from cockpit.tui.screens.help import HelpSheet

        self.push_screen(HelpSheet(self.dashboard, self.dashboard.frames))

    def action_help_quit(self) -> None:
        """ctrl+c quits, but not from a sheet or a text box, where it could lose what was typed."""
        if self.screen is self.dashboard and not (
            self.focused and self.focused.check_consume_key("q", "q")
        ):
            self.exit()
        else:
            super().action_help_quit()

    def action_demo(self) -> None:
        if not self.dashboard.view.rows:
            self.wants_demo = True
            self.exit()

    def _remember(self, theme: str) -> None:
        if theme != self._remembered_theme:
            self._remembered_theme = theme
            attempt(self.screen, lambda: save_setting("theme", theme))


def _start_collecting() -> None:
    """The launch holds the garbage collector back for a quick start, but a dashboard stays open."""
    gc.set_threshold(2000)
    gc.enable()
