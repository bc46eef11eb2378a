"""Reading options from the command line of a running client."""

import re
from collections.abc import Mapping, Sequence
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


def only_options(arguments: Sequence[str], wanted: Mapping[tuple[str, ...], str]) -> list[str]:
    """The options of these names whose values match their patterns, each as `--name=VALUE`."""
    return [
        f"{names[0]}={value}"
        for names, pattern in wanted.items()
        for value in option_values(arguments, *names)
        if re.fullmatch(pattern, value)
    ]
