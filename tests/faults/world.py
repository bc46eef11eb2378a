"""One lived-in project with its home, which holds every kind of file that the cockpit stores."""

import json
import os
import shlex
from contextlib import chdir
from functools import partial
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.messages.delivery import send
from cockpit.repo.project import find_project
from tests.faults import trees
from tests.faults.running import Outcome, run, run_forked
from tests.support.hooks import Hooked
from tests.support.repos import Repo

SECRET = "ghp_" + "q7Zp4Lm9" * 5
PRIVATE = "my street is Elm Row"
_LEAK = f"{SECRET} <private>{PRIVATE}</private>"

# What the user wrote through commands, with the words that must outlive every fault.
_TYPED = {
    "carry add 'Rotate the staging password'": "Rotate the staging password",
    "decide 'Round each line' --why 'Invoices must add up'": "Invoices must add up",
    "decide 'Keep rates in a table' --why 'They change yearly' --adr": "They change yearly",
    "handoff set --now 'Shipping VAT is half done'": "Shipping VAT is half done",
    "handoff add limits 'Never push on Fridays'": "Never push on Fridays",
    "send 'The printer is jammed' --to operator": "The printer is jammed",
    "remember 'Zurich has its own rate' --kind discovery": "Zurich has its own rate",
    "behaviour add doubt --when 'a claim is made' --do measure": "a claim is made",
    "config set review_days 11": "review_days = 11",
}
# What the user wrote with an editor. The last line of each must outlive every fault.
_EDITED = {
    "home/.claude/settings.json": '{\n  "model": "my-own-model"\n}\n',
    "home/.codex/config.toml": 'model = "gpt-5"\n# my own comment\n',
    "shop-api/AGENTS.md": "# Rules\nPrefer small commits.\n",
    "shop-api/CLAUDE.md": "Answer in English.\n",
    "shop-api/.gitattributes": "*.png binary\n",
    "shop-api/.git/hooks/pre-commit": "#!/bin/sh\necho my own hook\n",
}
_USERS_WORDS = [
    *_TYPED.values(),
    *(text.strip("{}\n ").split("\n")[-1] for text in _EDITED.values()),
]

# What shows the project, and then a session's events in their order.
READERS = (
    *("status", "sessions --all", "session {session.id}", "attention", "timeline", "receipts"),
    *("loss --all", "said", "handoff show --for agent", "digest", "carry list --all", "carry seed"),
    *("decisions", "lint", "coldstart", "behaviour", "behaviour check", "behaviour suggest"),
    *("behaviour examples VAT", "search VAT", "learn", "thread list", "inbox --all", "config"),
)
EVENTS = (
    *("hook PostToolUse", "statusline", "hook UserPromptSubmit", "hook Stop", "hook PreCompact"),
    "hook SessionStart",
)


def _send_as_operator(text, to):
    """What the dashboard does, for which there is no command."""
    try:
        send(find_project(Path.cwd()), text, to, origin="dashboard")
    except (Refused, OSError):
        raise SystemExit(1) from None
    raise SystemExit(0)


class World:
    def __init__(self, root):
        self.root, self.home = root, root / "home"
        self.store = self.home / "cockpit"
        self.repo = Repo(root / "shop-api")

    def furnish(self):
        Repo.create(self.repo.root)
        for name, text in _EDITED.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        self.repo.commit(f"Add tax with {SECRET}", {"tax.py": f'"""Uses {SECRET}."""\nRATE = 19\n'})
        os.chdir(self.repo.root)
        self.session = self._work("claude")
        self._work("codex").end()
        self.ok("handoff write")
        self.version = self._json("handoff history")["versions"][0]["id"]
        self.ok(*_TYPED)
        self.notes = Path(self._json("project")["notes"])
        self.item = self._json("carry add 'Tidy the cart'")["id"]
        self.memory = self._json("remember 'Bern is dear' --kind discovery")["id"]
        self.ok("behaviour hook doubt --run true", "behaviour trust --yes")
        self.ok("handoff write --with carry,snapshot")
        self.look(READERS)
        self.session.prompt("Now the refunds").tool().stop()
        self.do("statusline")
        self.message = self._json("said")["messages"][-1]["id"]

    def _work(self, client):
        """A session with a secret in every place where a transcript has text."""
        session = Hooked.start(client, self.repo).prompt(f"Add VAT to shipping. Use {_LEAK}")
        session.agent.todos({f"Test with {_LEAK}": "pending"})
        session.agent.reply(f"The root cause was that {_LEAK} is read too late.")
        session.agent.run(f"pytest --key {_LEAK}", f"FAILED test_tax.py: bad {_LEAK}", exit_code=1)
        session.send("PermissionRequest", tool_name="Bash", tool_input={"command": f"rm {_LEAK}"})
        session.edit("tax.py").tool(f"pytest --key {_LEAK}", tokens=150_000)
        session.stop(f"Fixed it. I left the refunds with {_LEAK} for later.")
        return session.compact().prompt(f"No, never print {_LEAK} again").stop()

    def do(self, line, watch=None):
        """A line for the cockpit, or one of the few below. Braces name this world's attributes."""
        match shlex.split(line.format(**vars(self))):
            case ["hook", event]:
                return self._call(["hook", "claude"], event, watch)
            case ["statusline"]:
                return self._call(["statusline"], "Status", watch)
            case ["operator", text]:
                return run_forked(partial(_send_as_operator, text, self.session.id), watch=watch)
            case ["in", folder, *arguments]:
                (self.root / folder).mkdir()
                with chdir(self.root / folder):
                    return run(*arguments)
            case ["cat", name]:
                path = self.repo.root / name
                return Outcome(0, path.read_text() if path.exists() else "")
            case ["write", name, text]:
                self.repo.write(name, text.replace("\\n", "\n"))
            case ["say", text]:
                self.session.agent.prompt(text).finish("Done.")
            case arguments:
                return run(*arguments, watch=watch)
        return Outcome(0, "")

    def ok(self, *lines):
        for line in lines:
            assert (outcome := self.do(line)).code == 0, (line, outcome.output)

    def look(self, lines=READERS + EVENTS, watch=None):
        return {line: self.do(line, watch) for line in lines}

    def _json(self, line):
        return json.loads(self.do(f"{line} --json").output)

    def _call(self, command, event, watch):
        fields = {"source": "compact", "prompt": "Go on", "tool_name": "Bash"}
        payload = json.dumps(self.session.payload(event, **fields))
        env = {"CLAUDE_PID": str(self.session.terminal)}
        return run(*command, stdin=payload, env=env, watch=watch)

    @property
    def log(self):
        path = self.store / "cache/cockpit.log"
        return path.read_text(errors="replace") if path.is_file() else ""

    @property
    def disposable(self):
        return [*trees.files(self.store / "cache"), *trees.files(self.store / "state")]

    def lost(self):
        """Which of the user's words are in no file any more, drafts, caches and state aside."""
        passing = (f"{self.store}/cache/", f"{self.store}/state/")
        files = (path for path in trees.files(self.root) if not str(path).startswith(passing))
        held = b"".join(path.read_bytes() for path in files if path.suffix != ".tmp")
        return [words for words in _USERS_WORDS if words.encode() not in held]

    def save(self):
        return trees.Saved(self.root)

    def restore(self, saved):
        saved.restore()
        os.chdir(self.repo.root)
