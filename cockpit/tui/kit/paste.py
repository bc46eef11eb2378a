"""Textual's input parser, made to keep a paste whole when it holds escape codes.

Textual takes the 32 characters after such a code for typed keys, so a line break in a coloured log
would send a half-written reply.
"""

from collections.abc import Iterable

from textual._xterm_parser import BRACKETED_PASTE_END, BRACKETED_PASTE_START, XTermParser
from textual.message import Message

from cockpit.base.text import clean


class PasteParser(XTermParser):
    _latest = ""  # as long as a marker, since one may be split over two reads
    _pasted: list[str] | None = None

    def feed(self, data: str) -> Iterable[Message]:
        passed = "".join(map(self._pass_on, data))
        return super().feed(passed) if passed or not data else ()  # "" means the end of input

    def _pass_on(self, character: str) -> str:
        self._latest = (self._latest + character)[-len(BRACKETED_PASTE_END) :]
        if self._pasted is None:
            if self._latest == BRACKETED_PASTE_START:
                self._pasted = []
            return character
        self._pasted.append(character)
        if self._latest != BRACKETED_PASTE_END:
            return ""
        text, self._pasted = "".join(self._pasted).removesuffix(BRACKETED_PASTE_END), None
        return clean(text.replace("\r\n", "\n").replace("\r", "\n")) + BRACKETED_PASTE_END
