"""Which of a session's unresolved failures a successor should know of."""

import re
from pathlib import Path

from cockpit.clients.events import ToolResult
from cockpit.sessions.story import Story

_CONFLICTED = r"\bgit (?:merge|rebase|pull|cherry-pick|stash pop)\b"
_MISTYPED = (
    r"(?i)\(eval\):|syntax error near unexpected token|unknown (?:flag|option|command)"
    r"|unrecognized (?:option|argument)|invalid (?:option|usage)|named files must be"
    r"|cd: [^\n]{1,200}: no such file"
)
_TRYING_OUT = (
    r"(?:cd )?/tmp/|git (?:log|show|diff|status|cat-file|ls-tree|rev-parse|blame)\b"
    r"|gh \w+ (?:view|diff|list)\b|(?:python3?|ruby|node|perl)(?: -\w++)? -[ce] "
)


def lasting_failures(story: Story, root: Path) -> list[ToolResult]:
    """The commands whose failure says something about the project. Newest first."""
    return [each for each in _unresolved(story) if not _is_slip(each, root)]


def commits_since(story: Story, result: ToolResult) -> int:
    return sum(commit.at > result.at for commit in story.commits)


def _unresolved(story: Story) -> list[ToolResult]:
    # A merge that met a conflict is never run again: a commit is what resolves it.
    return [
        result
        for result in reversed(story.failures)
        if not (re.search(_CONFLICTED, result.call.target) and commits_since(story, result))
    ]


def _is_slip(result: ToolResult, root: Path) -> bool:
    """A missed edit, a mistyped command or an experiment."""
    if result.call.kind == "edit" or re.search(_MISTYPED, result.output[:200]):
        return True
    command = result.call.target.removeprefix(f"cd {root} && ").replace(str(root), ".")
    return bool(re.match(_TRYING_OUT, command))
