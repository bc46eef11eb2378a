"""Running a check's command within its time."""

import os
import tempfile
import time
from pathlib import Path

from cockpit.base.files import MIB
from cockpit.base.redact import scrub

_OUTPUT_LIMIT = 64 * MIB
_OUTPUT_READ = 64 * 1024
_OUTPUT_SHOWN = 2500
_POLL = 0.2


def run_command(command: str, folder: Path, seconds: float) -> tuple[int | None, str]:
    """The exit code, or None if it had to be stopped, and the end of what it printed."""
    from cockpit.base.children import supervised  # psutil is slow to import

    deadline = time.monotonic() + seconds
    with tempfile.TemporaryDirectory(prefix="cockpit-") as scratch:
        output, nothing = Path(scratch, "output"), Path(os.devnull)
        argv = ["sh", "-c", f"exec 2>&1\n{command}"]
        with supervised(argv, folder, os.environ, (nothing, output, nothing)) as child:
            while (code := child.wait(_POLL)) is None:
                if time.monotonic() > deadline or output.stat().st_size > _OUTPUT_LIMIT:
                    return None, ""
        with output.open("rb") as file:
            file.seek(max(output.stat().st_size - _OUTPUT_READ, 0))
            return code, scrub(file.read().decode(errors="replace")).strip()[-_OUTPUT_SHOWN:]
