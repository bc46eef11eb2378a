"""What a thread may be called, and what it is called when nobody says."""

from collections.abc import Iterator
from itertools import count

from cockpit.base.errors import Refused
from cockpit.base.redact import MASK, scrub
from cockpit.base.text import one_line, slug
from cockpit.prose.words import FILLER

NAME_LIMIT = 80
_WORDS_IN_A_NAME, _LONGEST_MADE_NAME = 4, 40
_SMALL_WORDS = FILLER | {"let", "like", "need", "please", "want"}


def checked_name(name: str) -> str:
    name = one_line(scrub(name))
    if not 0 < len(name) <= NAME_LIMIT:
        raise Refused(f"A thread's name has 1 to {NAME_LIMIT} characters. Choose another.")
    return name


def default_names(branch: str, about: str) -> Iterator[str]:
    """The branch; then the first words of what the work is about; then that with a number."""
    branch = one_line(scrub(branch))[: NAME_LIMIT - 8]
    words = slug(scrub(about).replace(MASK, ""), 200).split("-")
    telling = [word for word in words if word not in _SMALL_WORDS][:_WORDS_IN_A_NAME]
    subject = slug(" ".join(telling), _LONGEST_MADE_NAME) or branch
    yield from (branch, subject)
    yield from (f"{subject}-{number}" for number in count(2))
