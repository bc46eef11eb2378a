"""Reading options from the command line of a running client."""

from collections.abc import Sequence
from itertools import takewhile, zip_longest


def option_values(arguments: Sequence[str], *names: str) -> list[str]:
    """In order, whether written as `--name VALUE`, `--name=VALUE` or `-nVALUE`."""
    words = list(takewhile("--".__ne__, arguments))
    values = []
    for word, following in zip_longest(words, words[1:], fillvalue=""):
        name, _, attached = word.partition("=")
        if word in names:
            values.append(following)
        elif name in names:
            values.append(attached)
        elif word[:2] in names:
            values.append(word[2:])
    return values


def option_value(arguments: Sequence[str], *names: str) -> str | None:
    """The last one given, which is the one that counts."""
    return next(reversed(option_values(arguments, *names)), None)
