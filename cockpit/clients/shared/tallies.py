"""A parser for the line of counts with which nearly every test runner ends, in any order.

Such as `3 runs, 5 assertions, 0 failures, 1 errors` or `Tests: succeeded 3, failed 1`.
"""

import re

from cockpit.clients.events import Verdict

_BAD = r"fail(?:ed|ing|ures?|s)?|errors?|errored"
_GOOD = r"pass(?:ed|ing|es)?|succeeded"
_TOTAL = r"(?:doc)?tests?(?:\ run)?|examples?|specs?|runs|assertions?|total"
_NUMBER = r"(?<![\w.:/-])\d{1,9}(?![\w%:/-]|\.\d)"
# Compiled at its first use. It is given lines in lower case, which halves that cost.
_COUNT = rf"""(?x)({_NUMBER})\ (?:tests?\ )?(?:({_BAD})|({_GOOD})|{_TOTAL})\b
    | \b(?:(failed|failures|errors)|({_GOOD})|(?:{_TOTAL})(?!:?\ +\d+\ (?:{_BAD}|{_GOOD})\b(?!:)))
      (?::\ *|=|\ )({_NUMBER})"""
_OF_TESTS = re.compile(r"test|pass|example|spec|assertion")  # and not a batch job's log
_FROM_A_TEST = re.compile(r"[✓✔√]|\S+\.\w+:\d+: ")  # its name, or its log
_MOST_OTHER_WORDS = 7


def tally_verdict(line: str) -> Verdict | None:
    """None unless the line is mostly counts, and they are of tests."""
    lowered = line.lower()
    if not ("fail" in lowered or "pass" in lowered) or not _OF_TESTS.search(lowered):
        return None
    if _FROM_A_TEST.match(line):
        return None
    counts = [
        (int(first or last), bool(bad or bad_label), bool(good or good_label))
        for first, bad, good, bad_label, good_label, last in re.findall(_COUNT, lowered)
    ]
    if len(counts) < 2 or all(is_bad for _, is_bad, _ in counts):
        return None
    rest = re.sub(_COUNT, "", lowered)
    if len(re.findall(r"(?<!\d )\b[^\W\d]{3,}\b(?!:| \d)", rest)) > _MOST_OTHER_WORDS:
        return None
    if any(number and is_bad for number, is_bad, _ in counts):
        return "failed"
    states_outcome = any(is_bad or is_good for _, is_bad, is_good in counts)
    has_run = any(number for number, _, _ in counts)
    return "passed" if states_outcome and has_run and "fail" not in rest else None
