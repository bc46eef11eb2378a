"""The verdict of each check in a shell line, from the line's exit code and its output.

The exit code speaks only for the steps that decide it, and a pipe hides it. Then the output is
searched for a tally and for the lines in `output_signs`. What neither tells is `unknown`.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from cockpit.clients.events import CheckKind, CheckRun, Verdict
from cockpit.clients.shared import output_signs as signs
from cockpit.clients.shared.clean_text import safe
from cockpit.clients.shared.project_commands import check_kind
from cockpit.clients.shared.shell import Step
from cockpit.clients.shared.tallies import tally_verdict

_SEARCHED = 30_000  # characters at each end of an output
_LONGEST_LINE = 300
_EVIDENCE_LINES = 4
_MOST_CHECKS = 12  # in one line; with more, only the exit code is read
_PREVIEW = "<persisted-output>"  # only the start of a long output follows
_KILLED = (124, 130, 137, 143)
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
# What a task runner puts before each line: `[lint] `, `web:test: `, `apps/api test: `.
_TASK_PREFIX = re.compile(
    r"^(?:\[(?!(?i:error))[\w:-]+\] |[\w@/.-]+[: ](?:test|build|lint|typecheck)\S*: )"
)
_CANNOT_FAIL = frozenset(
    ("echo", "printf", "export", "set", "source", ".", "sleep", "true", "cd", "")
)
_PLAIN_FILTERS = frozenset(("head", "tail", "tee", "cat"))
_RESHAPING_FILTERS = ("cut", "tr", "sort", "uniq")  # Any other may drop a line for its words.
_BUILD_TOOLS = ("mvn", "gradle", "xcodebuild")
# These end each failed task with a line of their own. npm does not.
_LOUD_RUNNER = re.compile(
    r"(?:g?make|cmake|ninja|just|mise|task|(?:pnpm|bun)(?: --filter \S+)? run) "
)
_COVERAGE = re.compile(r"\bcov(?:erage)?\b")
_LONGEST_SUMMARY = 7  # Jest's, with its empty lines. A missed coverage limit is reported above it.
_TYPE_CHECKER = re.compile(r"\btsc\b|type-?check")


def check_runs(
    at: float, line: list[Step], code: int | None, output: str | None
) -> Iterator[CheckRun]:
    """`code` is the whole line's exit code, if known. A check that was never reached has no run."""
    kinds = {index: kind for index, step in enumerate(line) if (kind := check_kind(step))}
    if not kinds or (code and signs.NO_SUCH_FOLDER.among((output or "")[:500].lower().split("\n"))):
        return
    if len(kinds) > _MOST_CHECKS or (output or "").startswith(_PREVIEW):
        output = None
    run = _Line(line, kinds, None if code in _KILLED else code, output)
    stopped_at = None
    for index, kind in kinds.items():
        if stopped_at is not None and run.is_chain(stopped_at, index):
            continue
        verdict = run.verdict(index)
        if verdict == "failed" and run.shows_status(index):
            stopped_at = index
        evidence = safe(run.output_of(index).evidence()) if verdict == "failed" else ""
        yield CheckRun(at, line[index].text, line[index].folder, kind, verdict, evidence)


