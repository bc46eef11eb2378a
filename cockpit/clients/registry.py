"""The clients that the cockpit knows. A new one is one package and one name here.

Each side of a client is a module, loaded on first use so that a hook pays only for its own.
`conformance.py` has mypy check what the casts here take on trust.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from cockpit.clients.homes import Home
    from cockpit.clients.hooking import Dialect
    from cockpit.clients.installing import Installer
    from cockpit.clients.launching import Launcher
    from cockpit.clients.loading import Loading
    from cockpit.clients.reading import Reader
    from cockpit.clients.support import Gap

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


def loading(client: str) -> "Loading":
    return cast("Loading", vars(_side(client, "loading"))["LOADING"])


def gaps(client: str) -> tuple["Gap", ...]:
    return tuple(vars(_side(client, "gaps"))["GAPS"])


@cache
def _side(client: str, side: str) -> object:
    if client not in NAMES:
        from cockpit.base.errors import Refused

        raise Refused(f"{client!r} is not a client. Choose from {', '.join(NAMES)}.")
    return import_module(f"cockpit.clients.{client}.{side}")
