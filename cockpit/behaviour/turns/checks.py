"""Checks at the end of a turn. A failed one sends the agent back, but only so many times."""

import os
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint, write_bytes
from cockpit.base.records import encode, load_cached
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.behaviour.checklists import Checklist, heading_lines
from cockpit.behaviour.moments import Moment
from cockpit.behaviour.rules import TIME_LIMIT, Rule, read_rules
from cockpit.behaviour.survey import Survey
from cockpit.behaviour.trust import is_trusted
from cockpit.behaviour.turns.changes import IN_WORDS, Baseline, Changes, take_baseline
from cockpit.behaviour.turns.commands import run_command
from cockpit.repo.project import Project

MOST_RETURNS = 2
_OPENING = "The user's end-of-turn checks failed."
_PROMPT_KEPT = 4000
_REASON_LIMIT = 8000
_KEEP_SECONDS = 7 * 86_400


class Verdict(Struct, frozen=True):
    reason: str | None = None  # for the agent, which must go on
    notice: str | None = None  # for the user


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
        if checks := _Checks(project):
            baseline = take_baseline(project) if checks.watch_files else None
            _forget_old_turns(project)
            _save(project, session_id, _Turn(scrub(prompt)[:_PROMPT_KEPT], baseline))


def end_turn(project: Project, session_id: str, reply: str, *, again: bool) -> Verdict:
    """`again` says that the client is going on because a hook sent the agent back."""
    stored = load_cached(_file(project, session_id), _Turn)
    turn = stored or _Turn(returns=MOST_RETURNS if again else 0)
    try:
        if not (checks := _Checks(project)):
            return Verdict()
        changes = Changes(project, session_id, turn.baseline) if checks.watch_files else None
        failures = checks.run(turn, reply, changes)
        if failures and turn.returns < MOST_RETURNS:
            # Saved first: with no count on disk, nothing would end the loop.
            owed = tuple({*turn.owed, *failures})
            _save(project, session_id, replace(turn, returns=turn.returns + 1, owed=owed))
            return Verdict(_reason(failures), _notice(checks.notices))
        if failures:
            checks.notices.append(f"{', '.join(failures)} still failed; the agent was let go.")
        # Another hook may send the agent back, so the count stands until the next prompt.
        baseline = take_baseline(project) if changes else None
        _save(project, session_id, _Turn(baseline=baseline, returns=turn.returns if again else 0))
    except (Refused, OSError) as error:
        return Verdict(notice=_notice([f"The end-of-turn checks did not run. {error}"]))
    return Verdict(notice=_notice(checks.notices))


class _Checks:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._rules = {n: rule for n, rule in read_rules(project.root).items() if rule.is_checked}
        self._deadline = time.monotonic() + TIME_LIMIT
        self.notices: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._rules)

    @cached_property
    def watch_files(self) -> bool:
        by_moment = (each.moment is Moment.DONE for each in self._checklists.values())
        return any(rule.run or rule.touched for rule in self._rules.values()) or any(by_moment)

    @cached_property
    def _checklists(self) -> dict[str, Checklist]:
        names = [name for name, rule in self._rules.items() if rule.headings]
        found = Survey(self._project).checklists if names else {}
        return {name: found[name] for name in names if name in found}

    def run(self, turn: _Turn, reply: str, changes: Changes | None) -> dict[str, str]:
        """Why each habit failed, by name."""
        failures = {}
        for name, rule in self._rules.items():
            reasons = [self._headings(name, turn, reply, changes)]
            if changes and (cause := changes.matching(rule.changed or ("code",))):
                reasons += [_untouched(rule, cause, changes), self._command(name, rule)]
            if any(reasons):
                failures[name] = "\n".join(filter(None, reasons))
        return failures

    def _headings(self, name: str, turn: _Turn, reply: str, changes: Changes | None) -> str | None:
        if not (checklist := self._checklists.get(name)):
            return None
        changed = bool(changes and changes.files)
        if not (name in turn.owed or checklist.applies(turn.prompt, reply, changed_files=changed)):
            return None
        shown = heading_lines(reply, checklist.headings)
        if not (missing := [each for each in checklist.headings if each not in shown]):
            return None
        return (
            f"Your reply lacks these headings: {', '.join(missing)}. Work through "
            f"{checklist.path.relative_to(self._project.root)}, then give the whole reply again "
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
    return project.state / "turns" / f"{fingerprint(session_id)}.json"


def _save(project: Project, session_id: str, turn: _Turn) -> None:
    write_bytes(_file(project, session_id), encode(turn), durable=False)


def _forget_old_turns(project: Project) -> None:
    with suppress(OSError):
        for entry in os.scandir(project.state / "turns"):
            if entry.stat().st_mtime < time.time() - _KEEP_SECONDS:
                os.unlink(entry)
