"""The client releases that the tests are pinned to, and their installation from npm."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

CLIENTS = Path(os.environ.get("COCKPIT_LAB", Path(__file__).parents[3] / ".scratch/clients"))


@dataclass(frozen=True)
class Release:
    name: str
    package: str
    version: str
    program_pattern: str  # under node_modules

    @property
    def folder(self) -> Path:
        return CLIENTS.resolve() / f"{self.name}-{self.version}"

    @property
    def program(self) -> Path:
        return min((self.folder / "node_modules").glob(self.program_pattern))

    def install(self) -> None:
        """Install it unless it is there. This is the only step that needs a network."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "install.lock"):
            if not (self.folder / "package.json").exists():  # npm writes it last
                quiet = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
                spec = f"{self.package}@{self.version}"
                subprocess.run(
                    ["npm", "install", "--prefix", self.folder, *quiet, spec], check=True
                )


RELEASES = {
    release.name: release
    for release in (
        Release("claude", "@anthropic-ai/claude-code", "2.1.358", "@anthropic-ai/*-linux-*/claude"),
        Release("codex", "@openai/codex", "0.177.3", ".bin/codex"),
        Release("gemini", "@google/gemini-cli", "0.72.0", ".bin/gemini"),
        Release("opencode", "opencode-ai", "1.19.5", "opencode-linux-*/bin/opencode"),
    )
}
