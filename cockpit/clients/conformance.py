"""For mypy: each client's modules must fit the protocols that `registry` casts them to."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cockpit.clients.homes import Home
    from cockpit.clients.hooking import Dialect
    from cockpit.clients.installing import Installer
    from cockpit.clients.launching import Launcher
    from cockpit.clients.loading import Loading
    from cockpit.clients.reading import Reader
    from cockpit.clients.support import Gap


class Sides(NamedTuple):
    home: Home
    reader: Reader
    dialect: Dialect
    installer: Installer
    launcher: Launcher
    loading: Loading
    gaps: tuple[Gap, ...]


def claude() -> Sides:
    from cockpit.clients.claude import dialect, gaps, home, installer, launcher, loading, reader

    return Sides(home, reader, dialect, installer, launcher, loading.LOADING, gaps.GAPS)


def codex() -> Sides:
    from cockpit.clients.codex import dialect, gaps, home, installer, launcher, loading, reader

    return Sides(home, reader, dialect, installer, launcher, loading.LOADING, gaps.GAPS)


def gemini() -> Sides:
    from cockpit.clients.gemini import dialect, gaps, home, installer, launcher, loading, reader

    return Sides(home, reader, dialect, installer, launcher, loading.LOADING, gaps.GAPS)


def opencode() -> Sides:
    from cockpit.clients.opencode import dialect, gaps, home, installer, launcher, loading, reader

    return Sides(home, reader, dialect, installer, launcher, loading.LOADING, gaps.GAPS)
