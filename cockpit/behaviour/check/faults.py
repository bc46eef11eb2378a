"""A finding of `behaviour check`, with the change that would mend it."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from cockpit.base.findings import Finding, Severity
from cockpit.base.redact import scrub
from cockpit.behaviour.inventory import shown_path
from cockpit.repo.project import Project


class Fault(Struct, frozen=True):
    kind: str
    severity: Severity
    path: Path
    line: int
    token: str
    message: str
    fix: str = ""
    mend: Callable[[], object] | None = None  # does what `fix` says, where that takes no judgement

    @property
    def key(self) -> tuple[str, Path, str]:
        return self.kind, self.path, self.token

    def finding(self, project: Project) -> Finding:
        token, message, fix = map(scrub, (self.token, self.message, self.fix))
        path = shown_path(project, self.path)
        return Finding(self.kind, self.severity, self.line, token, message, fix, path=path)


def line_of(text: str | None, token: str) -> int:
    """The line on which `token` first stands, or else the first."""
    before, found, _ = (text or "").partition(token)
    return before.count("\n") + 1 if found else 1
