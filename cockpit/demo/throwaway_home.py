"""A throwaway home for the demo, so that it reads and writes none of the user's files."""

import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cockpit.base.system.programs import IN_DEMO
from cockpit.demo.script import DemoScript

_KEPT = (
    "PATH",
    "TERM",
    "COLORTERM",
    "NO_COLOR",
    "LANG",
    "LC_",
    "EDITOR",
    "VISUAL",
    "TZ",
    "TEXTUAL",
    *("SYSTEMROOT", "COMSPEC", "TEMP", "WT_SESSION"),  # Windows
)


@contextmanager
def staged() -> Iterator[DemoScript]:
    """Inside, every client's folder and all of the cockpit's lie under a temporary home."""
    outside = dict(os.environ)
    with TemporaryDirectory(prefix="cockpit-demo-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        os.environ.clear()
        os.environ.update(
            {name: value for name, value in outside.items() if name.startswith(_KEPT)}
        )
        os.environ.update(
            HOME=str(home), USERPROFILE=str(home), COCKPIT_HOME=str(home / ".cockpit")
        )
        os.environ[IN_DEMO] = "1"
        try:
            with chdir(home):
                script = DemoScript(home)
                try:
                    yield script
                finally:
                    script.tax.exit()  # it has a file open, which Windows would not delete
        finally:
            os.environ.clear()
            os.environ.update(outside)
