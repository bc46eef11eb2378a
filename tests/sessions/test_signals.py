import shutil
from pathlib import Path

from cockpit.base import stores
from cockpit.sessions.signals.read import Signals, read_signals

SAMPLES = Path(__file__).parents[1] / "formats/signals"


def test_the_first_format_opens():
    shutil.copytree(SAMPLES, stores.SIGNALS.folder)

    signals = read_signals("4f51c599")

    assert (signals.activity.asking, signals.host.pane) == ("Bash git push", "%3")
    assert (signals.status.limits, signals.seen.at) == (((300, 35, 1_700_003_600),), 1_700_000_000)
    assert (signals.todos.open, signals.compaction.tokens) == (("Test the rounding",), 250_400)


def test_a_damaged_signal_counts_as_absent():
    shutil.copytree(SAMPLES, stores.SIGNALS.folder)
    damage = (b"", b"\xff", b"[]", b'{"at": "noon"}', b'{"at": 1', b"[" * 100_000)
    for path, content in zip(Path(stores.SIGNALS.folder).iterdir(), damage, strict=True):
        path.write_bytes(content)

    assert read_signals("4f51c599") == Signals()
