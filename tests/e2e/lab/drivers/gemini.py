"""Gemini CLI."""

import json
import re

from tests.e2e.lab.drivers.driver import DUMMY_KEY, Driver
from tests.e2e.lab.model import Call, Reply, Request
from tests.e2e.lab.wire.gemini import GeminiWire

_ALLOWED = """[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "invoke_agent"]
decision = "allow"
priority = 10
allowRedirection = true
"""


class Gemini(Driver):
    name = "gemini"
    wire = GeminiWire()
    compacts_at = 524_288
    settings_file = ".gemini/settings.json"
    ready = "Type your message"
    # The note that prompts will be queued stays on screen for good.
    busy = r"esc to cancel|Compressing|Executing Hook|Initializing(?!\.\.\. Prompts)|Resuming"
    compact_command = "/compress"
    headless_arguments = ("--output-format", "json")

    def prepare(self) -> None:
        self.lab.env |= {"GEMINI_API_KEY": DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": self.model.url}
        trusted = {str(self.lab.home): "TRUST_FOLDER"}
        self.lab.write(self.settings.with_name("trustedFolders.json"), trusted)
        self.configure(
            {
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "model": {"name": "gemini-2.5-pro"},
            }
        )
        self.permissions = self.lab.write(self.settings.parent / "policies/user.toml", _ALLOWED)

    def session_of(self, request: Request) -> str:
        """Requests do not name their session, so this is the one with the newest message."""
        newest = []
        for chat in self.settings.parent.glob("tmp/*/chats/*.jsonl"):
            records = map(json.loads, chat.read_bytes().split(b"\n")[:-1])
            newest += [(each["timestamp"], chat) for each in records if "timestamp" in each]
        _, chat = max(newest)
        # A neighbour's start can cost a chat its first line, and then only the prompt log tells.
        texts = "".join(each.read_text() for each in (chat, *chat.parents[1].glob("logs.json")))
        return re.search(rf"{chat.stem[-8:]}-[0-9a-f-]{{27}}", texts)[0]

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def write(self, path: str, content: str) -> Call:
        return Call("write_file", {"file_path": path, "content": content})

    def delegate(self, prompt: str) -> Call:
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})

    def report(self, text: str, **options) -> Reply:
        done = Call("complete_task", {"result": {"response": text}})
        return super().report("", calls=[done], **options)
