"""Fixtures for a habit, and for a client that answers its probe."""

import json
import os

import pytest


@pytest.fixture
def habit(repo, cockpit):
    words = ("--when", "the user makes a claim", "--do", "test it before agreeing")
    cockpit("behaviour", "add", "challenge-claims", *words)
    return "challenge-claims"


@pytest.fixture
def answers(tmp_path, monkeypatch):
    """Puts a script called `claude` on PATH. The real clients are in tests/e2e."""
    folder = tmp_path / "client"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def answer(text, *, then=""):
        (folder / "out").write_text(json.dumps({"type": "result", "result": text}))
        script = f"#!/bin/sh\ncd '{folder}'\ncat > prompt\ncat out\n{then}\n"
        (folder / "claude").write_text(script)
        (folder / "claude").chmod(0o755)
        return folder

    return answer
