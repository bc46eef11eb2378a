"""`python -m tests.e2e [pytest arguments]`: install the pinned clients, then test them offline."""

import os
import sys
from pathlib import Path

from tests.e2e.lab.isolation import isolated
from tests.e2e.lab.releases import CLIENTS, RELEASES

for release in RELEASES.values():
    release.install()

# The project's own options leave this folder out of a plain `pytest`.
options = ["-o", "addopts=--import-mode=importlib", "-o", f"testpaths={Path(__file__).parent}"]
pytest = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *options, *sys.argv[1:]]
command = isolated(pytest, COCKPIT_LAB=str(CLIENTS.resolve()))
os.execvp(command[0], command)
