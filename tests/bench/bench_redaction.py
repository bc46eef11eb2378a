"""Redaction: what it masks and spares of the invented lines, and how its time grows."""

import time
import timeit

from cockpit.base.redact import redact
from tests.bench.harness import Goal
from tests.support.redaction import is_masked, percent_of_generated_masked, read_lines

_TAXING = ("password=", "password for a ", "<private>a ", "-----BEGIN PRIVATE KEY-----", "curl -u ")


def run(bench):
    if bench.scale > 1:
        return
    secrets = read_lines("tuned-secrets") + read_lines("later-secrets")
    masked = sum(is_masked(line, seed) for line in secrets for seed in range(20)) / 20
    yield Goal("Secrets masked", 100 * masked / len(secrets), "%", at_least=95)
    yield Goal("Generated passwords masked", percent_of_generated_masked(20_000), "%", at_least=95)
    harmless = read_lines("tuned-harmless") + read_lines("later-harmless")
    changed = sum(redact(line) != line for line in harmless)
    yield Goal("Harmless lines changed", 100 * changed / len(harmless), "%", at_most=1)
    pieces = (*_TAXING, "\n".join(secrets + harmless))
    growth = max(_seconds(piece, 400_000) / _seconds(piece, 40_000) for piece in pieces)
    yield Goal("Redacting ten times the text, at worst", growth, "×", at_most=20)


def _seconds(piece, length):
    text = (piece * (length // len(piece) + 1))[:length]
    return min(timeit.repeat(lambda: redact(text), timer=time.process_time, repeat=3, number=1))
