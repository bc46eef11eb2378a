"""Keys that are typed faster than the screen changes still land where they were meant to.

Textual routes a key the moment that it arrives, but acts on it several queues later. In one burst,
`a` would open a dialog while the words after it ran as the dashboard's commands.
"""

import asyncio
from collections import deque
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.events import Key, Paste


class TypeAhead:
    def __init__(self, app: App[Any]) -> None:
        self.waiting: deque[Key | Paste] = deque()  # the first is having its turn
        self._app = app
        self._turn: asyncio.Task[None] | None = None

    def is_next(self, event: Key | Paste) -> bool:
        """If not, the event is posted again when it is."""
        if not self.waiting or event is not self.waiting[0]:
            self.waiting.append(event)
        if event is self.waiting[0]:
            self._turn = asyncio.create_task(self._see_through(event))
        return event is self.waiting[0]

    async def _see_through(self, event: Key | Paste) -> None:
        focused = self._app.focused
        if (
            focused
            and isinstance(event, Key)
            and focused.check_consume_key(event.key, event.character)
        ):
            await _caught_up(focused)
        else:
            await self._focus_settled()
        self.waiting.popleft()
        if self.waiting:
            self._app.post_message(self.waiting[0])

    async def _focus_settled(self) -> None:
        """A key bubbles up to its action, and then the action's message does: two quiet rounds."""
        quiet_rounds = 0
        while quiet_rounds < 2 and self._app.screen_stack:
            target = self._target()
            for node in target.ancestors_with_self:
                await _caught_up(node)
            quiet_rounds = quiet_rounds + 1 if target is self._target() else 0

    def _target(self) -> DOMNode:
        return self._app.focused or self._app.screen


async def _caught_up(node: DOMNode) -> None:
    """Until it has dealt with every message that it has now, or has closed."""
    reached = asyncio.get_running_loop().create_future()
    is_open = node.call_later(reached.set_result, None)
    while is_open and not reached.done():
        await asyncio.wait([reached], timeout=0.05)
        is_open = node.is_attached