class _Output:
    """The lines that one check can have printed. Its `rivals` are the checks that share them.

    `is_last` says that no other step printed after it.
    """

    def __init__(
        self,
        step: Step,
        kind: CheckKind,
        lines: list[str],
        rivals: list[tuple[Step, CheckKind]],
        *,
        is_last: bool,
    ) -> None:
        self._step, self._kind, self._lines, self._rivals = step, kind, lines, rivals
        self._is_last = is_last
        is_test = kind == "test"
        self._alike = [rival for rival, other in rivals if (other == "test") == is_test]

    def verdict(self, *, has_ended: bool) -> Verdict | None:
        """`has_ended` says that the command ran to its end, so that silence means something."""
        if failures := self._failures():
            return "failed" if not self._alike or any(map(self._is_own, failures)) else None
        if self._tallied("failed"):  # followed by a success, so perhaps only a test's log
            return None
        if self._successes:
            return None if self._is_in_doubt() or self._may_hide_a_failure() else "passed"
        return "passed" if has_ended and self._is_clean() else None

    def evidence(self) -> str:
        """The lines that say what failed, or else the last."""
        failures = self._failures()
        details = signs.DETAIL.among(self._lines)
        if len(failures) < _EVIDENCE_LINES:
            failures[-1:-1] = details[: _EVIDENCE_LINES - len(failures)]
        lines = list(dict.fromkeys(failures or [*filter(None, self._lines)][-3:]))
        if len(lines) > _EVIDENCE_LINES:
            lines = [*lines[: _EVIDENCE_LINES - 1], lines[-1]]
        return "\n".join(lines)

    @cached_property
    def _successes(self) -> list[str]:
        """The lines that report this check's success."""
        found = signs.PASSED[self._kind].among(self._lines)
        if self._is_cut_by("head"):  # another suite or task may have followed
            return []
        if self._kind == "test":
            found = found or self._tallied("passed")
            totals = [line for line in found if not line.startswith(("Test Files", "Test Suites"))]
            found = totals or found
            if not self._shows_failures() or self._may_follow_failed_tests():
                found = [line for line in found if not signs.LONE_COUNT.match(line)]
            if not found and self._shows_failures():
                found = signs.PACKAGE_PASSED.among(self._lines)
        elif not self._shows_failures():  # a task's later parts may have failed
            found = self._outcome()
        elif not self._rivals:  # a task such as `check` may end with the tests
            found += signs.PASSED["test"].among(self._lines)
        same_kind = sum(kind == self._kind for _, kind in self._rivals)
        return found if len(found) > same_kind or any(map(self._is_own, found)) else []

    def _tallied(self, verdict: Verdict) -> list[str]:
        return [line for line, stated in self._tallies if stated == verdict]

    @cached_property
    def _tallies(self) -> list[tuple[str, Verdict]]:
        lines = self._lines if self._kind == "test" else ()
        return [(line, verdict) for line in lines if (verdict := tally_verdict(line))]

    def _after_success(self) -> list[str]:
        """The lines that follow the last report of success, or else all."""
        reports = set(self._successes)
        places = (at for at, line in enumerate(self._lines, start=1) if line in reports)
        return self._lines[max(places, default=0) :]

    def _is_in_doubt(self) -> bool:
        """Whether it went on to complain, in a format that is not known."""
        rest = self._after_success() if self._is_last and not self._rivals else []
        return any(signs.COMPLAINT.match(each.lower()) and not tally_verdict(each) for each in rest)

    def _may_hide_a_failure(self) -> bool:
        """Whether a filter chose the lines. Every test can pass, and a coverage limit be missed."""
        kept = self._limit_of("tail")
        if kept and kept <= _LONGEST_SUMMARY and _COVERAGE.search(self._step.text):
            return True
        return not (self._is_filtered_by(*_PLAIN_FILTERS, *_RESHAPING_FILTERS) or self._outcome())

    def _outcome(self) -> list[str]:
        """The line in which a build tool says that its whole run succeeded."""
        is_builder = any(name in self._step.program for name in _BUILD_TOOLS)
        return signs.RUN_SUCCEEDED.among(self._lines) if is_builder else []

    def _may_follow_failed_tests(self) -> bool:
        """Whether `tail` left only the end of a list of tests, and cut off its heading."""
        shown = filter(None, self._lines[:-1])
        return self._is_cut_by("tail") and all("›" in line for line in shown)

    def _last_words(self) -> list[str]:
        """The error with which it gave up, if it did."""
        if not self._is_last or self._is_cut_by("head") or self._successes:
            return []
        ending = [*filter(None, self._lines)][-2:] if self._is_filtered_by(*_PLAIN_FILTERS) else []
        return signs.GAVE_UP.among(ending)

    def _failures(self) -> list[str]:
        is_test = self._kind == "test"
        patterns = [signs.TESTS_FAILED if is_test else signs.CODE_FAILED]
        if not self._rivals:  # a task may run anything, and a test may fail to compile
            patterns += [signs.RUNNER_FAILED, signs.TESTS_FAILED]
            if not self._successes:
                patterns += [signs.CODE_FAILED, signs.NOT_INSTALLED]
        tallies = self._tallied("failed")
        failing = set(tallies).intersection(self._after_success()) if tallies else set()
        failing.update(*(each.among(self._lines) for each in patterns))
        found = [line for line in self._lines if line in failing]
        if not found and not self._rivals:
            return self._last_words()
        return [line for line in found if self._is_own(line) or not self._is_a_rivals(line)]

    def _is_own(self, line: str) -> bool:
        return signs.is_printed_by(self._step.text, line) and not self._is_a_rivals(line)

    def _is_a_rivals(self, line: str) -> bool:
        return any(signs.is_printed_by(rival.text, line) for rival in self._alike)

    def _is_clean(self) -> bool:
        """Whether the lack of any complaint shows that it passed."""
        step, command = self._step, " ".join(self._step.command)
        if step.writes or step.hides_errors or not self._shows_failures():
            return False
        if signs.RUNNER_FAILED.among(self._lines) or signs.NOT_INSTALLED.among(self._lines):
            return False
        if _LOUD_RUNNER.match(f"{command} ") and self._is_filtered_by("tail", "tee", "cat"):
            return True
        if _TYPE_CHECKER.search(command):
            return not any(re.search(r"(?i)\berror\b|assignable", line) for line in self._lines)
        is_silent = all(not line or signs.RUNNER_BANNER.match(line) for line in self._lines)
        is_silent &= self._limit_of("tail") not in (1, 2)  # a report may end with empty lines
        return is_silent and self._kind != "test"

    def _limit_of(self, program: str) -> int | None:
        """How many lines the step's `head` or `tail` lets through."""
        for name, *arguments in filter(None, self._step.filters):
            if name == program:
                limit = re.search(r"\d{1,6}", " ".join(arguments))
                return int(limit[0]) if limit else 10
        return None

    def _is_cut_by(self, program: str) -> bool:
        limit = self._limit_of(program)
        # Clients drop the empty lines at the ends of an output.
        return limit is not None and bool(self._lines) and len(self._lines) + 2 >= limit

    def _is_filtered_by(self, *programs: str) -> bool:
        return all(words[0] in programs for words in self._step.filters if words)

    def _shows_failures(self) -> bool:
        """Whether a failure's lines would have come through the step's filters."""
        return self._is_filtered_by(*_PLAIN_FILTERS) and not self._is_cut_by("head")


