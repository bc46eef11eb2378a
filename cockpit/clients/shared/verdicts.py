"""The verdict of each check in a shell line, from the line's exit code and its output.

The exit code speaks only for the steps that decide it, and a pipe hides it. The output is searched
for the lines that test runners, compilers and linters print, never for prose.
"""

import re
from collections.abc import Iterator

from cockpit.clients.events import CheckKind, CheckRun, Verdict
from cockpit.clients.shared.clean_text import safe
from cockpit.clients.shared.project_commands import check_kind
from cockpit.clients.shared.shell import Step

_SEARCHED = 30_000  # characters at each end of an output
_LONGEST_LINE = 300
_EVIDENCE_LINES = 4
_KILLED = (124, 130, 137, 143)
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
# What a task runner puts before each line: `[lint] `, `web:test: `, `apps/api test: `.
_TASK_PREFIX = re.compile(r"^(?:\[[\w:-]+\] |[\w@/.-]+[: ](?:test|build|lint|typecheck)\S*: )")

_TESTS_FAILED = re.compile(
    r"""(?:---\ )?FAIL(?:ED)?(?:[:\s]|$) | ERROR\ \S+\.py | not\ ok\ \d | panic:\ | Failed!\ +-
    | (?:=+\ |Tests?:?\ +|Test\ (?:Files|Suites):?\ +)?(?:\d+\ \w+,\ )*[1-9]\d*\ fail(?:ed|ing|)\b
    | (?:=+\ )?(?:\d+\ \w+,\ )*[1-9]\d*\ errors?\ in\ \d | Errors\ +[1-9]\d*\ error
    | test\ result:\ FAILED | [\#ℹ]\ fail\ [1-9]
    | \d+\ (?:examples|tests|runs),.*\b[1-9]\d*\ failure
    | Tests\ run:.*(?:Failures|Errors):\ [1-9] | FAILURES! | \*\*\ TEST\ FAILED
    | DONE\ \d+\ tests.*\ (?:failure|error) | No\ tests?\ (?:files\ )?found,\ exiting\ with\ code\ 1
    """,
    re.VERBOSE,
)
_CODE_FAILED = re.compile(
    r"""\S+[:(]\d+[:,]\d+\)?:?\ (?:-\ )?(?:fatal\ )?error\b | \S+:\d+:\ error\b | error\ TS\d+
    | error(?:\[E\d+\]|:\ could\ not\ compile) | (?:vet:\ )?\S+\.go:\d+:\d+:\ | \d+:\d+\ +error\s
    | \S+\.py:\d+:\d+:\ [A-Z]+\d+ | Found\ [1-9]\d*\ errors?(?!.*\b0\ remaining)
    | [1-9]\d*\ errors?,
    | ✖\ \d+\ problems?\ \([1-9] | [1-9]\d*\ issues: | Failed\ to\ compile | Would\ reformat
    | \[warn\]\ Code\ style\ issues | (?:\*\*\ )?BUILD\ FAIL | Build\ (?:FAILED|failed|error)
    | error\ during\ build | Type\ error: | Format\ issues\ found | \S+\.md:\d+.*\ MD\d+/
    """,
    re.VERBOSE,
)
_RUNNER_FAILED = re.compile(
    r"""make(?:\[\d+\])?:\ \*\*\* | ELIFECYCLE | ERR_PNPM_ | npm\ (?:ERR!|error)
    | ERROR\ task\ failed
    | error\ Command\ failed | error:\ (?:script|Recipe)\ .*(?:exited|failed) | ERROR\ +run\ failed
    | (?:\S+:\ ){1,3}(?:command\ )?not\ found | \S+:\ No\ module\ named | mise\ ERROR
    """,
    re.VERBOSE,
)
_PASSED: dict[CheckKind, re.Pattern[str]] = {
    "test": re.compile(
        r"""(?:=+\ |Tests?:?\ +|Test\ (?:Files|Suites):?\ +)?(?:\d+\ (?:skipped|todo),\ )*
            [1-9]\d*\ pass(?:ed|ing|)\b
        | test\ result:\ ok | OK(?:\ \(.*\))?$ | [\#ℹ]\ fail\ 0 | Passed!\ +- | DONE\ \d+\ tests
        | \d+\ (?:examples|tests|runs),.*\b0\ failures | \*\*\ TEST\ SUCCEEDED | BUILD\ SUCCESS
        | .*All\ tests\ passed!
        """,
        re.VERBOSE,
    ),
    "lint": re.compile(
        r"""All\ checks\ passed | Success:\ no\ issues | 0\ (?:issues|errors|problems)\b
        | ✖\ \d+\ problems?\ \(0\ errors | ✔\ No\ ESLint | All\ matched\ files\ use
        | \d+\ files?\ (?:already\ formatted|would\ be\ left)
        | Found\ \d+\ warnings?\ and\ 0\ errors
        | Finished\ .*target | No\ issues\ found | Summary:\ 0\ error | .*\ found\ 0\ errors
        """,
        re.VERBOSE,
    ),
    "build": re.compile(
        r"""✓\ (?:built\ in|Compiled\ successfully) | Finished\ .*target | Successfully\ built
        | (?:\*\*\ )?BUILD\ SUCCE | Build\ (?:succeeded|complete) | .*⚡️\ Build\ success
        | webpack\ .*compiled\ successfully | [○ƒ]\ +\((?:Static|Dynamic)\)
        """,
        re.VERBOSE,
    ),
}
# Go reports each package and no total, so these count only if no failure can have been cut off.
_PACKAGE_PASSED = re.compile(r"ok\s+\S+\s+(?:\(cached\)|[\d.]+s)|PASS$")
_RUNNER_BANNER = re.compile(
    r"[>$] |\(Bash completed with no output\)|Shell cwd was reset|\(empty\)"
)
_CANNOT_FAIL = frozenset(("echo", "printf", "export", "set", "source", ".", "sleep", "true", ""))


