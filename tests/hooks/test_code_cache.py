"""The hooks' cache of compiled code, in a copy of the package that a test may change."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cockpit.hooks import code_cache

PACKAGE = Path(code_cache.__file__).parents[1]


class Copy:
    def __init__(self, folder, session):
        self.folder, self.session = folder, session
        self.cache = folder / "cockpit" / Path(code_cache.PATH).relative_to(PACKAGE)

    def digest(self, *options):
        payload = json.dumps(self.session.payload("SessionStart", source="compact"))
        command = [sys.executable, *options, "-m", "cockpit", "hook", "claude"]
        done = subprocess.run(
            command, input=payload, cwd=self.folder, capture_output=True, text=True, check=True
        )
        said = json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
        return re.sub(r"\(delivery .*|\b\d+[sm]\b", "", said)

    def reword(self, old, new):
        source = self.folder / "cockpit/digest/build.py"
        source.write_text(source.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


@pytest.fixture
def copy(tmp_path, claude, cockpit):
    cockpit("handoff", "set", "--next", "Round per line in `tax.py`")
    session = claude().prompt("Add VAT; DB_PASSWORD=hunter2hunter2").edit("tax.py").stop()
    found = Copy(tmp_path / "installed", session)
    shutil.copytree(PACKAGE, found.folder / "cockpit")
    found.cache.unlink(missing_ok=True)
    return found


def test_the_digest_is_the_same_without_the_cache_with_it_and_with_a_damaged_one(copy):
    plain = copy.digest("-B")
    assert "Add VAT" in plain
    assert not copy.cache.exists()

    assert copy.digest() == plain
    whole, written = copy.cache.read_bytes(), copy.cache.stat().st_ino
    assert copy.digest() == plain
    assert copy.cache.stat().st_ino == written, "nothing was new, yet it was written again"

    copy.cache.write_bytes(whole[: len(whole) // 2])
    assert copy.digest() == plain
    assert len(copy.cache.read_bytes()) > len(whole) // 2


def test_an_upgrade_counts_at_the_next_hook(copy):
    assert "To log a decision" in copy.digest()

    copy.reword("To log a decision", "To write down a decision")

    assert "To write down a decision" in copy.digest()


def test_nothing_of_the_users_is_stored_in_it(copy, repo):
    copy.session.agent.prompt("Run the tests").run("pytest; echo ZEBRA=$?")

    copy.digest()

    stored = copy.cache.read_bytes()
    assert b"ZEBRA" not in stored
    assert re.escape(str(repo.root)).encode() not in stored


@pytest.mark.parametrize(
    ("source", "flags"),
    [(r"(?P<word>\w++) (\d)(?P=word)", 0), ("[é-ü•]", re.IGNORECASE), (rb"\r\n?", re.MULTILINE)],
)
def test_this_python_still_lets_a_pattern_be_stored(source, flags):
    """Otherwise the hooks work, but are slower."""
    assert code_cache._parts(re.compile(source, flags), flags)
