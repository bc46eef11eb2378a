"""What a check reports. Lint and `behaviour check` share it."""

from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "advice"]


class Finding(Struct, frozen=True):
    kind: str
    severity: Severity
    line: int  # from 1
    token: str  # as it stands in the file
    message: str
    fix: str = ""  # what to do about it, in words
    replacement: str | None = None  # a safe substitute for the token, which `--fix` applies
    path: str | None = None
