"""How much of a conversation's end the user has had on screen, and for how long."""

import time

from cockpit.tui.panes.activity.conversation import Conversation
from cockpit.tui.panes.activity.entry_list import EntryList

_READ_AFTER = 1.5  # seconds on screen, so that passing over a session leaves it unread
_TIME_TO_READ = 0.5  # seconds, or a key meant for one request could answer the next


class Seen:
    """It is about one ending. A new last entry gets a new one."""

    def __init__(self, shown: EntryList, data: Conversation) -> None:
        self._shown, self._ending, self._request = shown, _ending(data), data.request
        self.ending_was_read = False
        self._ending_shown_since: float | None = None
        self._request_shown_since: float | None = None
        self._request_lines: set[tuple[int, int]] = set()  # each with the width then

    def is_about(self, data: Conversation) -> bool:
        return _ending(data) == self._ending

    @property
    def whole_request(self) -> bool:
        """Whether every line of the waiting question or permission has been on screen."""
        height = self._shown.height_of(self._request) if self._request else 0
        lines = {(line, self._shown.size.width) for line in range(height)}
        return height > 0 and self._request_lines >= lines

    @property
    def long_enough_to_answer(self) -> bool:
        since = self._request_shown_since
        return since is not None and time.monotonic() - since >= _TIME_TO_READ

    def look(self, data: Conversation | None, *, fits: bool) -> None:
        """Note what shows now. `fits` says that the pane has room for all of its question."""
        shown = self._shown
        if not (data and shown.screen.is_active and shown.is_on_screen and shown.size.height > 0):
            self._ending_shown_since = None
            return
        if data.request:
            last = len(data.entries) - 1
            toasts = [each.region for each in shown.screen.query("Toast")]
            lines = (spot.line for spot in shown.uncovered(toasts) if spot.entry == last)
            self._request_lines |= {(line, shown.size.width) for line in lines}
            if self._request_lines and self._request_shown_since is None:
                self._request_shown_since = time.monotonic()
        if shown.follows and fits:
            self._ending_shown_since = since = self._ending_shown_since or time.monotonic()
            self.ending_was_read |= time.monotonic() - since >= _READ_AFTER
        else:
            self._ending_shown_since = None


def _ending(data: Conversation) -> object:
    return data.session_id, data.entries[-1:]