class _Line:
    """One run of a shell line. Steps are known by their index."""

    def __init__(
        self, steps: list[Step], kinds: dict[int, CheckKind], code: int | None, output: str | None
    ) -> None:
        self._steps, self._kinds, self._code = steps, kinds, code
        self._has_ended = code is not None and output is not None
        self._printed = output or ""
        self._has_run = cache(self._shows_in_output)

    def verdict(self, index: int) -> Verdict:
        if self._steps[index].detached:
            return "unknown"
        return self._by_status(index) or self._by_output(index) or "unknown"

    def is_chain(self, first: int, last: int) -> bool:
        """Whether `last` runs only if `first` succeeds."""
        return all(step.after == "&&" for step in self._steps[first + 1 : last + 1])

    def shows_status(self, index: int) -> bool:
        """Whether the shell sees the step's own exit code, and not a filter's."""
        pipefail = any("pipefail" in step.words for step in self._steps[:index])
        return not self._steps[index].filters or pipefail

    def _by_status(self, index: int) -> Verdict | None:
        if (echoed := self._echoed_status(index)) is not None:
            return "unknown" if echoed in _KILLED else "failed" if echoed else "passed"
        if not self.shows_status(index) or self._steps[index].after == "||":
            return None
        last = len(self._steps) - 1
        if self._code == 0 and self.is_chain(index, last) and not self._steps[index].in_block:
            return "passed"
        if self._code and self._suspects() == [index]:
            return "failed"
        later = (each for each in range(index + 1, last + 1) if self.is_chain(index, each))
        return "passed" if any(map(self._has_run, later)) else None

    def _by_output(self, index: int) -> Verdict | None:
        # After a failure in its chain, a step may be silent because it never ran.
        may_be_cut = bool(self._code) and self.is_chain(index, len(self._steps) - 1)
        follows_another = self._steps[index].after != ";" and index > 0 and self._code != 0
        has_ended = (
            self._has_ended
            and not (may_be_cut and self.shows_status(index))
            and not (follows_another or self._steps[index].in_block)
        )
        return self.output_of(index).verdict(has_ended=has_ended)

    def _suspects(self) -> list[int]:
        """The steps that can have set an exit code other than 0."""
        last = len(self._steps) - 1
        return [
            index
            for index, step in enumerate(self._steps)
            if self.is_chain(index, last) and step.program not in _CANNOT_FAIL
            if self.shows_status(index) or not _PLAIN_FILTERS.intersection(step.filters[-1][:1])
        ]

    def _shows_in_output(self, index: int) -> bool:
        """Whether the output shows that this step was reached."""
        if index in self._kinds:
            return bool(self.output_of(index).verdict(has_ended=False))
        return index in self._echoes

    def _echoed_status(self, index: int) -> int | None:
        """The exit code that an `echo "exit $?"` right after the step printed."""
        echo = next(iter(self._steps[index + 1 :]), Step())
        if echo.program != "echo" or echo.after != ";":
            return None
        own = r"\$\{?PIPESTATUS\[0\]\}?|\$\{?pipestatus\[1\]\}?"
        variable = rf"{own}|\$\?" if self.shows_status(index) else own
        if len(pieces := re.split(variable, _echoed(echo))) != 2:
            return None
        printed = re.compile(rf"{re.escape(pieces[0])}(\d{{1,3}}){re.escape(pieces[1])}")
        codes = [int(found[1]) for line in self._lines if (found := printed.fullmatch(line))]
        alike = [each for each, step in enumerate(self._steps) if step.words == echo.words]
        return codes[alike.index(index + 1)] if len(codes) == len(alike) else None

    @cached_property
    def _lines(self) -> list[str]:
        return _clean_lines(self._printed)

    @cached_property
    def _echoes(self) -> dict[int, int]:
        """The line that each `echo` printed. These divide the output among the other steps."""
        found, start = {}, 0
        for index, step in enumerate(self._steps):
            if step.program == "echo" and (text := _echoed(step)):
                start_of_text = text.partition("$")[0]
                for number, line in enumerate(self._lines[start:], start):
                    if line == text or (
                        text != start_of_text != "" and line.startswith(start_of_text)
                    ):
                        found[index], start = number, number + 1
                        break
        return found

    def output_of(self, index: int) -> _Output:
        before = max((each for each in self._echoes if each < index), default=-1)
        after = min((each for each in self._echoes if each > index), default=len(self._steps))
        lines = self._lines[self._echoes.get(before, -1) + 1 : self._echoes.get(after)]
        rivals = [
            (self._steps[each], kind)
            for each, kind in self._kinds.items()
            if before < each < after and each != index
        ]
        is_last = after == index + 1
        return _Output(self._steps[index], self._kinds[index], lines, rivals, is_last=is_last)


def _echoed(step: Step) -> str:
    return " ".join(step.command[1:]).replace("\\n", "").removeprefix("-e ").strip()


def _clean_lines(output: str) -> list[str]:
    if len(output) > 2 * _SEARCHED:
        output = f"{output[:_SEARCHED]}\n{output[-_SEARCHED:]}"
    lines = (each[:_LONGEST_LINE] for each in _COLOUR.sub("", output).splitlines())
    return [
        _TASK_PREFIX.sub("", each).strip() for each in lines if not each.startswith("Exit code ")
    ]
