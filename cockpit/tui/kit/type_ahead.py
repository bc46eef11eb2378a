"""Keys that are typed faster than the screen changes still land where they were meant to.

Textual routes a key the moment that it arrives, but acts on it several queues later. In one burst,
`a` would open a dialog while the words after it ran as the dashboard's commands.
"""

from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from itertools import islice
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.events import Event, Key

_TRIPS = 2  # one behind the key, and one behind the message that its action sends


class TypeAhead:
    """A marker trails each key from the focus up to the app, and then the next has its turn."""

    def __init__(self, app: App[Any], route: Callable[[Event], Awaitable[None]]) -> None:
        self.waiting: deque[Event] = deque()  # the first is having its turn
        self._app, self._route = app, route
        self._no_painting = ExitStack()

    async def take(self, key: Event) -> None:
        self.waiting.append(key)
        if len(self.waiting) == 1:
            await self._begin_turn()
        else:  # a frame for each key would make a backlog grow
            self._no_painting.enter_context(self._app.batch_update())

    async def _begin_turn(self) -> None:
        while len(self.waiting) > 1 and all(map(self._is_text, islice(self.waiting, 2))):
            await self._route(self.waiting.popleft())
        await self._route(self.waiting[0])
        self._trail(_TRIPS)

    def _trail(self, trips: int) -> None:
        start = self._target()
        path = iter(start.ancestors_with_self[:-1])

        def hop() -> None:
            if not any(node.call_later(hop) for node in path):  # a closed one takes no message
                self._app.call_later(self._arrive, start, trips - 1)

        hop()

    async def _arrive(self, start: DOMNode, trips_left: int) -> None:
        if start is not self._target():
            self._trail(_TRIPS)
        elif trips_left:
            self._trail(trips_left)
        else:
            self.waiting.popleft()
            if self.waiting:
                await self._begin_turn()
            else:
                self._no_painting.close()

    def _is_text(self, key: Event) -> bool:
        box = self._app.focused
        return bool(box and isinstance(key, Key) and box.check_consume_key(key.key, key.character))

    def _target(self) -> DOMNode:
        return self._app.focused or self._app.screen
