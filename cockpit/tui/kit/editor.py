"""Handing the terminal to the user's editor."""

from pathlib import Path

from textual.app import SuspendNotSupported
from textual.widget import Widget

from cockpit.tui.kit.jobs import warn


def open_in_editor(widget: Widget, path: Path) -> None:
    import click  # the dashboard starts without it

    try:
        with widget.app.suspend():
            # Caught in here, because `suspend` does not restore the screen after an exception.
            try:
                click.edit(filename=str(path))
            except click.ClickException as error:
                warn(widget, f"{error.message}. Set $EDITOR to your editor's command.")
    except SuspendNotSupported:
        warn(widget, f"This terminal cannot run an editor. The file is {path}")
