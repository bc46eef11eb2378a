"""Starting a client from a sheet: in a new tmux window, or else by a line to paste."""

from typing import TypeVar

from cockpit.fleet.launch import Launch
from cockpit.fleet.tmux import TmuxPane
from cockpit.tui.kit.dialogs import Confirm
from cockpit.tui.kit.jobs import toast
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import CODE, stacked

Answer = TypeVar("Answer")


def start(sheet: Sheet[Answer], launch: Launch) -> None:
    def copy(wanted: bool | None) -> None:
        if wanted:
            sheet.app.copy_to_clipboard(launch.line)
        sheet.dismiss(None)

    def started(pane: TmuxPane | None) -> None:
        if pane:
            toast(sheet, f"Started {launch.name} in tmux pane {pane.id}.")
            sheet.dismiss(None)
        else:
            question = stacked(
                "Run this in another terminal:", "", (launch.line, CODE), "", "Copy it?"
            )
            sheet.app.push_screen(Confirm("There is no tmux here", question), copy)

    sheet.run_job("Starting", lambda _: launch.open_window(), started)
