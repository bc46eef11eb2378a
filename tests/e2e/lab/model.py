"""A scripted model on a loopback port, which keeps everything that it is sent."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal, NamedTuple, Protocol

Json = dict[str, Any]
Kind = Literal["turn", "subagent", "summary", "side"]  # side: titles, routing, token counts


class Call(NamedTuple):
    tool: str
    arguments: Json | str


@dataclass
class Reply:
    text: str = ""
    calls: Sequence[Call] = ()
    used: int = 20_000  # the context size that the client will believe, however it counts
    kind: Kind = "turn"  # the kind of request that it answers
    when: str = ""  # answer only a request that holds this text
    hold: threading.Event | None = None  # keep the client waiting until this is set
    status: int = 200  # anything else sends `text` as an API error
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: Mapping[str, str] = field(repr=False)
    body: Json = field(repr=False)
    kind: Kind = "side"

    @property
    def text(self) -> str:
        """All that the model reads but the definitions of its tools."""
        return "\n".join(strings([value for key, value in self.body.items() if key != "tools"]))


class Wire(Protocol):
    def classify(self, request: Request) -> Kind: ...

    def aside(self, request: Request) -> str:
        """What to say to a side request."""

    def render(self, request: Request, reply: Reply) -> Json | list[Json]:
        """One JSON body, or a list of server-sent events."""


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


class Model(ThreadingHTTPServer):
    """Answers a request with the first scripted reply that fits it, or else with a stock one."""

    def __init__(self, wire: Wire) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.wire = wire
        self.summary = "Work on the shop goes on."  # what every compaction keeps
        self.pending: list[Reply] = []
        self.requests: list[Request] = []
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()

    def script(self, *replies: Reply) -> None:
        with self._lock:
            self.pending.extend(replies)

    def seen(self, kind: Kind = "turn") -> list[Request]:
        return [request for request in self.requests if request.kind == kind]

    def answer(self, request: Request) -> Reply:
        request.kind = self.wire.classify(request)
        with self._lock:
            self.requests.append(request)
            for index, reply in enumerate(self.pending):
                if reply.kind == request.kind and reply.when in request.text:
                    return self.pending.pop(index)
        if request.kind == "side":
            return Reply(self.wire.aside(request), used=1_000)
        return Reply(self.summary if request.kind == "summary" else "Nothing more to say.")

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def log_message(self, *_: object) -> None:
        pass

    def do_HEAD(self) -> None:
        self._send(200, "text/plain", "", {})

    def do_GET(self) -> None:
        self.send_error(404)

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        reply = self.server.answer(request)
        if reply.hold:
            reply.hold.wait()
        if reply.status == 200:
            answer = self.server.wire.render(request, reply)
        else:
            error = {"code": reply.status, "type": "api_error", "message": reply.text}
            answer = {"type": "error", "error": error}
        if isinstance(answer, dict):
            self._send(reply.status, "application/json", json.dumps(answer), reply.headers)
        else:
            self._send(200, "text/event-stream", "".join(map(_frame, answer)), reply.headers)

    def _send(self, status: int, content_type: str, body: str, headers: Mapping[str, str]) -> None:
        with suppress(ConnectionError):  # the client hangs up when it is interrupted
            self.send_response(status)
            for name, value in {"Content-Type": content_type, **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())


def _frame(event: Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
