"""Driving a Textual app as a user does: press keys, read the screen."""

import asyncio
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass

from textual.events import Key
from textual.pilot import Pilot

from cockpit.fleet.attention import SessionRow
from cockpit.tui.app import Cockpit
from cockpit.tui.kit.base_app import BaseApp, Solo
from cockpit.tui.kit.pane import Selection


@dataclass
class User:
    pilot: Pilot

    @property
    def app(self):
        return self.pilot.app

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.until(lambda: not self.app.type_ahead.waiting or self.app.return_code == 0)

    async def bursts(self, *keys):
        """All at once, as a fast typist's or tmux's keys come."""
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else None))
        await self.press()

    async def type(self, text, *then):
        """Put `text` into the focused input, and press the keys that follow."""
        await self.until(lambda: hasattr(self.app.focused, "insert_text_at_cursor"))
        self.app.focused.insert_text_at_cursor(text)
        await self.press(*then)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts), texts)

    async def sees_no(self, text):
        await self.until(lambda: text not in self.screen, f"no {text}")

    async def settled(self):
        """Until no worker runs and the screen holds still."""
        before = None
        while before != self.screen or any(each.is_running for each in self.app.workers):
            before = self.screen
            await asyncio.sleep(0.3)

    async def until(self, condition, expected="", timeout=30):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, f"expected {expected}, saw:\n{self.screen}"
            await asyncio.sleep(0.03)


@asynccontextmanager
async def using(app, size=(120, 40)):
    async with app.run_test(size=size, notifications=True) as pilot:
        yield User(pilot)


def using_sheet(sheet, size=(80, 24)):
    return using(Solo(sheet), size)


def using_pane(pane, project, session=None, size=(80, 24)):
    class OnePane(BaseApp):
        def compose(self):
            yield pane

        def on_mount(self):
            pane.show(Selection(project, session and SessionRow(session, project.name)))

        def on_notes_changed(self):
            pane.reload()

    return using(OnePane(), size)


@asynccontextmanager
async def using_dashboard(size=(140, 44)):
    async with using(Cockpit(), size) as user:
        await user.until(lambda: user.app.dashboard.selection, "a selection")
        yield user
