"""Claude Code."""

from tests.e2e.lab.drivers.driver import DUMMY_KEY, Driver
from tests.e2e.lab.model import Call, Json, Reply, Request
from tests.e2e.lab.wire.messages import ClaudeWire


class Claude(Driver):
    name = "claude"
    wire = ClaudeWire()
    compacts_at = 367_000
    settings_file = ".claude/settings.json"
    ready = "❯"
    busy = r"esc to interrupt|… \(|Compacting conversation"
    interactive_arguments = ("--permission-mode", "default")
    headless_arguments = ("--print", *interactive_arguments)

    def prepare(self) -> None:
        self.lab.env |= {
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_TMPDIR": self.lab.env["TMPDIR"],
        }
        trusted = (self.lab.home, self.lab.project)
        onboarded = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(folder): {"hasTrustDialogAccepted": True} for folder in trusted},
        }
        self.lab.write(self.settings.with_name(".claude.json"), onboarded)
        self.configure({"permissions": {"allow": ["Bash", "Edit", "Write"]}})

    def session_of(self, request: Request) -> str:
        return request.headers["x-claude-code-session-id"]

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def write(self, path: str, content: str) -> Call:
        return Call("Write", {"file_path": str(self.lab.project / path), "content": content})

    def answer(self, fields: Json, **options) -> Reply:
        return Reply(calls=[Call("StructuredOutput", fields)], **options)

    def delegate(self, prompt: str) -> Call:
        task = {"description": "Delegated work", "subagent_type": "general-purpose"}
        return Call("Agent", {**task, "prompt": prompt, "run_in_background": False})
