"""The commits and pull requests that a shell line made."""

import re
from itertools import pairwise, takewhile

from cockpit.clients import events as ev
from cockpit.clients.shared.clean_text import headline, safe
from cockpit.clients.shared.shell import Step

_REPORT = r"(?m)^\[(detached HEAD|\S{1,250}) (?:\(root-commit\) )?([0-9a-f]{7,64})\] (.+)$"
_COMMITTING = ("commit", "cherry-pick", "revert")
_PULL_REQUEST = r"(?m)^https://\S{1,300}/(?:pull|merge_requests)/\d+$"


def commits_made(
    at: float, command: str, line: list[Step], code: int | None, output: str
) -> ev.Events:
    reported = []
    if any(verb in command for verb in _COMMITTING):
        reported = re.findall(_REPORT, output)
        folders = {_folder(step) for step in line if _commits(step)}
        folder = folders.pop() if len(folders) == 1 else ""
        for branch, sha, subject in reported:
            yield ev.Commit(at, sha, headline(subject) or "", safe(branch), folder)
    for index, step in enumerate(line if "commit" in command and not reported else ()):
        if step.program == "git" and "commit" in step.command and _is_quiet(step):
            chained = all(each.after == "&&" for each in line[index + 1 :]) and not step.filters
            yield from _quiet_commit(at, step, output, succeeded=code == 0 and chained)
    if "pr create" in command or "mr create" in command:
        yield from (ev.PullRequest(at, safe(url)) for url in re.findall(_PULL_REQUEST, output))


def _commits(step: Step) -> bool:
    return step.program == "git" and any(verb in step.command for verb in _COMMITTING)


def _folder(step: Step) -> str:
    """Only before the subcommand does `-C` name one."""
    options = takewhile(lambda word: word not in _COMMITTING, step.command)
    named = next((word for last, word in pairwise(options) if last == "-C"), "")
    folder = step.path(named) if named else step.folder
    return "" if "$" in folder else folder


def _is_quiet(step: Step) -> bool:
    asked = any(re.fullmatch(r"--quiet|-[a-z]*q[a-z]*", word) for word in step.command)
    return (asked or bool(step.writes or step.filters)) and "--dry-run" not in step.command


def _quiet_commit(at: float, step: Step, output: str, *, succeeded: bool) -> ev.Events:
    """Its hash is in the output only if a `git log --oneline` followed."""
    pairs = pairwise(step.command)
    given = (word for last, word in pairs if re.fullmatch(r"--message|-[a-z]*m", last))
    message = next(given, "")
    message = step.stdin if not message or message.startswith("$(") else message
    subject = message.strip().partition("\n")[0]
    listed = subject and re.search(
        rf"(?m)^([0-9a-f]{{7,64}}) (?:\(.*\) )?{re.escape(subject)}$", output
    )
    if listed:
        yield ev.Commit(at, listed[1], headline(subject) or "", "", _folder(step))
    else:
        yield ev.QuietCommit(at, headline(subject) or "", _folder(step) or step.folder, succeeded)
