"""A text box of one line that keeps a paste of several. Textual's own keeps only the first."""

from textual.events import Paste
from textual.widgets import Input

from cockpit.base.text import clean

_LINE_BREAK = "↵"


class LineInput(Input):
    """Read and set `text`. In `value`, which is what shows, each line break is a `↵`."""

    def __init__(self, text: str = "", *, hint: str = "", disabled: bool = False) -> None:
        super().__init__(
            _shown(text), placeholder=hint, compact=True, select_on_focus=False, disabled=disabled
        )

    @property
    def text(self) -> str:
        return self.value.replace(_LINE_BREAK, "\n")

    @text.setter
    def text(self, text: str) -> None:
        self.value = _shown(text)

    def _on_paste(self, event: Paste) -> None:
        event.text = _shown(event.text.strip("\r\n"))  # `Input`'s own handler runs next


def _shown(text: str) -> str:
    return clean(_LINE_BREAK.join(text.splitlines()))
