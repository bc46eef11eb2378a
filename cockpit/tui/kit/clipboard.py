"""Copying text, by a way that reports whether it worked."""

import os
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

_SECONDS = 3


class Copied(NamedTuple):
    message: str
    is_certain: bool  # if not, the terminal's own escape code is worth a try as well


def copy(text: str) -> Copied:
    for command, encoding in _clipboard_programs():
        if _feed(command, text.encode(encoding, errors="replace")):
            return Copied("Copied.", is_certain=True)
    # By default tmux drops a program's escape code, but with `-w` (3.2 on) it sends its own.
    for flags in (["-w"], []) if os.environ.get("TMUX") else ():
        if _feed(["tmux", "load-buffer", *flags, "-"], text.encode(errors="replace")):
            return Copied("Copied to tmux's buffer: prefix ] pastes it.", is_certain=True)
    return Copied(
        "Could not reach a clipboard. The text was offered to the terminal, which may ignore it.",
        is_certain=False,
    )


def _clipboard_programs() -> Iterator[tuple[list[str], str]]:
    if os.environ.get("WAYLAND_DISPLAY"):
        yield ["wl-copy"], "utf-8"
    if not os.environ.get("SSH_CONNECTION"):  # or they would fill the other machine's clipboard
        yield ["pbcopy"], "utf-8"
        yield ["clip.exe"], "utf-16-le"
    if os.environ.get("DISPLAY"):
        yield ["xclip", "-selection", "clipboard"], "utf-8"
        yield ["xsel", "--clipboard", "--input"], "utf-8"


def _feed(command: list[str], data: bytes) -> bool:
    try:
        done = subprocess.run(
            command,
            input=data,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"LC_CTYPE": "UTF-8"} if command == ["pbcopy"] else None,
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
