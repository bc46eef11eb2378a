"""git.exe under Wine, where Git for Windows is not to be had: Linux's git, with paths translated.

Wine starts a Linux program but cannot wait for it or give it a pipe, so files carry everything.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

SCRATCH = os.environ["LINUX_SCRATCH"]


def on_linux(word):
    if not re.match(r"[A-Za-z]:[\\/]", word):
        return word
    drive = "" if word[0] in "Zz" else f"{os.environ['LINUX_DRIVES']}/{word[0].lower()}:"
    return drive + word[2:].replace("\\", "/")


folder = Path(tempfile.mkdtemp(dir=f"Z:{SCRATCH}"))
settings = [f"{name}={value}" for name, value in os.environ.items() if name.startswith("GIT_")]
git = shlex.join(["env", *settings, "git", *map(on_linux, sys.argv[1:])])
script = f"cd {shlex.quote(on_linux(str(folder)))}; {git} <in >out 2>err; echo $? >x; mv x code"
(folder / "in").write_bytes(sys.stdin.buffer.read())
(folder / "script").write_bytes(script.encode())
with suppress(OSError):  # there is no handle to return
    subprocess.Popen(["Z:/bin/sh", on_linux(str(folder / "script"))])
while not (folder / "code").exists():
    time.sleep(0.005)
output = (folder / "out").read_bytes()
sys.stdout.buffer.write(output.replace(SCRATCH.encode(), f"Z:{SCRATCH}".encode()))
sys.stderr.buffer.write((folder / "err").read_bytes())
sys.exit(int((folder / "code").read_bytes()))
