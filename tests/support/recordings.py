"""Real clients' files and hook payloads, put where the throwaway home's clients keep theirs."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

RECORDINGS = Path(__file__).parents[1] / "recordings"
SCENARIOS = sorted(f"{each.parent.name}/{each.name}" for each in RECORDINGS.glob("*/*"))
RECORDED_HOME = "/home/dev"
_PLACES = {
    "claude": {"config": ".claude"},
    "codex": {"config": ".codex"},
    "gemini": {"config": ""},
    "opencode": {
        "config/data": ".local/share",
        "config/settings": ".config",
        "config/cache": ".cache",
    },
}


class Recording:
    def __init__(self, scenario, home):
        self.client = scenario.partition("/")[0]
        self.folder = RECORDINGS / scenario
        self.home = home
        self.sessions = json.loads((self.folder / "expected.json").read_text())["sessions"]
        self.id = self.sessions[0]["id"]
        for source, place in _PLACES[self.client].items():
            if (self.folder / source).exists():
                shutil.copytree(self.folder / source, home / place, dirs_exist_ok=True)

    def move_to(self, project):
        """Make it a recording of work in `project`, and return its hook payloads."""
        recorded = f"{RECORDED_HOME}/shop-api"
        for path in [*self.home.rglob("*.jsonl"), *self.home.rglob(".project_root")]:
            path.write_bytes(path.read_bytes().replace(recorded.encode(), bytes(project)))
        for path in self.home.rglob("opencode.db"):
            with closing(sqlite3.connect(path)) as database, database:
                database.execute("UPDATE session SET directory = ?", [str(project)])
        payloads = (self.folder / "hooks.jsonl").read_text().replace(recorded, str(project))
        lines = payloads.replace(RECORDED_HOME, str(self.home)).split("\n")
        return [each for each in map(json.loads, filter(None, lines)) if "hook_event_name" in each]
