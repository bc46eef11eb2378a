"""git.exe under Wine, where Git for Windows is not to be had: Linux's git, with paths translated.

Wine starts a Linux program but cannot wait for it or give it a pipe, so files carry everything.
Imports are few, as a hook runs git many times before its deadline.
"""

import _winapi
import os
import sys
import time

# Found from this program's place and from Python's, as the demo empties the environment.
SCRATCH = os.path.dirname(os.path.dirname(sys.argv[0]))[2:].replace("\\", "/")
DRIVE_C = os.path.dirname(sys.prefix)[2:].replace("\\", "/") + "/prefix/drive_c"


def on_linux(word):
    if word[1:3] in (":\\", ":/"):
        drive = "" if word[0] in "Zz" else DRIVE_C
        word = drive + word[2:].replace("\\", "/")
    return "'" + word.replace("'", "'\\''") + "'"


def write(name, content):
    with open(f"Z:{folder}/{name}", "wb") as file:
        file.write(content)


def read(name):
    with open(f"Z:{folder}/{name}", "rb") as file:
        return file.read()


folder = f"{SCRATCH}/git-{os.urandom(6).hex()}"
os.mkdir(f"Z:{folder}")
settings = [f"{name}={value}" for name, value in os.environ.items() if name.startswith("GIT_")]
git = " ".join(map(on_linux, [*settings, "git", *sys.argv[1:]]))
git = f"/usr/bin/env HOME={on_linux(os.environ['USERPROFILE'])} {git}"
write("in", sys.stdin.buffer.read())
write("script", f"cd {on_linux(folder)}; {git} <in >out 2>err; echo $? >x; mv x code".encode())
_winapi.CreateProcess("Z:/bin/sh", f'sh "{folder}/script"', None, None, 0, 0, None, None, None)
while not os.path.exists(f"Z:{folder}/code"):
    time.sleep(0.005)
printed = read("out").replace(DRIVE_C.encode(), b"C:")
sys.stdout.buffer.write(printed.replace(SCRATCH.encode(), f"Z:{SCRATCH}".encode()))
sys.stderr.buffer.write(read("err"))
sys.exit(int(read("code")))
