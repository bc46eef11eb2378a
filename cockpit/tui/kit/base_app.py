"""The application under any of our screens: themes, and the look that they all share."""

import asyncio
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any, ClassVar

from rich.text import Text
from textual.app import App
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.events import Event, Key, MouseDown, MouseScrollDown, MouseScrollUp, Paste
from textual.screen import Screen

from cockpit.base.errors import Refused, explain
from cockpit.base.settings import Settings, load_settings
from cockpit.tui.kit.clipboard import Copied, copy
from cockpit.tui.kit.jobs import attempt, toast, warn
from cockpit.tui.kit.type_ahead import TypeAhead
from cockpit.tui.themes import load_themes

if sys.platform != "win32":
    from cockpit.tui.kit.terminal import TerminalDriver, guarding


class BaseApp(App[None]):
    TITLE = "Handoff Cockpit"
    CSS = """
    * { scrollbar-size-vertical: 1; }
    Input, TextArea { background: $foreground 6%; }
    Input:focus, TextArea:focus { background: $primary 14%; background-tint: transparent; }
    ToastRack { margin-bottom: 2; }
    Toast { background: $surface; padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+z", "suspend_process", show=False)]

    def __init__(self) -> None:
        super().__init__()
        self.type_ahead = TypeAhead(self, super().on_event)
        self.last_input_at = 0.0  # the last sign that someone is looking
        self.animation_level = "none"
        built_in = list(self.available_themes)
        themes, self._theme_problems = load_themes()
        for theme in themes:
            self.register_theme(theme)
        self.theme = self._chosen_theme([theme.name for theme in themes])
        for name in set(built_in) - {theme.name for theme in themes}:
            self.unregister_theme(name)

    if sys.platform != "win32":

        def get_driver_class(self) -> type[Driver]:
            return TerminalDriver

        async def run_async(self, **options: Any) -> None:
            with nullcontext() if options.get("headless") else guarding(self):
                return await super().run_async(**options)

    else:

        def on_load(self) -> None:
            """Here each of Textual's timers sleeps in a thread, and a few would take them all."""
            asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(max_workers=1000))

    def copy_to_clipboard(self, text: str) -> None:
        """Every copy comes here, Textual's own too, and is answered with a toast."""
        send_escape_code = super().copy_to_clipboard

        def report(copied: Copied) -> None:
            if not copied.is_certain:
                send_escape_code(text)
            toast(self.screen, copied.message)

        self._clipboard = text  # what ctrl+v pastes
        attempt(self.screen_stack[0], lambda: copy(text), report)

    async def on_event(self, event: Event) -> None:
        if isinstance(event, Key | MouseDown | MouseScrollUp | MouseScrollDown):
            self.last_input_at = time.time()
        if isinstance(event, Key | Paste) and not event.is_forwarded:
            await self.type_ahead.take(event)
        else:
            await super().on_event(event)

    def on_ready(self) -> None:
        for problem in self._theme_problems:
            warn(self.screen, problem)

    def _fatal_error(self) -> None:
        """Textual's own report prints every local variable, and one may hold a secret."""
        self.panic(Text(explain(self._exception or RuntimeError())))

    def _chosen_theme(self, names: list[str]) -> str:
        try:
            chosen = load_settings().theme
        except Refused:
            return Settings().theme  # whatever needs the settings next says what is wrong
        if chosen not in names:
            self._theme_problems.append(f"No theme is called {chosen}. Try {', '.join(names)}.")
        return chosen if chosen in names else Settings().theme


class Solo(BaseApp):
    """One sheet by itself, for a command such as `cockpit finish`. It ends with the sheet."""

    ENABLE_COMMAND_PALETTE = False

    def __init__(self, sheet: Screen[None]) -> None:
        super().__init__()
        self._sheet = sheet

    def on_mount(self) -> None:
        self.push_screen(self._sheet, lambda _: self.exit())
