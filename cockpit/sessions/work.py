"""Where a session's work stands: its checks, its working set, and the jobs that it started."""

import os
import re
from typing import Literal

import msgspec
from msgspec import structs

from cockpit.base.text import one_line
from cockpit.clients import events as ev
from cockpit.clients.shared.project_commands import is_project_command
from cockpit.clients.shared.shell import steps_of

UseKind = Literal["read", "edit", "command"]

_CHECKS_KEPT = 40
_USES_KEPT = 400
_JOBS_KEPT = 100
_LONGEST_COMMAND = 200
_EVERYTHING = frozenset((".", "./...", "-v", "-q", "-x"))  # words that narrow no run
# Operands, and options that only pick tests or shape the output. Any other, such as `-race` or
# `-D warnings`, may be why a run failed.
_ONLY_NARROWS = re.compile(
    r"[^-][^=]*|--?(?:[ktgpsxqv]+|run|filter|grep|tests?|lib|lf|tb|count|reporter|nocapture"
    r"|timeout|verbose|Dtest|testPathPatterns?|)(?:=.*)?"
)
_REWRITES_FILES = re.compile(
    r"patch\b|git (?:apply|am|merge|rebase|pull|cherry-pick|revert|restore|reset --hard)(?![\w-])"
)
_SCRATCH = re.compile(
    r"(?:/private)?/(?:tmp|var/folders)/|.*/\.(?:claude/(?:plans|projects)|gemini/tmp)/"
    r"|.*/AppData/Local/Temp/"
)


class Check(msgspec.Struct, frozen=True):
    """The last run of a test, build or lint command. `evidence` quotes what a failure printed."""

    command: str
    kind: ev.CheckKind
    verdict: ev.Verdict
    at: float
    folder: str = ""
    edited_since: bool = False
    evidence: str = ""


class Used(msgspec.Struct, frozen=True, array_like=True):
    """A file by its absolute path, or a project command. A file once edited stays an `edit`."""

    kind: UseKind
    name: str
    at: float
    times: int = 1


class Job(msgspec.Struct, frozen=True):
    """A subagent or a background shell. `tokens` is the size of a subagent's own context."""

    id: str
    kind: ev.JobKind
    description: str
    at: float
    state: Literal["running", "done", "failed"] = "running"
    ended_at: float | None = None
    tokens: int | None = None
    model: str | None = None


class Work(msgspec.Struct):
    """A subagent's events come late, so order goes by time here, and by arrival within one time."""

    checks: list[Check] = []  # latest first
    uses: dict[str, Used] = {}
    jobs: dict[str, Job] = {}
    changed_at: float = 0
    folder: str = ""  # where the session made its first call

    @property
    def working_set(self) -> list[Used]:
        """Latest first."""
        return sorted(self.uses.values(), key=lambda each: each.at)[::-1]

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.Edit() | ev.FileUse(changed=True):
                self._use("edit", event.path, event.at)
                if not _is_scratch(event.path, self.folder):
                    self._outdate_checks(event.at)
            case ev.ToolCall():
                self.folder = self.folder or event.cwd
            case ev.FileUse():
                self._use("read", event.path, event.at)
            case ev.ToolResult(call=ev.ToolCall(kind="command") as call, outcome="ok" | "failed"):
                self._command(call, event.at)
            case ev.CheckRun():
                self._check(event)
            case ev.JobStart():
                self._start(event)
            case ev.JobUsage() if job := self.jobs.get(event.id):
                model = event.model or job.model
                self.jobs[job.id] = structs.replace(job, tokens=event.tokens, model=model)
            case ev.JobEnd() if job := self.jobs.get(event.id):
                state = "failed" if event.failed else "done"
                self.jobs[job.id] = structs.replace(job, state=state, ended_at=event.at)

    def _command(self, call: ev.ToolCall, at: float) -> None:
        for step in steps_of(call):
            if is_project_command(step):
                self._use("command", one_line(step.text, _LONGEST_COMMAND), at)
            elif _REWRITES_FILES.match(" ".join(step.command[:3])):
                self._outdate_checks(at)

    def _use(self, kind: UseKind, name: str, at: float) -> None:
        if before := self.uses.pop(name, None):
            kind = "edit" if before.kind == "edit" else kind
            self.uses[name] = Used(kind, name, max(at, before.at), before.times + 1)
        else:
            self.uses[name] = Used(kind, name, at)
        if len(self.uses) > 2 * _USES_KEPT:
            self.uses = {each.name: each for each in reversed(self.working_set[:_USES_KEPT])}

    def _outdate_checks(self, at: float) -> None:
        self.changed_at = max(self.changed_at, at)
        for index, check in enumerate(self.checks):
            if not check.edited_since and check.at <= at:
                self.checks[index] = structs.replace(check, edited_since=True)

    def _check(self, run: ev.CheckRun) -> None:
        is_stale = self.changed_at > run.at
        new = Check(run.command, run.kind, run.verdict, run.at, run.folder, is_stale, run.evidence)
        if not any(_replaces(old, new) and old.at > new.at for old in self.checks):
            kept = (old for old in self.checks if not (old.at <= new.at and _replaces(new, old)))
            self.checks = sorted([new, *kept], key=lambda each: -each.at)[:_CHECKS_KEPT]

    def _start(self, start: ev.JobStart) -> None:
        self.jobs[start.id] = Job(start.id, start.kind, start.description, start.at)
        if len(self.jobs) > _JOBS_KEPT:
            del self.jobs[min(self.jobs.values(), key=lambda job: job.state == "running").id]


def _is_scratch(path: str, folder: str) -> bool:
    """Whether this is a temporary file or one of the client's own, which no check reads."""
    is_inside = path.startswith(f"{folder}{os.sep}")
    return bool(folder and _SCRATCH.match(path.replace(os.sep, "/"))) and not is_inside


def _replaces(later: Check, earlier: Check) -> bool:
    """Whether `later` is the same command, or a wider run of it that passed where it had failed."""
    if later.folder != earlier.folder:
        return False
    if later.command == earlier.command:
        return True
    if later.verdict != "passed" or earlier.verdict == "passed" or later.kind != earlier.kind:
        return False
    wide, narrow = set(later.command.split()), set(earlier.command.split())
    return wide - _EVERYTHING <= narrow and all(map(_ONLY_NARROWS.fullmatch, narrow - wide))
