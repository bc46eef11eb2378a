"""Sessions that leave memories."""

import subprocess
import sys

from cockpit.demo.agents.claude import ClaudeAgent

CAUSE = "`tax()` rounds each line before the sum, so totals drift by a cent."

_CAPTURE = """
import sys
from pathlib import Path
from cockpit.memory.update_index import capture
from cockpit.repo.project import find_project
from cockpit.sessions.find import find_session

project, session = find_project(Path.cwd()), find_session(sys.argv[1])
sys.stdin.read()
capture(project, session)
"""


def fix_a_bug(agent, cause=CAUSE, file="tax.py"):
    return (
        agent.prompt("The invoice total is wrong")
        .run("pytest -q", "FAILED test_total - AssertionError: 1001 != 1000", 1)
        .reply(f"I found the bug! {cause}\n\nLet me fix that:")
        .edit(agent.cwd / file)
        .run("pytest -q", "3 passed")
        .finish("Done.")
    )


def capture_at_once(root, *, sessions, turns):
    """Each session's capture runs in a process of its own. Returns the causes that were stated."""
    agents, causes = [ClaudeAgent(root) for _ in range(sessions)], []
    for turn in range(turns):
        for number, agent in enumerate(agents):
            causes.append(f"Worker {number} drops its queue in round {turn}.")
            fix_a_bug(agent, causes[-1])
        running = [
            subprocess.Popen(
                [sys.executable, "-c", _CAPTURE, agent.id], cwd=root, stdin=subprocess.PIPE
            )
            for agent in agents
        ]
        for process in running:
            process.stdin.close()
        assert [process.wait() for process in running] == [0] * sessions
    return causes
