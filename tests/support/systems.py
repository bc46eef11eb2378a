"""Processes that look like a client's, and the stand-in for macOS."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

STAND_IN = str(Path(__file__).parents[1] / "macos/stand_in")
ON_STAND_IN = STAND_IN in map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(os.pathsep))


@contextmanager
def process_named(name, *arguments, cwd=None, stdin=subprocess.PIPE):
    """A process with this command line, which waits until the block ends."""
    argv = [name, "-c", "kill -STOP $$", *arguments]
    with subprocess.Popen(argv, executable=shutil.which("sh"), cwd=cwd, stdin=stdin) as process:
        try:
            # `Popen` can return before Linux shows the new program's command line.
            while psutil.Process(process.pid).cmdline() != argv:
                time.sleep(0.001)
            yield process
        finally:
            process.kill()


def behind_a_link(folder):
    """As `/tmp` and `/var` lead to `/private` on macOS."""
    link = folder.with_name(f"{folder.name}-link")
    link.symlink_to(folder)
    return link


# The line that matters in the batch file which npm writes for a package's script on Windows.
NPM_LAUNCHER = '@ECHO off\n"%_prog%"  "%dp0%\\node_modules\\client\\cli.js" %*\n'
