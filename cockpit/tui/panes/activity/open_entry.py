"""Opening one entry whole, in a sheet."""

from textual.widget import Widget

from cockpit.activity.entries import Entry
from cockpit.activity.log import whole_call
from cockpit.sessions.model import Session
from cockpit.tui.kit.dialogs import MarkdownDialog
from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.styled_text import MUTED
from cockpit.tui.kit.text_view import TextSheet, plain_lines
from cockpit.tui.panes.activity.lines import input_lines

_LONGEST_MARKDOWN = 3000  # lines


def open_entry(pane: Widget, session: Session, entry: Entry) -> None:
    def open_call(texts: tuple[str, str]) -> None:
        given, output = texts
        outcome = "no exit code" if entry.outcome == "unknown" else entry.outcome
        divider = (f"── {outcome or 'no result yet'} ──", MUTED)
        lines = [*input_lines(entry, given), ("", ""), divider, *plain_lines(output)]
        pane.app.push_screen(TextSheet(entry.title, lines))

    if entry.kind == "call":
        attempt(pane, lambda: whole_call(session, entry.key), open_call)
    elif entry.kind == "reply" and entry.text.count("\n") < _LONGEST_MARKDOWN:
        pane.app.push_screen(MarkdownDialog("Reply", entry.text))
    else:
        pane.app.push_screen(TextSheet(entry.title, input_lines(entry, entry.text or entry.title)))
