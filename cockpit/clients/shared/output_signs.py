"""The lines by which test runners, compilers, linters and task runners report a result.

They are formats of programs, never prose. A format that is only a row of counts needs no sign:
`tallies` reads it.
"""

import re
from collections.abc import Sequence
from functools import cache

from cockpit.clients.events import CheckKind


class Signs:
    """Ways in which a stripped line can start.

    A sign is plain text, or a regular expression with the text that it needs between backticks.
    Only an output that holds that text pays for compiling it, as a hook has no time for all.
    """

    def __init__(self, *signs: str) -> None:
        self._starts = tuple(sign for sign in signs if "`" not in sign)
        self.patterns = {sign: sign.split("`")[1] for sign in signs if "`" in sign}

    def among(self, lines: Sequence[str]) -> list[str]:
        """The lines that show a sign, in their order."""
        text = "\n".join(lines)
        found = {line for line in lines if line.startswith(self._starts)}
        for sign, needed in self.patterns.items():
            if needed in text:
                found.update(filter(compiled(sign).match, lines))
        return [line for line in lines if line in found]

    def match(self, line: str) -> bool:
        return bool(self.among([line]))


@cache
def compiled(sign: str) -> re.Pattern[str]:
    before, needed, after = sign.split("`")
    return re.compile(before + re.escape(needed) + after)


_TALLY = r"(?:=+ |Tests?:? +|Test (?:Files|Suites):? +)?"
TESTS_FAILED = Signs(
    *("panic: ", "test result: FAILED", "FAILURES!", "ERRORS!", "** TEST FAILED", "Result: FAIL"),
    "The following tests FAILED",
    r"(?:--- )?`FAIL`(?:ED)?(?:[:\s]|$)",
    r"`ERROR `\S+\.py",
    r"`not ok `\d",
    r"`Failed! ` *-",
    rf"{_TALLY}(?:\d+ \w+, )*[1-9]\d*` fail`(?:ed|ing|)\b",
    r"(?:=+ )?(?:\d+ \w+, )*[1-9]\d*` error`s? in \d",
    r"`Errors ` *[1-9]\d* error",
    r"[#ℹ]` fail `[1-9]",
    r"\d+\) \[\w+`] ›`",
    r"`✘ ` *(?:\d+\s|Test )",
    r".*`: Some tests failed.`",
    r"`rspec ./`\S+ #",
    r"`Test Suite '`.*' failed",
    r"`error: `(?:test|\d+ targets?) failed",
    r"\[ *` FAILED ` *\]",
    r"`DONE `\d+ tests.* (?:failure|error)",
    r"No tests? (?:files )?`found, exiting with code 1`",
)
CODE_FAILED = Signs(
    *("error: could not compile", "Failed to compile", "Would reformat", "Code style issues"),
    *("BUILD FAIL", "** BUILD FAIL", "Build FAILED", "Build failed", "Build error"),
    *("error during build", "Type error:", "Format issues found"),
    r"\S+[:(]\d+[:,]\d+\)?:?(?: -)?(?: fatal)?` error`\b",
    r"\S+:\d+`: error`\b",
    r"`error TS`\d",
    r"`error[E`\d+\]",
    r"(?:vet: )?\S+`.go:`\d+:\d+: ",
    r"\d+:\d+ *` error`\s",
    r"\S+`.py:`\d+:\d+: [A-Z]+\d",
    r"`Found `[1-9]\d* errors?(?!.*\b0 remaining)",
    r"[1-9]\d*` error`s?(?:,|$)",
    r"[1-9]\d*` Error(s)`",
    r"[1-9]\d*` issue`(?:s? found|s:)",
    r"[1-9]\d* files?` would be reformatted`",
    r"\d+ files?` inspected, `[1-9](?!.*corrected)",
    r"\S.*`...Failed`$",
    r"`Diff in `\S+:",
    r"`✖ `\d+ problems? \([1-9]",
    r"(?>\S+?\.md:\d).*` MD`\d+/",
)
RUNNER_FAILED = Signs(
    *("ELIFECYCLE", "ERR_PNPM_", "npm ERR!", "npm error", "ERROR task failed", "mise ERROR"),
    *("error Command failed", "go: updates", "go: cannot", "task: Failed", "BUILD FAIL"),
    "ninja: build stopped",
    r"g?make(?:\[\d+\])?`: ***`",
    r"`error: `(?:script|Recipe) .*(?:exited|failed)",
    r"ERROR +`run failed`",
    r"`Exit status `[1-9]",
    r"`Node.js v`\d",
    r"at .*`/pnpm.`[mc]js:",
    r".*`[ELIFECYCLE]`",
    r"\S+`: FAIL code `\d",
)
PASSED: dict[CheckKind, Signs] = {
    "test": Signs(
        *("test result: ok", "# fail 0", "ℹ fail 0", "** TEST SUCCEEDED", "BUILD SUCCESS"),
        *("Result: PASS", "100% tests passed"),
        rf"{_TALLY}(?:\d+ (?:skipped|todo), )*[1-9]\d*` pass`(?:ed|ing|)\b",
        r"`OK`(?: \(.*\))?$",
        r"`Passed! ` *-",
        r"`DONE `\d+ tests",
        r"(?:.*: )?`All tests passed`",
        r"`✔ Test run with `[1-9]",
        r"\[ *` PASSED ` *\] [1-9]",
    ),
    "lint": Signs(
        *("All checks passed", "Success: no issues", "✔ No ESLint", "All matched files use"),
        *("No issues found", "Summary: 0 error", "BUILD SUCCESS"),
        r"`0 `(?:issues|errors|problems)\b",
        r"`✖ `\d+ problems? \(0 errors",
        r"\d+` file`s? (?:already formatted|would be left|inspected, no offenses)",
        r"Found \d+ warnings?` and 0 errors`",
        r"`Finished `.*target",
        r".*` found 0 errors`",
        r"(?:\[OK\] )?`No errors`$",
    ),
    "build": Signs(
        *("✓ built in", "✓ Compiled successfully", "Successfully built", "BUILD SUCCE"),
        *("** BUILD SUCCE", "Build succeeded", "Build complete"),
        r"`Finished `.*target",
        r".*`⚡️ Build success`",
        r"webpack .*`compiled successfully`",
        r"[○ƒ] +`(Static)`",
        r"[○ƒ] +`(Dynamic)`",
    ),
}
RUN_SUCCEEDED = Signs("BUILD SUCCESS", "** BUILD SUCCEEDED", "** TEST SUCCEEDED")
# Go reports each package and no total, so these count only if no failure can have been cut off.
PACKAGE_PASSED = Signs(r"`ok`\s+\S+\s+(?:\(cached\)|[\d.]+s)", r"`PASS`$")
# A count on a line of its own, as in Playwright, whose failures stand above it with their tests.
LONE_COUNT = Signs(r"\d+` pass`(?:ed|ing|)(?: \(.*\))?$")
# How a program's last words begin when it gives up. Further up, they may be a test's log.
GAVE_UP = Signs(
    *("[error]", "[Error]", "[ERROR]", "Test failed", "Tests failed"),
    r"(?:[\w.-]+: )?(?:error|ERROR|fatal)(?: ?\[\w+\])?`: `",
    r"[\w.]*`Error`(?:: |$)",
    r"[\w.]*`Exception`(?:: |$)",
    r".*(?<!\b0 )\b`FAILED`\b",
)
# This proves nothing, but after a line of success it leaves a doubt. For lines in lower case.
_APART = r".*(?<!\b0 )(?<!\bno )(?<![\w/.-]){}(?![\w/-]|\.\w|:? +0\b)"
COMPLAINT = Signs(_APART.format("`fail`(?:s|ed|ing|ures?)?"), _APART.format("`error`s?"))
NOT_INSTALLED = Signs(r"(?:\S+: ){1,3}(?:command )?`not found`", r"\S+`: No module named`")
# For lines in lower case.
NO_SUCH_FOLDER = Signs(r"(?>\S*?:(?: line \d+:)? ?cd:).*`no such file`")
# These prove no failure, but say what it was.
DETAIL = Signs(
    r"\[\w+`] › `",
    r"\S+`.spec.`\w+:\d+:\d+ › ",
    r"`● `.* [›>] ",
    r"`× `.* [›>] ",
    r"\w*`Error: `",
    r"\S+`_test.go:`\d+: ",
)
RUNNER_BANNER = Signs(
    "> ", "$ ", "(Bash completed with no output)", "Shell cwd was reset", "(empty)"
)

