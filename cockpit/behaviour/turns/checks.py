"""Checks at the end of a turn. A failed one sends the agent back, but only so many times."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.files import MIB, fingerprint, write_bytes
from cockpit.base.records import encode, load_cached
from cockpit.base.redact import scrub
from cockpit.base.system.path_names import name_from
from cockpit.base.system.shells import Shell, posix_if_installed
from cockpit.base.text import one_line
from cockpit.behaviour.checklists import Checklist, heading_lines
from cockpit.behaviour.habits_file import TIME_LIMIT, Rule, read_rules
from cockpit.behaviour.moments import Moment
from cockpit.behaviour.project_habits import ProjectHabits
from cockpit.behaviour.trust import is_trusted
from cockpit.behaviour.turns.changes import IN_WORDS, Baseline, Changes, take_baseline
from cockpit.repo.project import Project

MOST_RETURNS = 2
_OPENING = "The user's end-of-turn checks failed."
_PROMPT_KEPT = 4000
_REASON_LIMIT = 8000
_OUTPUT_LIMIT = 64 * MIB
_OUTPUT_READ = 64 * 1024
_OUTPUT_SHOWN = 2500
_POLL = 0.2


class TurnVerdict(Struct, frozen=True):
    reason: str | None = None  # for the agent, which must go on
    notice: str | None = None  # for the user


class _Check(NamedTuple):
    name: str
    rule: Rule
    checklist: Checklist | None  # whose headings the reply must show


class _Turn(Struct, frozen=True):
    prompt: str = ""
    baseline: Baseline | None = None
    returns: int = 0
    owed: tuple[str, ...] = ()  # habits that failed: they apply until the turn is over


def begin_turn(project: Project, session_id: str, prompt: str) -> None:
    """Note what was asked and how the project stands."""
    # A client that passes our reason on as a prompt must not reset the count.
    if _OPENING in prompt:
        return
    with suppress(Refused):  # `end_turn` tells the user
        if checks := _read_checks(project):
            baseline = take_baseline(project) if _watch_files(checks) else None
            _save(project, session_id, _Turn(scrub(prompt)[:_PROMPT_KEPT], baseline))


def end_turn(project: Project, session_id: str, reply: str, *, again: bool) -> TurnVerdict:
    """`again` says that the client is going on because a hook sent the agent back."""
    stored = load_cached(_file(project, session_id), _Turn)
    turn = stored or _Turn(returns=MOST_RETURNS if again else 0)
    try:
        if not (checks := _read_checks(project)):
            return TurnVerdict()
        changes = Changes(project, session_id, turn.baseline) if _watch_files(checks) else None
        checking = _Round(project, turn, reply, changes)
        failures = {check.name: why for check in checks if (why := checking.why_failed(check))}
        if failures and turn.returns < MOST_RETURNS:
            # Saved first: with no count on disk, nothing would end the loop.
            owed = tuple({*turn.owed, *failures})
            _save(project, session_id, replace(turn, returns=turn.returns + 1, owed=owed))
            return TurnVerdict(_reason(failures), _notice(checking.notices))
        if failures:
            checking.notices.append(f"{', '.join(failures)} still failed; the agent was let go.")
        # Another hook may send the agent back, so the count stands until the next prompt.
        baseline = take_baseline(project) if changes else None
        _save(project, session_id, _Turn(baseline=baseline, returns=turn.returns if again else 0))
    except (Refused, OSError) as error:
        return TurnVerdict(notice=_notice([f"The end-of-turn checks did not run. {error}"]))
    return TurnVerdict(notice=_notice(checking.notices))


def _read_checks(project: Project) -> list[_Check]:
    rules = {name: rule for name, rule in read_rules(project.root).items() if rule.is_checked}
    checklists = (
        ProjectHabits(project).checklists if any(r.headings for r in rules.values()) else {}
    )
    return [
        _Check(name, rule, checklists.get(name) if rule.headings else None)
        for name, rule in rules.items()
    ]


def _watch_files(checks: list[_Check]) -> bool:
    return any(
        rule.run or rule.touched or (checklist and checklist.moment is Moment.DONE)
        for _, rule, checklist in checks
    )


class _Round:
    """One run of the checks. Their commands share its time."""

    def __init__(self, project: Project, turn: _Turn, reply: str, changes: Changes | None) -> None:
        self._project, self._turn, self._reply, self._changes = project, turn, reply, changes
        self._deadline = time.monotonic() + TIME_LIMIT
        self.notices: list[str] = []

    def why_failed(self, check: _Check) -> str:
        name, rule, checklist = check
        reasons = [self._headings(name, checklist) if checklist else None]
        if self._changes and (cause := self._changes.matching(rule.changed or ("code",))):
            reasons += [_untouched(rule, cause, self._changes), self._command(name, rule)]
        return "\n".join(filter(None, reasons))

    def _headings(self, name: str, checklist: Checklist) -> str | None:
        changed = bool(self._changes and self._changes.files)
        is_due = checklist.applies(self._turn.prompt, self._reply, changed_files=changed)
        shown = heading_lines(self._reply, checklist.headings)
        missing = [each for each in checklist.headings if each not in shown]
        if not missing or not (is_due or name in self._turn.owed):
            return None
        return (
            f"Your reply lacks these headings: {', '.join(missing)}. Work through "
            f"{name_from(self._project.root, checklist.path)}, then give the whole reply again "
            f"under: {', '.join(checklist.headings)}."
        )

    def _command(self, name: str, rule: Rule) -> str | None:
        if not rule.run:
            return None
        if not is_trusted(self._project, rule.run):
            self.notices.append(f"{name} was skipped until you run: cockpit behaviour trust")
            return None
        seconds = min(rule.timeout, self._deadline - time.monotonic())
        code, output = run_command(rule.run, self._project.root, seconds)
        if code is None:
            # Not the agent's fault, and sending it back would only make the user wait again.
            self.notices.append(f"{name} was stopped after {max(seconds, 0):.0f} s, unchecked.")
        return f"`{rule.run}` exited with {code}:\n{output}" if code else None


def _untouched(rule: Rule, cause: list[str], changes: Changes) -> str | None:
    if not rule.touched or changes.matching(rule.touched):
        return None
    wanted = " or ".join(IN_WORDS.get(each, each) for each in rule.touched)
    return f"This turn changed {one_line(', '.join(cause), 200)}. Update {wanted} too."


def _reason(failures: dict[str, str]) -> str:
    parts = "\n\n".join(f"{name}: {why}" for name, why in failures.items())
    return scrub(f"{_OPENING} Put this right before you stop.\n\n{parts}")[:_REASON_LIMIT]


def _notice(notices: list[str]) -> str | None:
    return scrub(f"Cockpit: {' '.join(notices)}") if notices else None


def _file(project: Project, session_id: str) -> Path:
    return stores.TURNS.path(project.id, fingerprint(session_id))


def _save(project: Project, session_id: str, turn: _Turn) -> None:
    write_bytes(_file(project, session_id), encode(turn), durable=False)


def run_command(command: str, folder: Path, seconds: float) -> tuple[int | None, str]:
    """The exit code, or None if it had to be stopped, and the end of what it printed."""
    from cockpit.base.children import supervised  # psutil is slow to import

    deadline = time.monotonic() + seconds
    # On Windows, a daemon that the command left behind keeps its output from being deleted.
    with tempfile.TemporaryDirectory(prefix="cockpit-", ignore_cleanup_errors=True) as scratch:
        output, nothing = Path(scratch, "output"), Path(os.devnull)
        argv = posix_if_installed(Shell.CMD).command(command)
        with supervised(argv, folder, os.environ, (nothing, output, output)) as child:
            while (code := child.wait(_POLL)) is None:
                if time.monotonic() > deadline or output.stat().st_size > _OUTPUT_LIMIT:
                    return None, ""
        with output.open("rb") as file:
            file.seek(max(output.stat().st_size - _OUTPUT_READ, 0))
            return code, scrub(file.read().decode(errors="replace")).strip()[-_OUTPUT_SHOWN:]
