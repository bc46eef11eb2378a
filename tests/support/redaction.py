"""The invented lines that redaction is measured on.

A secret stands in «guillemets», where `*` is random letters and digits and `#` alone is random hex.
`⏎` is a line end.
"""

import random
import re
import string
from pathlib import Path

from cockpit.base.redact import redact

FOLDER = Path(__file__).parents[1] / "base/redaction"
_FORMS = ("DB_PASSWORD={}", '"password": "{}"', "password: {}", "the password is {}")
_GENERATED = string.ascii_letters + string.digits + "!#$%&()*+,-./:;<=>?@[]^_{|}~"


def read_lines(name):
    return [line.replace("⏎", "\n") for line in (FOLDER / f"{name}.txt").read_text().splitlines()]


def is_masked(line, seed=0, redact=redact):
    """Whether no six characters in a row are left of any secret in the line."""
    chance, secrets = random.Random(f"{seed} {line}"), []

    def fill(marked):
        alphabet = "0123456789abcdef" if marked[1] == "#" else string.ascii_letters + string.digits
        made = "".join(chance.choices(alphabet, k=32))
        secrets.append(made if marked[1] == "#" else marked[1].replace("*", made))
        return secrets[-1]

    masked, around = redact(re.sub("«(.*?)»", fill, line)), re.sub("«.*?»", "", line)
    parts = (each[at : at + 6] for each in secrets for at in range(max(len(each) - 5, 1)))
    return not any(masked.count(part) > around.count(part) for part in parts)


def percent_of_generated_masked(count):
    """Of passwords as a password manager makes them, 12 to 20 characters long."""
    chance, masked = random.Random(0), 0
    for _ in range(count):
        password = "".join(chance.choices(_GENERATED, k=chance.randint(12, 20)))
        shown = redact(chance.choice(_FORMS).format(password))
        masked += not any(password[at : at + 6] in shown for at in range(len(password) - 5))
    return 100 * masked / count
