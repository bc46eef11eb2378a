"""The part that hooks play for a real agent, so that the demo's keys take their real path."""

from contextlib import ExitStack

from cockpit.answers import outbox
from cockpit.answers.permissions import holding, take_verdict
from cockpit.clients.api.channel import Verdict, permission, spelled_out
from cockpit.demo.agents.agent import Agent


def hear_replies(agent: Agent) -> bool:
    """Whether the user had written to it."""
    with outbox.taking(agent.id) as taken:
        if taken:
            agent.ago = 0
            agent.hook_text(outbox.as_told(taken), "PostToolUse")
    return bool(taken)


class OpenRequest:
    """The command that an agent has just asked to run, until `close`."""

    def __init__(self, agent: Agent, command: str) -> None:
        self._session, self._held = agent.id, ExitStack()
        asked = permission("Asks to run Bash", spelled_out({"command": command}), "command")
        self._permission = self._held.enter_context(holding(agent.id, asked))

    def verdict(self) -> Verdict | None:
        return take_verdict(self._session, self._permission)

    def close(self) -> None:
        self._held.close()
