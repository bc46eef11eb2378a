"""A short connection to the daemon that Codex's terminals share: JSON-RPC over a WebSocket."""

import json
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from cockpit.base.errors import Refused
from cockpit.clients.shared.jsonl import JsonRecord, string, table

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

SOCKET = "app-server-control/app-server-control.sock"
_SECONDS = 10.0
_LARGEST_MESSAGE = 64 << 20


class Daemon:
    def __init__(self, connection: "ClientConnection") -> None:
        self._connection, self._numbers = connection, count(1)
        self._received: list[JsonRecord] = []

    def call(self, method: str, **params: object) -> JsonRecord:
        number = next(self._numbers)
        self.send({"id": number, "method": method, "params": params})
        answer = self.find(lambda each: each.get("id") == number and "method" not in each)
        if answer is None:
            raise Refused("Codex's daemon does not answer.")
        if "error" in answer:
            raise Refused(f"Codex refused: {string(table(answer['error']).get('message'))}")
        return table(answer.get("result"))

    def loaded_threads(self) -> list[str]:
        loaded = self.call("thread/loaded/list").get("data")
        return list(map(string, loaded)) if isinstance(loaded, list) else []

    def send(self, message: JsonRecord) -> None:
        self._connection.send(json.dumps(message))

    def find(
        self, is_wanted: Callable[[JsonRecord], bool], seconds: float = _SECONDS
    ) -> JsonRecord | None:
        """The first such message that has come, or comes in time."""
        deadline = time.monotonic() + seconds
        found = next(filter(is_wanted, self._received), None)
        while found is None:
            try:
                message = table(json.loads(self._connection.recv(deadline - time.monotonic())))
            except TimeoutError:
                return None
            self._received.append(message)
            found = message if is_wanted(message) else None
        return found


@contextmanager
def daemon_of(profile: Path, session_id: str) -> Iterator[Daemon | None]:
    """None unless a daemon runs and has this session loaded. It is never made to load one."""
    path = os.path.realpath(profile / SOCKET)  # the link is too long for a socket's address
    if not (hasattr(socket, "AF_UNIX") and os.path.exists(path)):
        yield None
        return
    from websockets.exceptions import WebSocketException
    from websockets.sync.client import unix_connect

    try:
        connection = unix_connect(
            path, compression=None, open_timeout=_SECONDS, max_size=_LARGEST_MESSAGE
        )
    except (OSError, WebSocketException):  # it has left its socket behind
        yield None
        return
    try:
        with connection:
            daemon = Daemon(connection)
            us = {"name": "handoff-cockpit", "version": version("handoff-cockpit")}
            daemon.call("initialize", clientInfo=us, capabilities={"experimentalApi": True})
            daemon.send({"method": "initialized"})
            yield daemon if session_id in daemon.loaded_threads() else None
    except (WebSocketException, json.JSONDecodeError) as error:
        raise Refused(f"The connection to Codex's daemon broke: {error}") from error
