"""Never in the agent's way: a deadline, a payload read without waiting for EOF, no failure."""

from __future__ import annotations

import _thread  # `threading` and `signal` are too slow to import here
import json
import os
import sys
import time

from cockpit.base.log import log_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType

    from cockpit.clients.api.dialect import Json

PAYLOAD_LIMIT = 64 << 20
PAYLOAD_SECONDS = 1.5
WORK_SECONDS = 8.0


class Contained:
    """A block whose failure is logged, and stops nothing but itself."""

    def __init__(self, source: str) -> None:
        self.source = source

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> bool:
        if error is not None:
            log_error(self.source, error)
        return True


class Deadline:
    """Ends the process with exit 0 when time is up. Our writes are atomic, so nothing tears."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.allow(PAYLOAD_SECONDS, "waiting for a whole payload on stdin")
        _thread.start_new_thread(self._watch, ())

    def allow(self, seconds: float, doing: str) -> None:
        self._due = time.monotonic() + seconds
        self._complaint = f"gave up after {seconds:g} s {doing}"

    def _watch(self) -> None:
        while (left := self._due - time.monotonic()) > 0:
            time.sleep(min(left, 0.5))
        try:
            log_error(self._source, self._complaint)
        finally:
            os._exit(0)


def read_payload() -> Json:
    """The JSON object on stdin, as soon as it is whole: some clients leave the pipe open."""
    received = bytearray()
    while chunk := os.read(0, 1 << 20):
        received += chunk
        if len(received) > PAYLOAD_LIMIT:
            raise ValueError(f"the payload is over {PAYLOAD_LIMIT >> 20} MiB")
        if chunk.rstrip().endswith(b"}"):
            try:
                return _decode(received)
            except ValueError:
                continue
    return _decode(received)


def print_answer(answer: Json | str) -> None:
    """Hand a hook's answer to the client. It raises if the client has stopped listening."""
    if answer:
        _print(f"{answer if isinstance(answer, str) else json.dumps(answer)}\n")


def finish(output: str = "", code: int = 0) -> None:
    """Print, and leave at once: tidying the interpreter up costs a tenth of the whole run."""
    if output:
        with Contained("output"):
            _print(output)
    os._exit(code)


def _print(output: str) -> None:
    sys.stdout.buffer.write(output.encode(errors="replace"))
    sys.stdout.flush()


def _decode(received: bytearray) -> Json:
    payload = json.loads(received.decode(errors="replace").removeprefix("\ufeff"))
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    return payload


def prepare_slow_path() -> None:
    """Make the imports that follow cheaper, since they cost a hook more than its work."""
    import gc

    gc.disable()  # this process is too short-lived to gain from it
    if "typing_extensions" not in sys.modules:
        # msgspec does not need it, but loads it wherever it is installed, and `inspect` with it.
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import msgspec  # noqa: F401
        finally:
            del sys.modules["typing_extensions"]