# Where two linters print into one output: words of a command, and the lines that only it prints.
OWN_LINES = {
    ("tsc", "tsgo", "typecheck", "type-check"): Signs(
        r".*\b`error TS`\d", r"`Found `\d+ errors? in (?:the same|\d+ files\.|\S+:)"
    ),
    ("mypy",): Signs(
        "Success: no issues",
        r"\S+:\d+(?::\d+)?`: error: `",
        r"`Found `\d+ errors? in \d+ files? \(",
    ),
    ("pyright",): Signs(r"\S+:\d+:\d+` - error`", r"\d+ errors?, \d+` warning`"),
    ("ruff check",): Signs(
        "All checks passed", r"\S+:\d+:\d+`: `[A-Z]+\d", r"`Found `\d+ errors?(?:\.| \()"
    ),
    ("ruff format", "black"): Signs(
        "Would reformat", r"\d+` file`s? (?:already formatted|would be)"
    ),
    ("eslint", "run lint", "pnpm lint"): Signs(
        "✔ No ESLint", r"\d+:\d+ *` error`\s", r"`✖ `\d+ problem"
    ),
    ("prettier", "oxfmt"): Signs("Code style", "Format issues found", "All matched files use"),
    ("golangci",): Signs(r"\d+` issues`[.:]"),
}


def is_printed_by(command: str, line: str) -> bool:
    return any(
        own.match(line) for words, own in OWN_LINES.items() for word in words if word in command
    )
