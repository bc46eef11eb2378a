"""OpenCode."""

from tests.e2e.lab.drivers.driver import DUMMY_KEY, Driver
from tests.e2e.lab.model import Call, Request
from tests.e2e.lab.wire.messages import OpenCodeWire

MODEL = "claude-haiku-4-5"


class OpenCode(Driver):
    name = "opencode"
    wire = OpenCodeWire()
    compacts_at = 168_000
    settings_file = ".config/opencode/opencode.json"
    ready = r"ctrl\+p"
    busy = "esc interrupt"
    headless_arguments = ("run",)
    resume_argument = "--session"

    def prepare(self) -> None:
        # Offline, a start with any plugin would wait over a minute for npm.
        self.lab.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        provider = {
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": DUMMY_KEY},
            "models": {MODEL: {"limit": {"context": 200_000, "output": 64_000}}},
        }
        self.configure(
            {
                "$schema": "https://opencode.ai/config.json",  # or the client adds it
                "autoupdate": False,
                "model": f"anthropic/{MODEL}",
                "provider": {"anthropic": provider},
            }
        )

    def session_of(self, request: Request) -> str:
        return request.headers["x-session-affinity"]

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def write(self, path: str, content: str) -> Call:
        return Call("write", {"filePath": path, "content": content})

    def delegate(self, prompt: str) -> Call:
        task = {"description": "Delegated work", "subagent_type": "general"}
        return Call("task", {**task, "prompt": prompt})