def check_runs(at: float, line: list[Step], code: int | None, output: str) -> Iterator[CheckRun]:
    """`code` is the whole line's exit code, if known. A check that was never reached has no run."""
    kinds = {index: kind for index, step in enumerate(line) if (kind := check_kind(step))}
    if not kinds:
        return
    run = _Run(line, kinds, None if code in _KILLED else code, output)
    stopped_at = len(line)
    for index, kind in kinds.items():
        step = line[index]
        if index > stopped_at and run.is_chain(stopped_at, index):
            continue
        verdict = run.verdict(index)
        if verdict == "failed" and run.tells_status(index):
            stopped_at = index
        evidence = run.evidence(index) if verdict == "failed" else ""
        yield CheckRun(at, step.text, step.folder, kind, verdict, safe(evidence))


class _Run:
    """One run of a shell line. Steps are known by their index."""

    def __init__(
        self, steps: list[Step], kinds: dict[int, CheckKind], code: int | None, output: str
    ) -> None:
        self._steps, self._kinds, self._code = steps, kinds, code
        if len(output) > 2 * _SEARCHED:
            output = f"{output[:_SEARCHED].rpartition(chr(10))[0]}\n{output[-_SEARCHED:]}"
        whole = _COLOUR.sub("", output).splitlines()
        lines = (_TASK_PREFIX.sub("", each[:_LONGEST_LINE]).strip() for each in whole)
        self._lines = [each for each in lines if not each.startswith("Exit code ")]

    def verdict(self, index: int) -> Verdict:
        if self._steps[index].detached:
            return "unknown"
        return self._by_status(index) or self._by_output(index) or "unknown"

    def evidence(self, index: int) -> str:
        """The lines that say what failed, or else the output's last."""
        lines = list(
            dict.fromkeys(self._failures(index) or filter(None, self._section(index)[-3:]))
        )
        if len(lines) > _EVIDENCE_LINES:
            lines = [*lines[: _EVIDENCE_LINES - 1], lines[-1]]
        return "\n".join(lines)

    def is_chain(self, first: int, last: int) -> bool:
        """Whether `last` runs only if `first` succeeds."""
        return all(step.after == "&&" for step in self._steps[first + 1 : last + 1])

    def tells_status(self, index: int) -> bool:
        """Whether the shell sees the step's own exit code, and not a filter's."""
        pipefail = any("pipefail" in step.words for step in self._steps[:index])
        return not self._steps[index].filters or pipefail

    def _by_status(self, index: int) -> Verdict | None:
        if (echoed := self._echoed_status(index)) is not None:
            return "unknown" if echoed in _KILLED else "failed" if echoed else "passed"
        if not self.tells_status(index) or self._steps[index].after == "||":
            return None
        last = len(self._steps) - 1
        if self._code == 0 and self.is_chain(index, last):
            return "passed"
        if self._code and self.is_chain(index, last) and self._is_only_suspect(index):
            return "failed"
        reached = (each for each in range(index + 1, last + 1) if self.is_chain(index, each))
        return "passed" if any(map(self._left_a_trace, reached)) else None

    def _is_only_suspect(self, index: int) -> bool:
        """Whether no other step of the line's last chain can have set the exit code."""
        last = len(self._steps) - 1
        chain = (each for each in range(last + 1) if each != index and self.is_chain(each, last))
        return all(self._steps[each].program in _CANNOT_FAIL for each in chain)

    def _echoed_status(self, index: int) -> int | None:
        """The exit code that an `echo "exit $?"` right after the step printed."""
        following = self._steps[index + 1 : index + 2]
        if not following or following[0].program != "echo" or following[0].after == "&&":
            return None
        own = r"\$\{?PIPESTATUS\[0\]\}?|\$\{?pipestatus\[1\]\}?"
        variable = rf"{own}|\$\?" if self.tells_status(index) else own
        pieces = re.split(variable, " ".join(following[0].command[1:]).strip())
        if len(pieces) != 2:
            return None
        printed = re.compile(rf"{re.escape(pieces[0])}(\d{{1,3}}){re.escape(pieces[1])}")
        codes = [int(found[1]) for line in self._lines if (found := printed.fullmatch(line))]
        alike = [each for each, step in enumerate(self._steps) if step.words == following[0].words]
        return codes[alike.index(index + 1)] if len(codes) == len(alike) else None

    def _left_a_trace(self, index: int) -> bool:
        """Whether the output shows that this step ran."""
        if index in self._kinds:
            return bool(
                self._has_own_signs(index) and (self._failures(index) or self._passes(index))
            )
        return self._marker(index) is not None

    def _marker(self, index: int) -> int | None:
        """The line of the output that this step printed, if it is an `echo`."""
        step = self._steps[index]
        text = " ".join(step.command[1:]).replace("\\n", "").removeprefix("-e ").strip()
        if step.program != "echo" or not text:
            return None
        earlier = sum(each.words == step.words for each in self._steps[:index])
        places = [number for number, line in enumerate(self._lines) if line == text]
        return places[earlier] if earlier < len(places) else None

    def _bounds(self, index: int) -> tuple[int, int]:
        """The nearest steps around this one whose `echo` shows in the output."""
        marked = [each for each in range(len(self._steps)) if self._marker(each) is not None]
        before = max((each for each in marked if each < index), default=-1)
        return before, min((each for each in marked if each > index), default=len(self._steps))

    def _section(self, index: int) -> list[str]:
        """The part of the output that the step can have printed."""
        before, after = self._bounds(index)
        start = (self._marker(before) or 0) + 1 if before >= 0 else 0
        return self._lines[start : self._marker(after) if after < len(self._steps) else None]

    def _neighbours(self, index: int) -> list[int]:
        """The other steps that print into the same section."""
        before, after = self._bounds(index)
        others = (each for each in range(before + 1, after) if each != index)
        return [each for each in others if self._steps[each].program not in _CANNOT_FAIL]

    def _rivals(self, index: int) -> list[CheckKind]:
        return [self._kinds[each] for each in self._neighbours(index) if each in self._kinds]

    def _has_own_signs(self, index: int) -> bool:
        """Whether no other check in the section prints lines of the same sort."""
        is_test = self._kinds[index] == "test"
        return all((kind == "test") != is_test for kind in self._rivals(index))

    def _failures(self, index: int) -> list[str]:
        is_test = self._kinds[index] == "test"
        signs = [_TESTS_FAILED if is_test else _CODE_FAILED]
        if not self._rivals(index):  # a task may run anything, and a test may fail to compile
            signs += [_RUNNER_FAILED, _TESTS_FAILED]
            signs += [] if is_test and self._passes(index) else [_CODE_FAILED]
        return [line for line in self._section(index) if any(each.match(line) for each in signs)]

    def _passes(self, index: int) -> bool:
        kind, section = self._kinds[index], self._section(index)
        if any(map(_PASSED[kind].match, section)):
            return True
        return (
            kind == "test"
            and self._shows_the_end(index)
            and any(map(_PACKAGE_PASSED.match, section))
        )

    def _shows_the_end(self, index: int) -> bool:
        """Whether a failure's last lines would have come through the filters."""
        printed = len(self._section(index))
        for program, *arguments in filter(None, self._steps[index].filters):
            if program == "head":
                limit = re.search(r"\d{1,6}", " ".join(arguments))
                if printed >= (int(limit[0]) if limit else 10):
                    return False
            elif program in ("grep", "rg", "egrep"):
                if ("-v" in arguments) == ("fail" in " ".join(arguments).lower()):
                    return False
            elif program not in ("tail", "tee", "cat"):
                return False
        return True

    def _by_output(self, index: int) -> Verdict | None:
        if self._failures(index):
            return "failed" if self._has_own_signs(index) else None
        if self._code and self.tells_status(index) and self.is_chain(index, len(self._steps) - 1):
            # Something in this chain failed and did not say so. Only a later step's word clears it.
            return "passed" if self._passes(index) and not self._rivals(index) else None
        if self._passes(index) and self._kinds[index] not in self._rivals(index):
            return "passed"
        return "passed" if self._was_silent(index) else None

    def _was_silent(self, index: int) -> bool:
        """Compilers and linters print nothing when all is well."""
        step = self._steps[index]
        unfiltered = all(each[:1] in (["head"], ["tail"], ["cat"]) for each in step.filters)
        if self._kinds[index] == "test" or self._code != 0 or step.writes or not unfiltered:
            return False
        return all(not line or _RUNNER_BANNER.match(line) for line in self._section(index))
