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
    """For a thread with no goal yet: the branch, then names from its first request."""
    branch = one_line(scrub(branch))[: NAME_LIMIT - 8]
    yield branch
    yield from numbered(name_from(about) or "task")


def name_from(text: str) -> str:
    """The first telling words of a goal or a request. It is empty if there are none."""
    words = slug(scrub(text).replace(MASK, ""), 200).split("-")
    telling = [word for word in words if word not in _SMALL_WORDS][:_WORDS_IN_A_NAME]
    return slug(" ".join(telling), _LONGEST_MADE_NAME)


def numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))
