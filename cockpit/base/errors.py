"""Failures that the user can act on, and the one place where any failure becomes a sentence."""

import errno
import sys


class Refused(Exception):
    """A request that cannot be met. The message gives the cause and the way out."""


def explain(error: Exception) -> str:
    """What to tell the user about `error`. An unexpected one is logged with its traceback."""
    from cockpit.base.log import log_error, log_path

    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        place = f": {error.filename}" if error.filename else ""
        return f"{error.strerror}{place}. {_WAYS_OUT.get(error.errno or 0, '')}".strip()
    if isinstance(error, UnicodeEncodeError) and error.reason == "surrogates not allowed":
        return "A name or text holds bytes that are not UTF-8. Rename or retype it."
    log_error("bug", error)
    return f"This is a bug in the cockpit ({type(error).__name__}). The details are in {log_path()}"


_WAYS_OUT = {
    **dict.fromkeys(
        (errno.ENOSPC, errno.EDQUOT, errno.EFBIG),
        "Free some space and try again. Nothing that was stored is lost.",
    ),
    errno.EEXIST: "A folder is needed there: move the file out of the way.",
    errno.ELOOP: "Replace the link with a file.",
    errno.EACCES: "Check its owner and permissions."
    + (" Close any program that has it open." if sys.platform == "win32" else ""),
    errno.EROFS: "An agent's sandbox lets it write only notes, and those only after "
    "`cockpit install`. Ask the user to run what is needed in their own terminal.",
}
