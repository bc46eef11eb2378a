"""Reading the decisions and what is in force, and adding to the log."""

from bisect import bisect_left
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.files import locked, read_text, write_text
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.decisions.adr import Adr, read_adrs, retired
from cockpit.decisions.adr_draft import write_adr
from cockpit.decisions.fields import split_date
from cockpit.decisions.files import log_path, logs
from cockpit.decisions.lines import Decision, appended, format_decision, parse_log
from cockpit.decisions.spare import drop_spare, keep_spares, rescue_lost
from cockpit.decisions.status import RETIRED
from cockpit.prose.dates import read_date
from cockpit.repo.project import Project

TEXT_LIMIT = 20_000


class Logged(Struct, frozen=True):
    decision: Decision
    adr: Path | None = None


class Decided(Struct, frozen=True):
    decisions: list[Decision]
    adrs: list[Adr]


def read_decided(project: Project) -> Decided:
    """`decide --adr` writes a line and a record with one title. Retiring either retires both."""
    decisions, adrs = _read_logs(project), read_adrs(project)
    if not adrs:
        return Decided(decisions, adrs)
    retired_lines = {(each.date, each.text) for each in decisions if not each.active}
    retired_lines -= {(each.date, each.text) for each in decisions if each.active}
    standing = {each.title for each in adrs if each.status not in RETIRED}
    fallen = {each.title: each.date or date.max for each in adrs if each.title not in standing}
    return Decided(
        [
            replace(it, active=False)
            if it.text in fallen and (it.date or date.min) <= fallen[it.text]
            else it
            for it in decisions
        ],
        [retired(it) if (it.date, it.title) in retired_lines else it for it in adrs],
    )


def read_decisions(project: Project) -> list[Decision]:
    return read_decided(project).decisions


def _read_logs(project: Project) -> list[Decision]:
    """The decisions of the notes and of every worktree, oldest first, each once."""
    rescue_lost(project)
    dated: list[tuple[date, Decision]] = []
    seen: set[tuple[object, ...]] = set()
    for path, branch in logs(project):
        found = parse_log(read_text(path) or "", path)
        day = date.min
        for decision in found:
            day = decision.date or day  # one with no date stays where it was written
            if decision.content not in seen:
                dated.append((day, replace(decision, pending_on=branch) if branch else decision))
        seen.update(decision.content for decision in found)
    return _with_retired([decision for _, decision in sorted(dated, key=lambda each: each[0])])


def decide(
    project: Project, text: str, why: str, *, adr: bool = False, supersedes: str | None = None
) -> Logged:
    """Append a line. `supersedes` is an earlier decision's line number, or words from it."""
    text, why = _field(text, "what was decided"), _field(why, "why")
    path = log_path(project)
    rescue_lost(project)  # afterwards the log would look edited by hand
    with locked(project.notes / "decisions"), locked(path):
        earlier = _find_active(project, supersedes).reference if supersedes else None
        decision = Decision(0, date.today(), text, why, path, earlier)
        log = appended(read_text(path) or "", decision)
        project.prepare_notes()
        record = write_adr(project, decision) if adr else None
        try:
            write_text(path, log)
        except OSError:
            if record:
                record.unlink()
            raise
        keep_spares(project, path, [format_decision(decision)])
    return Logged(replace(decision, line=log.count("\n")), record)


def retract(logged: Logged) -> None:
    """Undo `decide`: take its line out again, and its record."""
    decision = logged.decision
    line = format_decision(decision)
    with locked(decision.path):
        lines = (read_text(decision.path) or "").split("\n")
        if line not in lines:
            raise Refused(f"That line has been edited since. Remove it from {decision.path}.")
        drop_spare(decision.path, line)
        del lines[len(lines) - 1 - lines[::-1].index(line)]
        write_text(decision.path, "\n".join(lines))
    if logged.adr:
        logged.adr.unlink(missing_ok=True)


def _find_active(project: Project, typed: str) -> Decision:
    active = [decision for decision in read_decisions(project) if decision.active]
    wanted = _folded(typed)
    if wanted.isdecimal():
        numbered = [each for each in active if str(each.line) == wanted]
        matches = [each for each in numbered if each.path == log_path(project)] or numbered
    else:
        exact = [each for each in active if wanted in (_folded(each.reference), _folded(each.text))]
        matches = exact or [each for each in active if wanted in _folded(each.reference)]
    if not matches:
        raise Refused(f"No active decision matches {typed!r}. `cockpit decisions` lists them.")
    if len({each.reference for each in matches}) > 1:
        shown = "".join(f"\n  {each.line}  {each.reference}" for each in matches[:10])
        raise Refused(f"Several decisions match {typed!r}. Give a line number:{shown}")
    return matches[0]


def _with_retired(decisions: list[Decision]) -> list[Decision]:
    names = sorted(
        (_folded(name), index)
        for index, decision in enumerate(decisions)
        for name in {decision.reference, decision.text}
    )
    for index, decision in enumerate(decisions):
        if not decision.supersedes:
            continue
        named = _named(decision.supersedes, names) - {index}
        # Deciding the same again after a reversal must not be retired by that reversal.
        for other in {each for each in named if each < index} or named:
            old = decisions[other]
            if decision.pending_on and old.pending_on != decision.pending_on:
                decisions[other] = replace(old, challenged_on=decision.pending_on)
            else:
                decisions[other] = replace(old, active=False)
        if not named:
            problem = (
                f"{decision.path}, line {decision.line}: {decision.supersedes!r} names no single"
                " decision. Copy its date and text."
            )
            decisions[index] = replace(decisions[index], problem=problem)
    return decisions


def _named(reference: str, names: list[tuple[str, int]]) -> set[int]:
    """The decisions of that name. By hand, people write only its start, which must fit just one."""
    spelling, rest = split_date(reference)
    day = read_date(spelling or "")
    wanted = _folded(f"{day} {rest.lstrip(':| ')}" if day else reference)
    first = bisect_left(names, (wanted,))
    starting = [each for each in names[first : first + 50] if each[0].startswith(wanted)]
    exact = {index for name, index in starting if name == wanted}
    return exact or {index for _, index in starting if len(starting) == 1}


def _folded(text: str) -> str:
    return one_line(text).casefold().strip(" .|")


def _field(text: str, meaning: str) -> str:
    if len(text) > TEXT_LIMIT:
        raise Refused(f"The text is over {TEXT_LIMIT:,} characters. Put the detail in an ADR.")
    if not (line := " ".join(part.strip() for part in scrub(text).splitlines() if part.strip())):
        raise Refused(f"A decision needs some text. Say {meaning}.")
    return line
