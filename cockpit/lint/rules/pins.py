"""Pins: a hash given as where a branch stands, when the code has moved past it."""

from collections import defaultdict
from collections.abc import Iterator

from cockpit.base.findings import Finding
from cockpit.base.text import plural
from cockpit.lint.claims.mentions import Mention
from cockpit.lint.claims.pin_names import pins_named
from cockpit.lint.git_facts import GitFacts

_Pin = tuple[Mention, str, str]  # with its branch and its commit

_PINS_IN_A_LOG = 3


def check_pins(commits: dict[Mention, str], evidence: GitFacts) -> Iterator[Finding]:
    """`commits` has the full id of each commit that the page names."""
    by_tip: defaultdict[str | None, list[_Pin]] = defaultdict(list)
    for mention, branch in pins_named(list(commits), evidence):
        tip = evidence.branches.get(branch) or evidence.refs.get("HEAD")
        by_tip[tip].append((mention, branch, commits[mention]))
    pins = [
        (mention, branch, sha, tip)
        for tip, own in by_tip.items()
        for mention, branch, sha in _current(own, evidence)
        if tip and sha != tip and sha in evidence.ancestors(tip)
    ]
    differences = evidence.differences((sha, tip) for _, _, sha, tip in pins)
    for mention, branch, sha, tip in pins:
        if changed := sum(not evidence.is_doc(each.path) for each in differences[sha, tip]):
            token, since = mention.token, plural(evidence.count_between(sha, tip), "commit")
            message = f"{branch} is {since} past {token}, with {plural(changed, 'file')} changed"
            fix = f"Read `git log {token}..{branch}`, update the page, and leave the pin out."
            yield Finding("stale-head", "warning", mention.line, token, message, fix)


def _current(pins: list[_Pin], evidence: GitFacts) -> list[_Pin]:
    """A page that puts one branch at many commits is logging its progress. The newest counts."""
    commits = {sha for _, _, sha in pins}
    if len(commits) < _PINS_IN_A_LOG:
        return pins
    newest = next((sha for sha in evidence.history if sha in commits), None)
    return [pin for pin in pins if pin[2] == newest]
