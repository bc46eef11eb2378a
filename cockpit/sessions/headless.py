"""Headless runs: one question to the user's own client, in a run that can change nothing."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, TypeVar

import msgspec

from cockpit.base.children import Child, supervised
from cockpit.base.errors import Refused
from cockpit.base.files import MIB
from cockpit.base.progress import Progress, unwatched
from cockpit.base.redact import scrub
from cockpit.base.system.programs import find_client
from cockpit.base.text import one_line
from cockpit.clients import registry
from cockpit.clients.api.launcher import (
    Failed,
    Fork,
    Invocation,
    Launcher,
    Question,
    Report,
    Said,
    ToolStep,
)
from cockpit.clients.api.reader import Transcript
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import note_hidden

Shape = TypeVar("Shape", bound=msgspec.Struct)

TIME_LIMIT = 180
OUTPUT_LIMIT = 32 * MIB
_POLL = 0.1


class CouldNotRun(Refused):
    """There is no answer to grade, which is neither a pass nor a failure."""


class CannotFork(CouldNotRun):
    """The session cannot be copied, so nothing was sent. A fresh run may still do."""


class _NeverBegan(CouldNotRun):
    """The client ended with an error, and reported nothing of a model."""


class HeadlessAnswer(msgspec.Struct, frozen=True):
    """The last reply and the tool calls on the way to it, with secrets redacted."""

    text: str
    steps: tuple[ToolStep, ...]


class _Clock(msgspec.Struct, frozen=True):
    started: float
    limit: float
    progress: Progress


def choose_client(project: Project, wanted: str | None = None) -> str:
    """The client asked for, else the one in the settings, else the first that is installed."""
    wanted = wanted or project.settings.client
    candidates = [wanted] if wanted else registry.NAMES
    for client in candidates:
        if find_client(registry.launcher(client).PROGRAM):
            return client
    raise CouldNotRun(
        f"No client is on PATH (looked for {', '.join(candidates)}). Install one and log in."
    )


def ask(
    client: str,
    question: Question,
    *,
    time_limit: float = TIME_LIMIT,
    progress: Progress = unwatched,
) -> HeadlessAnswer:
    """A reply in free text. It costs a model call, so tell the user first."""
    reply, steps = _run(client, question, time_limit, progress)
    return HeadlessAnswer(scrub(reply), tuple(steps))


def ask_for(
    shape: type[Shape],
    client: str,
    prompt: str,
    folder: Path,
    *,
    profile: Path | None = None,
    time_limit: float = TIME_LIMIT,
    progress: Progress = unwatched,
) -> Shape:
    """A reply in the form of `shape`, from a run that has the prompt and nothing else."""
    question = Question(prompt, folder, strict_schema(shape), profile=profile)
    return _shaped(shape, client, _run(client, question, time_limit, progress)[0])


def ask_session(
    shape: type[Shape],
    session: Session,
    prompt: str,
    *,
    time_limit: float = TIME_LIMIT,
    progress: Progress = unwatched,
) -> Shape:
    """A reply from a copy of the session that has no tools. The session notices nothing."""
    transcript, folder = check_forkable(session)
    question = Question(
        prompt,
        folder,
        strict_schema(shape),
        fork=Fork(session.id, Path(transcript.path), session.model),
        profile=Path(transcript.profile),
    )
    try:
        reply, _ = _run(session.client, question, time_limit, progress)
    except _NeverBegan as cause:  # such as a release that has no way to fork
        raise CannotFork(str(cause)) from cause
    return _shaped(shape, session.client, reply)


def check_forkable(session: Session) -> tuple[Transcript, Path]:
    """The transcript and the folder that a copy of the session needs."""
    if not (transcript := session.transcript) or not os.path.isfile(transcript.path):
        raise CannotFork(f"Session {session.id} has no transcript to ask about.")
    if not (session.cwd and os.path.isdir(session.cwd)):
        raise CannotFork(f"The folder of session {session.id} is gone.")
    return transcript, Path(session.cwd)


def _shaped(shape: type[Shape], client: str, reply: str) -> Shape:
    # A client with no option for a schema lets the model put a fence or a sentence around it.
    bare = reply[reply.find("{") : reply.rfind("}") + 1]
    try:
        return msgspec.convert(_scrubbed(json.loads(bare)), shape)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        fault = error if isinstance(error, msgspec.ValidationError) else "it is not JSON"
        raise CouldNotRun(
            f"The answer from {client} is malformed ({fault}): {_brief(reply)!r}. Try again."
        ) from error


def strict_schema(shape: type[msgspec.Struct]) -> dict[str, object]:
    """A JSON Schema as the strictest provider wants it: an object, closed, with all required."""
    _, records = msgspec.json.schema_components([shape])
    for record in records.values():
        record |= {"additionalProperties": False, "required": list(record["properties"])}
        del record["title"]
        for field in record["properties"].values():
            field.pop("default", None)
    root: dict[str, object] = records.pop(shape.__name__)
    return root | {"$defs": records} if records else root


def _run(
    client: str, question: Question, time_limit: float, progress: Progress
) -> tuple[str, list[ToolStep]]:
    """The last reply, and the tool calls before it."""
    if not find_client(program := registry.launcher(client).PROGRAM):
        raise CouldNotRun(f"{program} is not on PATH. Install it and log in.")
    clock = _Clock(time.monotonic(), time_limit, progress)
    with tempfile.TemporaryDirectory(prefix="cockpit-", ignore_cleanup_errors=True) as name:
        scratch, env = Path(name), _environment(client, question)
        for invocation in registry.launcher(client).headless(question, scratch):
            reports, exit_code, complaint = _execute(client, invocation, env, scratch, clock)
            if exit_code:
                break
    steps = [each for each in reports if isinstance(each, ToolStep)]
    return _last_reply(client, reports, exit_code, complaint), steps


def _environment(client: str, question: Question) -> dict[str, str]:
    home = registry.home(client)
    # A client may refuse to start where these say that it is inside another session.
    dropped = {*home.SHELL_VARIABLES}
    added = {"COCKPIT_RUN": "probe"} if question.equipped else {"COCKPIT_OFF": "1"}
    if question.profile and question.profile != home.default_profile():
        dropped.update(home.profile_variables(home.default_profile()))
        added |= home.profile_variables(question.profile)
    return {name: value for name, value in os.environ.items() if name not in dropped} | added


def _execute(
    client: str, invocation: Invocation, env: dict[str, str], scratch: Path, clock: _Clock
) -> tuple[list[Report], int, str]:
    """What one command reports, its exit code, and what it printed by way of complaint."""
    if invocation.session_id:
        note_hidden(invocation.session_id)
    env = {**env, "PWD": str(invocation.folder), **invocation.env}
    # Files, not pipes: nothing can block, whatever the client or its children leave open.
    stdin, stdout, stderr = (scratch / stream for stream in ("stdin", "stdout", "stderr"))
    stdin.write_text(invocation.stdin, encoding="utf-8", errors="replace")
    stdout.write_bytes(b"")
    streams = (stdin, invocation.output or stdout, stderr)
    with supervised(invocation.argv, invocation.folder, env, streams) as child:
        reports, exit_code = _follow(client, child, (stdout, stderr), clock)
    complaint = stderr.read_bytes().strip() or stdout.read_bytes()
    return reports, exit_code, complaint.decode(errors="replace")


def _follow(
    client: str, child: Child, outputs: tuple[Path, Path], clock: _Clock
) -> tuple[list[Report], int]:
    """What the client reports until it exits, and its exit code."""
    launcher = registry.launcher(client)
    doing = f"Waiting for {client}"
    reports: list[Report] = []
    with outputs[0].open("rb") as stdout:
        while (exit_code := child.wait(_POLL)) is None:
            if (elapsed := time.monotonic() - clock.started) > clock.limit:
                raise CouldNotRun(
                    f"{client} gave no answer in {clock.limit:g} s. "
                    "Check that it works by itself, or allow more time."
                )
            if sum(output.stat().st_size for output in outputs) > OUTPUT_LIMIT:
                raise CouldNotRun(f"{client} printed over {OUTPUT_LIMIT // MIB} MiB.")
            for report in _read_new(launcher, stdout, finished=False):
                reports.append(report)
                if isinstance(report, ToolStep):
                    doing = one_line(f"{client}: {report.tool} {report.subject}", 70)
            clock.progress(doing, int(elapsed), int(clock.limit))
        return [*reports, *_read_new(launcher, stdout, finished=True)], exit_code


def _read_new(launcher: Launcher, output: IO[bytes], *, finished: bool) -> Iterator[Report]:
    for line in output.readlines(OUTPUT_LIMIT):
        if not (finished or line.endswith(b"\n")):
            output.seek(-len(line), os.SEEK_CUR)
            return
        with suppress(ValueError, RecursionError):
            for report in launcher.reports(json.loads(line)):
                if isinstance(report, ToolStep):
                    report = ToolStep(scrub(report.tool), scrub(report.subject))
                yield report


def _last_reply(client: str, reports: list[Report], exit_code: int, complaint: str) -> str:
    outcome: Said | Failed | None = None
    before: Report | None = None
    for report in reports:
        if isinstance(report, Said) and report.more and isinstance(before, Said):
            report = Said(before.text + report.text)
        if not isinstance(report, ToolStep):
            outcome = report
        before = report
    match outcome:
        case Said(text) if exit_code == 0 and text.strip():
            return text
        case Failed(reason):
            cause = f"failed: {_brief(reason)}"
        case _ if exit_code:
            last_lines = " ".join(scrub(complaint).splitlines()[-3:])
            cause = f"ended with code {exit_code}: {_brief(last_lines)}"
        case _:
            cause = "gave no answer"
    failure = _NeverBegan if exit_code and not reports else CouldNotRun
    raise failure(f"{client} {cause.rstrip('.: ')}. Check that it runs and is logged in.")


def _scrubbed(value: object) -> object:
    match value:
        case str():
            return scrub(value)
        case list():
            return [_scrubbed(each) for each in value]
        case dict():
            return {key: _scrubbed(each) for key, each in value.items()}
    return value


def _brief(text: str) -> str:
    return one_line(scrub(text), 200)
