"""The lines by which test runners, compilers, linters and task runners report a result.

Each pattern is matched at the start of a stripped line. They are formats of programs, never prose.
A format that is only a row of counts needs no pattern: `tallies` reads it.
"""

import re

from cockpit.clients.events import CheckKind

TESTS_FAILED = re.compile(
    r"""(?:---\ )?FAIL(?:ED)?(?:[:\s]|$) | ERROR\ \S+\.py | not\ ok\ \d | panic:\ | Failed!\ +-
    | (?:=+\ |Tests?:?\ +|Test\ (?:Files|Suites):?\ +)?(?:\d+\ \w+,\ )*[1-9]\d*\ fail(?:ed|ing|)\b
    | (?:=+\ )?(?:\d+\ \w+,\ )*[1-9]\d*\ errors?\ in\ \d | Errors\ +[1-9]\d*\ error
    | test\ result:\ FAILED | [\#ℹ]\ fail\ [1-9]
    | (?:FAILURES|ERRORS)! | \*\*\ TEST\ FAILED | Result:\ FAIL | The\ following\ tests\ FAILED
    | \d+\)\ \[\w+\]\ › | ✘\ +(?:\d+\s|Test\ ) | .*:\ Some\ tests\ failed\. | rspec\ \./\S+\ \#
    | Test\ Suite\ '.*'\ failed | error:\ (?:test|\d+\ targets?)\ failed | \[\ +FAILED\ +\]
    | DONE\ \d+\ tests.*\ (?:failure|error) | No\ tests?\ (?:files\ )?found,\ exiting\ with\ code\ 1
    """,
    re.VERBOSE,
)
CODE_FAILED = re.compile(
    r"""\S+[:(]\d+[:,]\d+\)?:?\ (?:-\ )?(?:fatal\ )?error\b | \S+:\d+:\ error\b | error\ TS\d+
    | error(?:\[E\d+\]|:\ could\ not\ compile) | (?:vet:\ )?\S+\.go:\d+:\d+:\  | \d+:\d+\ +error\s
    | \S+\.py:\d+:\d+:\ [A-Z]+\d+ | Found\ [1-9]\d*\ errors?(?!.*\b0\ remaining)
    | [1-9]\d*\ (?:errors?(?:,|$)|Error\(s\)|issues?\ found|files?\ would\ be\ reformatted)
    | \d+\ files?\ inspected,\ [1-9](?!.*corrected) | \S.*\.{3}Failed$ | Diff\ in\ \S+:
    | ✖\ \d+\ problems?\ \([1-9] | [1-9]\d*\ issues: | Failed\ to\ compile | Would\ reformat
    | Code\ style\ issues | (?:\*\*\ )?BUILD\ FAIL | Build\ (?:FAILED|failed|error)
    | error\ during\ build | Type\ error: | Format\ issues\ found | \S+\.md:\d+.*\ MD\d+/
    """,
    re.VERBOSE,
)
RUNNER_FAILED = re.compile(
    r"""g?make(?:\[\d+\])?:\ \*\*\* | ELIFECYCLE | ERR_PNPM_ | npm\ (?:ERR!|error)
    | ERROR\ task\ failed
    | error\ Command\ failed | error:\ (?:script|Recipe)\ .*(?:exited|failed) | ERROR\ +run\ failed
    | mise\ ERROR
    | Exit\ status\ [1-9] | Node\.js\ v\d | at\ .*/pnpm\.[mc]js: | go:\ (?:updates|cannot)
    | task:\ Failed | .*\[ELIFECYCLE\] | ninja:\ build\ stopped | BUILD\ FAIL | \S+:\ FAIL\ code\ \d
    """,
    re.VERBOSE,
)
PASSED: dict[CheckKind, re.Pattern[str]] = {
    "test": re.compile(
        r"""(?:=+\ |Tests?:?\ +|Test\ (?:Files|Suites):?\ +)?(?:\d+\ (?:skipped|todo),\ )*
            [1-9]\d*\ pass(?:ed|ing|)\b
        | test\ result:\ ok | OK(?:\ \(.*\))?$ | [\#ℹ]\ fail\ 0 | Passed!\ +- | DONE\ \d+\ tests
        | \*\*\ TEST\ SUCCEEDED | BUILD\ SUCCESS | (?:.*:\ )?All\ tests\ passed | Result:\ PASS
        | 100%\ tests\ passed | ✔\ Test\ run\ with\ [1-9] | \[\ +PASSED\ +\]\ [1-9]
        """,
        re.VERBOSE,
    ),
    "lint": re.compile(
        r"""All\ checks\ passed | Success:\ no\ issues | 0\ (?:issues|errors|problems)\b
        | ✖\ \d+\ problems?\ \(0\ errors | ✔\ No\ ESLint | All\ matched\ files\ use
        | \d+\ files?\ (?:already\ formatted|would\ be\ left)
        | Found\ \d+\ warnings?\ and\ 0\ errors
        | Finished\ .*target | No\ issues\ found | Summary:\ 0\ error | .*\ found\ 0\ errors
        | BUILD\ SUCCESS | \d+\ files?\ inspected,\ no\ offenses | (?:\[OK\]\ )?No\ errors$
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
PACKAGE_PASSED = re.compile(r"ok\s+\S+\s+(?:\(cached\)|[\d.]+s)|PASS$")
# A count on a line of its own, as in Playwright, whose failures stand above it with their tests.
LONE_COUNT = re.compile(r"\d+ pass(?:ed|ing|)(?: \(.*\))?$")
# How a program's last words begin when it gives up. Further up, they may be a test's log.
GAVE_UP = re.compile(
    r"(?:[\w.-]+: )?(?:error|ERROR|fatal)(?: ?\[\w+\])?: |\[(?i:error)\]"
    r"|[\w.]*(?:Error|Exception)(?:: |$)|Tests? failed|.*(?<!\b0 )\bFAILED\b"
)
# This proves nothing, but after a line of success it leaves a doubt.
COMPLAINT = re.compile(
    r"(?i)(?<!\b0 )(?<!\bno )(?<![\w/.-])(?:fail(?:s|ed|ing|ures?)?|errors?)(?![\w/-]|\.\w|:? +0\b)"
)
NOT_INSTALLED = re.compile(r"(?:\S+: ){1,3}(?:command )?not found|\S+: No module named")
NO_SUCH_FOLDER = re.compile(r"(?i)\S*:(?: line \d+:)? ?cd:.*no such file")
# These prove no failure, but say what it was.
DETAIL = re.compile(
    r"\[\w+\] › |\S+\.spec\.\w+:\d+:\d+ › |[●×] .* [›>] |\w*Error: |\S+_test\.go:\d+: "
)
RUNNER_BANNER = re.compile(r"[>$] |\(Bash completed with no output\)|Shell cwd was reset|\(empty\)")

# Where two linters print into one output: the commands, and the lines that only they print.
_OWN_LINES = (
    (
        r"tsc|tsgo|type-?check",
        r".*\berror TS\d+|Found \d+ errors? in (?:the same|\d+ files\.|\S+:)",
    ),
    (r"mypy", r"\S+:\d+(?::\d+)?: error: |Found \d+ errors? in \d+ files? \(|Success: no issues"),
    (r"pyright", r"\S+:\d+:\d+ - error|\d+ errors?, \d+ warning"),
    (r"ruff check", r"\S+:\d+:\d+: [A-Z]+\d+|Found \d+ errors?(?:\.| \()|All checks passed"),
    (r"ruff format|black", r"Would reformat|\d+ files? (?:already formatted|would be)"),
    (r"eslint|run lint|pnpm lint", r"\d+:\d+ +error\s|✖ \d+ problem|✔ No ESLint"),
    (r"prettier|oxfmt", r"Code style|Format issues found|All matched files use"),
    (r"golangci", r"\d+ issues[.:]"),
)
_OWNERS = [(re.compile(command), re.compile(line)) for command, line in _OWN_LINES]


def is_printed_by(command: str, line: str) -> bool:
    return any(tool.search(command) and own.match(line) for tool, own in _OWNERS)
