"""For mypy: each client's modules must fit the protocols that `registry` casts them to."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cockpit.clients.api.channel import Channel
    from cockpit.clients.api.dialect import Dialect
    from cockpit.clients.api.gaps import Gap
    from cockpit.clients.api.home import Home
    from cockpit.clients.api.installer import Installer
    from cockpit.clients.api.instruction_files import InstructionFiles
    from cockpit.clients.api.launcher import Launcher
    from cockpit.clients.api.reader import Reader


class Sides(NamedTuple):
    home: Home
    reader: Reader
    dialect: Dialect
    installer: Installer
    launcher: Launcher
    instruction_files: InstructionFiles
    channel: Channel
    gaps: tuple[Gap, ...]


def claude() -> Sides:
    from cockpit.clients.claude import channel, dialect, gaps, home, installer, launcher, reader
    from cockpit.clients.claude.instruction_files import INSTRUCTION_FILES

    return Sides(
        home, reader, dialect, installer, launcher, INSTRUCTION_FILES, channel.CHANNEL, gaps.GAPS
    )


def codex() -> Sides:
    from cockpit.clients.codex import channel, dialect, gaps, home, installer, launcher, reader
    from cockpit.clients.codex.instruction_files import INSTRUCTION_FILES

    return Sides(
        home, reader, dialect, installer, launcher, INSTRUCTION_FILES, channel.CHANNEL, gaps.GAPS
    )


def gemini() -> Sides:
    from cockpit.clients.gemini import channel, dialect, gaps, home, installer, launcher, reader
    from cockpit.clients.gemini.instruction_files import INSTRUCTION_FILES

    return Sides(
        home, reader, dialect, installer, launcher, INSTRUCTION_FILES, channel.CHANNEL, gaps.GAPS
    )


def opencode() -> Sides:
    from cockpit.clients.opencode import channel, dialect, gaps, home, installer, launcher, reader
    from cockpit.clients.opencode.instruction_files import INSTRUCTION_FILES

    return Sides(
        home, reader, dialect, installer, launcher, INSTRUCTION_FILES, channel.CHANNEL, gaps.GAPS
    )
