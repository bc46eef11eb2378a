import random

import yaml

from cockpit.base.errors import Refused
from cockpit.prose import front_matter

VALUES = [
    *("claim", "no", "null", "a-1", "a: b", "a #b", "[a, b]", "*a", "- a", "", "'a'", "a ", "|"),
    *('"When: x # y"', '""', '" a "', r'"a\nb"', r'"a\"b"', '"a" b', '"é"', '"a\tb"', '"a'),
]


def as_yaml_reads_it(head):
    try:
        return yaml.load(head.rpartition("---")[0], yaml.BaseLoader) or {}
    except yaml.YAMLError:
        return None


def as_we_read_it(head):
    try:
        return front_matter.parse(head)
    except Refused:
        return None


def test_fields_that_are_read_without_pyyaml_mean_what_they_mean_to_it():
    rng = random.Random(0)
    for _ in range(500):
        keys = rng.choices(["name", "moment", "allowed-tools", " name"], k=rng.randint(0, 2))
        head = "".join(["---\n", *(f"{key}: {rng.choice(VALUES)}\n" for key in keys), "---\n"])

        assert as_we_read_it(head) == as_yaml_reads_it(head), head
