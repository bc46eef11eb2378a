"""The clients that the cockpit knows. A new one is one package and one name here.

Each side of a client is a module, loaded on first use so that a hook pays only for its own.
`conformance.py` has mypy check what the casts here take on trust.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from cockpit.clients.api.channel import Channel
    from cockpit.clients.api.dialect import Dialect
    from cockpit.clients.api.gaps import Gap
    from cockpit.clients.api.home import Home
    from cockpit.clients.api.installer import Installer
    from cockpit.clients.api.instruction_files import InstructionFiles
    from cockpit.clients.api.launcher import Launcher
    from cockpit.clients.api.reader import Reader

NAMES = ("claude", "codex", "gemini", "opencode")


def home(client: str) -> "Home":
    return cast("Home", _side(client, "home"))


def reader(client: str) -> "Reader":
    return cast("Reader", _side(client, "reader"))


def dialect(client: str) -> "Dialect":
    return cast("Dialect", _side(client, "dialect"))


def installer(client: str) -> "Installer":
    return cast("Installer", _side(client, "installer"))


def launcher(client: str) -> "Launcher":
    return cast("Launcher", _side(client, "launcher"))


def instruction_files(client: str) -> "InstructionFiles":
    return cast("InstructionFiles", vars(_side(client, "instruction_files"))["INSTRUCTION_FILES"])


def channel(client: str) -> "Channel":
    return cast("Channel", vars(_side(client, "channel"))["CHANNEL"])


def gaps(client: str) -> tuple["Gap", ...]:
    return tuple(vars(_side(client, "gaps"))["GAPS"])


@cache
def _side(client: str, side: str) -> object:
    if client not in NAMES:
        from cockpit.base.errors import Refused

        raise Refused(f"{client!r} is not a client. Choose from {', '.join(NAMES)}.")
    return import_module(f"cockpit.clients.{client}.{side}")
