"""What all readers do to a client's text and times before anything else sees them."""

from datetime import UTC, datetime
from functools import lru_cache

from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.clients.shared.jsonl import epoch, string

LONGEST_TEXT = 100_000
LONGEST_TOOL_TEXT = 2_000
_LONGEST_HEADLINE = 120
_LONGEST_NAME = 200
_LONGEST_SECRET = 8_000


def safe(text: object, limit: int = LONGEST_TEXT) -> str:
    """Text fit to store and to show. Past the limit it loses its middle, after redaction."""
    text = string(text)
    if len(text) <= _LONGEST_NAME:
        return _safe_name(text)
    half = limit // 2
    margin = half + _LONGEST_SECRET
    if len(text) > 2 * margin:
        start, end = scrub(text[:margin]), scrub(text[-margin:])
    else:
        start = end = scrub(text).strip()
        if len(start) <= limit:
            return start
    return f"{start[:half]}\n[…]\n{end[-half:]}".strip()


@lru_cache(maxsize=4096)
def _safe_name(text: str) -> str:
    """The names of tools, models, branches and files recur all through a transcript."""
    return scrub(text).strip()


def headline(text: object) -> str | None:
    """The start of a text as one short, safe line."""
    return one_line(safe(string(text)[:LONGEST_TOOL_TEXT]), _LONGEST_HEADLINE) or None


def plan_heading(plan: str) -> str:
    return plan.lstrip("#\n ").partition("\n")[0]


def file_name(text: object) -> str | None:
    """A path as the transcript has it, less what no file name or output can hold."""
    return string(text).replace("\0", "").encode(errors="replace").decode() or None


def moment(timestamp: object) -> float:
    """An ISO time as epoch seconds, or 0."""
    try:
        parsed = datetime.fromisoformat(string(timestamp))
        aware = parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
        return epoch(aware.timestamp()) or 0
    except (ValueError, OverflowError):
        return 0
