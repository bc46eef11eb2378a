"""Codex CLI. Its terminals share one daemon, as a user's do, unless started with `--no-daemon`."""

import json
import subprocess

import tomlkit

from tests.e2e.lab.drivers.driver import DUMMY_KEY, Driver
from tests.e2e.lab.model import Call, Json, Request
from tests.e2e.lab.wire.responses import CodexWire


class Codex(Driver):
    name = "codex"
    wire = CodexWire()
    compacts_at = 244_800
    settings_file = ".codex/config.toml"
    ready = r"(?i)gpt-\S+ .*·"
    busy = "to interrupt"
    headless_arguments = ("exec",)
    resume_argument = "resume"

    def prepare(self) -> None:
        self.lab.env["MOCK_API_KEY"] = DUMMY_KEY
        provider = {"name": "mock", "base_url": f"{self.model.url}/v1", "env_key": "MOCK_API_KEY"}
        retries = {"request_max_retries": 0, "stream_max_retries": 0}
        self.configure(
            {
                "model": "gpt-6.3-astra",
                "model_provider": "mock",
                "check_for_update_on_startup": False,
                "model_providers": {"mock": provider | retries},
                "analytics": {"enabled": False},
                "projects": {str(self.lab.project): {"trust_level": "trusted"}},
            }
        )

    def configure(self, settings: Json) -> None:
        current = tomlkit.parse(self.settings.read_text() if self.settings.exists() else "")
        self.lab.write(self.settings, tomlkit.dumps(current.unwrap() | settings))

    def install(self) -> None:
        super().install()
        self.trust_hooks()

    def hooks(self) -> list[Json]:
        """Every hook as the client sees it, with its `command` and `trustStatus`."""
        return self._ask("hooks/list", {"cwds": [str(self.lab.project)]})["data"][0]["hooks"]

    def trust_hooks(self) -> None:
        """Do what a user does who accepts "Hooks need review"."""
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        self._ask("config/batchWrite", {"edits": [edit]})

    def _ask(self, method: str, params: Json) -> Json:
        """One call to the JSON-RPC server that editors use."""
        hello = {"clientInfo": {"name": "lab", "version": "1"}}
        calls = [
            ("initialize", hello | {"capabilities": {"experimentalApi": True}}),
            (method, params),
        ]
        with subprocess.Popen(
            ["codex", "app-server"],
            cwd=self.lab.project,
            env=self.lab.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            for name, values in calls:
                call = {"id": name, "method": name, "params": values}
                print(json.dumps(call), file=server.stdin, flush=True)
                answer = next(
                    row for row in map(json.loads, server.stdout) if row.get("id") == name
                )
                assert "result" in answer, answer
            server.communicate()
        return answer["result"]

    def session_of(self, request: Request) -> str:
        return json.loads(request.headers["x-codex-turn-metadata"])["session_id"]

    def code(self, tool: str, arguments: Json | str) -> Call:
        """A tool call as current models make it: JavaScript handed to `exec`."""
        return Call("exec", f"text(await tools.{tool}({json.dumps(arguments)}));")

    def shell(self, command: str) -> Call:
        return self.code("exec_command", {"cmd": command})

    def write(self, path: str, content: str) -> Call:
        lines = "".join(f"+{line}\n" for line in content.splitlines())
        return self.code(
            "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
        )

    def delegate(self, prompt: str) -> Call:
        return Call("collaboration.spawn_agent", {"task_name": "helper", "message": prompt})
