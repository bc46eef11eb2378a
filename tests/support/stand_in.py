"""A shell script in place of Claude Code, which answers each session's fork as a test says."""

import json
import shutil

import psutil

_SCRIPT = """#!/bin/sh
cd '{folder}'
who=fresh
for word; do case $word in --resume=*) who=$(basename -- "$word" .jsonl);; esac; done
cat > "prompt-$who"
echo $who >> calls
. "./does-$who"
"""
# It ignores SIGTERM, and so does its child.
_HANGS = "trap '' TERM; sleep 300 & echo $$ $! >> pids; wait"


def good_answer(name="VAT", **parts):
    return {
        "goal": f"Shipping is charged {name}",
        "state": f"The {name} rate is in, and not rounded",
        "next_step": f"Round {name} per line in tax.py",
        "how_to_verify": "`python tax.py` prints nothing",
        **{part: [] for part in ("blockers", "ruled_out", "put_off", "decisions")},
        **parts,
    }


class StandIn:
    """PATH then holds no real client. `who` is a session's id, or `fresh` for a run with none."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        folder.mkdir()
        for program in ("git", "cat", "sleep", "basename"):
            self._write(program, f'#!/bin/sh\nexec "{shutil.which(program)}" "$@"\n')
        self._write("claude", _SCRIPT.format(folder=folder))
        monkeypatch.setenv("PATH", str(folder))

    def does(self, who, script):
        self._write(f"does-{who}", script)

    def answers(self, who, answer):
        self._write(f"says-{who}", json.dumps({"type": "result", "structured_output": answer}))
        self.does(who, f"cat says-{who}")

    def hangs(self, who):
        self.does(who, _HANGS)

    def prompt_of(self, who):
        return (self.folder / f"prompt-{who}").read_text()

    @property
    def calls(self):
        return self._words("calls")

    @property
    def running(self):
        """The processes of the runs that hang."""
        pids = set(map(int, self._words("pids")))
        everyone = psutil.process_iter(["status"])
        return [p.pid for p in everyone if p.pid in pids and p.info["status"] != "zombie"]

    def _words(self, name):
        path = self.folder / name
        return path.read_text().split() if path.exists() else []

    def _write(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)
