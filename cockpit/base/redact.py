"""Taking secrets out of text. Redact before cutting to length, or half a secret stays."""

from collections.abc import Iterator
from itertools import groupby, starmap

from cockpit.base.secrets.named import find_named
from cockpit.base.secrets.private_tags import find_private
from cockpit.base.secrets.shapes import find_shapes
from cockpit.base.text import clean

MASK = "[redacted]"


class Secret:  # no `NamedTuple`: the after-tool hook redacts todos, and `typing` is slow to import
    def __init__(self, kind: str, start: int, end: int) -> None:
        self.kind, self.start, self.end = kind, start, end


def find_secrets(text: str) -> Iterator[Secret]:
    """Each secret in `text`, in order. Two that overlap count as one."""
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    private = find_private(text) if "<private>" in lowered else ()
    found = starmap(Secret, (*private, *find_shapes(text, lowered), *find_named(text, lowered)))
    current: Secret | None = None
    for secret in sorted(
        found, key=lambda each: (each.start, each.kind.startswith("secret "), each.kind)
    ):
        if current and secret.start < current.end:
            current.end = max(current.end, secret.end)
            continue
        if current:
            yield current
        current = secret
    if current:
        yield current


def redact(text: str) -> str:
    """`text` with a mask in place of each secret, and of whatever is in `<private>` tags."""
    kept, position = [], 0
    for secret in find_secrets(text):
        kept += [text[position : secret.start], MASK]
        position = secret.end
    return "".join(kept) + text[position:]


def scrub(text: str) -> str:
    """Foreign text made fit to store or show. Escapes go first, as one could split a secret."""
    return redact(clean(text))


def scrub_if_secret(text: str) -> str:
    """`scrub`, for a file that keeps any other text exactly, control characters too."""
    scrubbed = scrub(text)
    return text if scrubbed == clean(text) else scrubbed


def scrub_added(text: str, before: str) -> str:
    """`scrub` for the lines that `before` lacks. What people typed into their file stays."""
    held = set(before.split("\n"))
    runs = (
        (is_held, "\n".join(run)) for is_held, run in groupby(text.split("\n"), held.__contains__)
    )
    return "\n".join(run if is_held else scrub_if_secret(run) for is_held, run in runs)
