"""Which of an agent's failed tool calls are still unresolved."""

import re
from functools import lru_cache

from cockpit.clients.events import ToolCall, ToolResult

_KEPT = 10
# These exit non-zero to say "not found", which is an answer and no failure.
_QUESTIONS = frozenset(
    ("cat", "diff", "find", "grep", "head", "ls", "rg", "sed", "tail", "test", "wc", "which")
)
_PREAMBLES = frozenset(("cd", "echo", "export", "sleep", "source", "true"))
_EVERYTHING = frozenset((".", "./...", "2>&1"))


def unresolved_after(failures: list[ToolResult], result: ToolResult) -> list[ToolResult]:
    call = result.call
    if call.kind not in ("command", "edit") or result.outcome == "refused":
        return failures
    if result.outcome == "ok":
        return [each for each in failures if not _settles(call, each.call)]
    if call.kind == "command" and all(step[0] in _QUESTIONS for step in _steps(call.target)):
        return failures
    earlier = [each for each in failures if not _settles(call, each.call)]
    return [*earlier, result][-_KEPT:]


def _settles(later: ToolCall, failed: ToolCall) -> bool:
    """Whether `later` repeats the failed call, or is a wider run of the same program."""
    if later.kind != failed.kind or later.kind == "edit":
        return later.kind == failed.kind and later.target == failed.target
    tried = _steps(later.target)
    return later.target == failed.target or any(
        _covers(step, narrow) for narrow in _steps(failed.target)[-1:] for step in tried
    )


def _covers(step: list[str], failed: list[str]) -> bool:
    if step[0] != failed[0]:
        return False
    if step[0] in ("git", "gh"):  # a retry has other arguments, and a conflict ends in a commit
        return step[1:2] == failed[1:2] or (step[1:2] == ["commit"] and failed[1:2] != ["push"])
    return set(step) <= set(failed)


@lru_cache(maxsize=64)
def _steps(command: str) -> list[list[str]]:
    """The words of each program in a command line, less options, quoted text and filters."""
    bare = re.sub(r"""'[^']*+'|"[^"]*+\"""", "", command.partition("<<")[0])
    steps = (
        [word for word in step.partition("|")[0].split() if _is_significant(word)]
        for step in re.split(r"&&|\|\||[;\n]", bare)
    )
    return [words for words in steps if words and words[0] not in _PREAMBLES]


def _is_significant(word: str) -> bool:
    return not word.startswith("-") and "=" not in word and word not in _EVERYTHING
