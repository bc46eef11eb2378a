"""Opening the dashboard, on the user's own sessions or on the demo's."""

import gc
import sys
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import read_text
from cockpit.base.log import log_path


def run_dashboard(*, demo: bool) -> int:
    """The exit code. `App.run` would leave threads at work while the demo swaps the home."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refused("The dashboard needs a terminal. `cockpit sessions` and `status` print text.")
    gc.disable()  # until the app has started
    import asyncio

    from cockpit.tui.app import Cockpit

    app = Cockpit()  # before the demo moves the folders, so that it has the user's theme
    if demo:
        from cockpit.demo.throwaway_home import staged

        print("Building the demo…", file=sys.stderr)
        with staged() as play, play.moving():
            asyncio.run(app.run_async())
            if app.return_code:  # the log is about to go with the demo's home
                print(read_text(Path(log_path())), file=sys.stderr)
    else:
        asyncio.run(app.run_async())
    return run_dashboard(demo=True) if app.wants_demo else app.return_code or 0
