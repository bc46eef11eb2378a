"""The verdict of each check in a shell line, from the line's exit code and its output.

The exit code speaks only for the steps that decide it, and a pipe hides it. Then the output is
searched for the lines in `output_signs`. What neither tells is `unknown`.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from cockpit.clients.events import CheckKind, CheckRun, Verdict
from cockpit.clients.shared import output_signs as signs
from cockpit.clients.shared.clean_text import safe
from cockpit.clients.shared.project_commands import check_kind
from cockpit.clients.shared.shell import Step

_SEARCHED = 30_000  # characters at each end of an output
_LONGEST_LINE = 300
_EVIDENCE_LINES = 4
_MOST_CHECKS = 12  # in one line; with more, only the exit code is read
_PREVIEW = "<persisted-output>"  # only the start of a long output follows
_KILLED = (124, 130, 137, 143)
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
# What a task runner puts before each line: `[lint] `, `web:test: `, `apps/api test: `.
_TASK_PREFIX = re.compile(r"^(?:\[[\w:-]+\] |[\w@/.-]+[: ](?:test|build|lint|typecheck)\S*: )")
_CANNOT_FAIL = frozenset(("echo", "printf", "export", "set", "source", ".", "sleep", "true", ""))
_PLAIN_FILTERS = frozenset(("head", "tail", "tee", "cat"))
# These end each failed task with a line of their own. npm does not.
_LOUD_RUNNER = re.compile(r"(?:make|just|mise|task|(?:pnpm|bun)(?: --filter \S+)? run) ")
_TYPE_CHECKER = re.compile(r"\btsc\b|type-?check")


def check_runs(
    at: float, line: list[Step], code: int | None, output: str | None
) -> Iterator[CheckRun]:
    """`code` is the whole line's exit code, if known. A check that was never reached has no run."""
    kinds = {index: kind for index, step in enumerate(line) if (kind := check_kind(step))}
    if not kinds or (
        code and any(map(signs.NO_SUCH_FOLDER.match, (output or "")[:500].split("\n")))
    ):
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
    """The lines that one check can have printed. Its `rivals` are the checks that share them."""

    def __init__(
        self, step: Step, kind: CheckKind, lines: list[str], rivals: list[tuple[Step, CheckKind]]
    ) -> None:
        self._step, self._kind, self._lines, self._rivals = step, kind, lines, rivals
        is_test = kind == "test"
        self._alike = [rival for rival, other in rivals if (other == "test") == is_test]

    def verdict(self, *, has_ended: bool) -> Verdict | None:
        """`has_ended` says that the command ran to its end, so that silence means something."""
        if failures := self._failures():
            return "failed" if not self._alike or any(map(self._is_own, failures)) else None
        return "passed" if self.reports_success() or (has_ended and self._is_clean()) else None

    def evidence(self) -> str:
        """The lines that say what failed, or else the last."""
        failures = self._failures()
        details = [line for line in self._lines if signs.DETAIL.match(line)]
        if len(failures) < _EVIDENCE_LINES:
            failures[-1:-1] = details[: _EVIDENCE_LINES - len(failures)]
        lines = list(dict.fromkeys(failures or [*filter(None, self._lines)][-3:]))
        if len(lines) > _EVIDENCE_LINES:
            lines = [*lines[: _EVIDENCE_LINES - 1], lines[-1]]
        return "\n".join(lines)

    def reports_success(self) -> bool:
        found = [line for line in self._lines if signs.PASSED[self._kind].match(line)]
        if self._kind == "test":
            totals = [line for line in found if not line.startswith(("Test Files", "Test Suites"))]
            found = totals or found
            if not self._shows_failures() and any(
                each[0] == "head" for each in self._step.filters if each
            ):
                found = [
                    line for line in found if not line.startswith("test result")
                ]  # one of many
            if not found and self._shows_failures():
                found = [line for line in self._lines if signs.PACKAGE_PASSED.match(line)]
        elif not self._shows_failures():  # a task's later parts may have failed
            return False
        elif not self._rivals:  # a task such as `check` may end with the tests
            found += [line for line in self._lines if signs.PASSED["test"].match(line)]
        same_kind = sum(kind == self._kind for _, kind in self._rivals)
        return len(found) > same_kind or any(map(self._is_own, found))

    def _failures(self) -> list[str]:
        is_test = self._kind == "test"
        patterns = [signs.TESTS_FAILED if is_test else signs.CODE_FAILED]
        if not self._rivals:  # a task may run anything, and a test may fail to compile
            patterns += [signs.RUNNER_FAILED, signs.TESTS_FAILED]
            if not self.reports_success():
                patterns += [signs.CODE_FAILED, signs.NOT_INSTALLED]
        found = (line for line in self._lines if any(each.match(line) for each in patterns))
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
        if any(map(signs.RUNNER_FAILED.match, self._lines)) or any(
            map(signs.NOT_INSTALLED.match, self._lines)
        ):
            return False
        if _LOUD_RUNNER.match(f"{command} ") and self._is_filtered_by("tail", "tee", "cat"):
            return True
        if _TYPE_CHECKER.search(command):
            return not any(re.search(r"(?i)\berror\b|assignable", line) for line in self._lines)
        is_silent = all(not line or signs.RUNNER_BANNER.match(line) for line in self._lines)
        return is_silent and self._kind != "test" and self._is_filtered_by(*_PLAIN_FILTERS)

    def _is_filtered_by(self, *programs: str) -> bool:
        return all(words[0] in programs for words in self._step.filters if words)

    def _shows_failures(self) -> bool:
        """Whether a failure's lines would have come through the step's filters."""
        for program, *arguments in filter(None, self._step.filters):
            options = " ".join(arguments).lower()
            if program == "head":
                limit = re.search(r"\d{1,6}", options)
                if len(self._lines) >= (int(limit[0]) if limit else 10):
                    return False
            elif program in ("grep", "rg", "egrep"):
                sought = "fail" if self._kind == "test" else "error"
                if ("-v" in options) == (sought in options) or "-c" in arguments:
                    return False
            elif program not in _PLAIN_FILTERS:
                return False
        return True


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
        if self._code == 0 and self.is_chain(index, last):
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
            and not follows_another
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
        return _Output(self._steps[index], self._kinds[index], lines, rivals)


def _echoed(step: Step) -> str:
    return " ".join(step.command[1:]).replace("\\n", "").removeprefix("-e ").strip()


def _clean_lines(output: str) -> list[str]:
    if len(output) > 2 * _SEARCHED:
        output = f"{output[:_SEARCHED]}\n{output[-_SEARCHED:]}"
    lines = (each[:_LONGEST_LINE] for each in _COLOUR.sub("", output).splitlines())
    return [
        _TASK_PREFIX.sub("", each).strip() for each in lines if not each.startswith("Exit code ")
    ]
