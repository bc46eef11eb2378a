"""Enrichment, with a shell script for the client. The real clients are in tests/e2e."""

import json
import os

import pytest

from cockpit.demo.agents.claude import ClaudeAgent

WRITTEN = {"kind": "discovery", "text": "RATE is in percent.", "files": ["tax.py", "made-up.py"]}


@pytest.fixture
def sent(tmp_path, monkeypatch):
    """The file in which the client leaves the prompt that it was given."""
    folder = tmp_path / "bin"
    folder.mkdir()
    answer = {"type": "result", "structured_output": {"observations": [WRITTEN]}}
    script = f"#!/bin/sh\ncat > '{folder}/prompt'\necho '{json.dumps(answer)}'\n"
    (folder / "claude").write_text(script)
    (folder / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder / "prompt"


def test_the_cost_is_stated_and_nothing_is_sent_without_a_yes(repo, cockpit, sent):
    result = cockpit("enrich", "tax.py", exits=1)

    assert "This sends 1 file to claude" in result.stderr
    assert "tokens" in result.stderr
    assert not sent.exists()


def test_a_session_is_sent_without_its_secrets_and_the_answer_is_kept_once(repo, cockpit, sent):
    agent = ClaudeAgent(repo.root).prompt("Is it a share? API_KEY=hunter2okapi").finish("No.")

    runs = [cockpit.json("enrich", "--session", agent.id, "--yes") for _ in range(2)]

    assert [len(run["observations"]) for run in runs] == [1, 0]
    assert "user: Is it a share? API_KEY=[redacted]" in sent.read_text()
    [hit] = cockpit.json("search", "percent")["results"]
    assert (hit["text"], hit["files"], hit["session"]) == (WRITTEN["text"], ["tax.py"], agent.id)


def test_a_secret_file_is_never_sent(repo, cockpit, sent):
    repo.write(".env", "A=1\n")

    assert "(secret)" in cockpit("enrich", ".env", "--yes", exits=1).stderr
    assert not sent.exists()


@pytest.mark.parametrize(
    ("rule", "is_sent"),
    [
        *(
            (f"Read({each})", False)
            for each in ("./keys/**", "keys/", "/keys/a.py", "*.py", "a.py")
        ),
        *((each, False) for each in ("Read", "Read(**/a.py)", "Read(/{root}/keys/**)")),
        *((each, True) for each in ("Read(./keys/b.py)", "Edit(./keys/**)", "Read(~/keys/**)")),
    ],
)
def test_a_file_that_the_clients_settings_deny_is_never_sent(repo, cockpit, sent, rule, is_sent):
    repo.write("keys/a.py", "A = 1\n")
    denied = {"permissions": {"deny": [rule.format(root=repo.root)]}}
    repo.write(".claude/settings.json", json.dumps(denied))

    cockpit("enrich", "keys/a.py", "--yes", exits=0 if is_sent else 1)

    assert sent.exists() == is_sent
