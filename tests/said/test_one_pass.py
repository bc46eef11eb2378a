"""The user's words are gathered in the same pass over a transcript as the session's story."""

import pytest

from cockpit.clients.shared import tail
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.handoff.snapshots.take import save_snapshot
from cockpit.said.capture import WordReader, keep_words
from cockpit.said.store import read_said, write_said
from cockpit.sessions.find import find_session
from cockpit.sessions.story import read_story


@pytest.fixture
def agent(repo):
    return ClaudeAgent(repo.root).prompt("Never push to main").finish("Noted.")


def words(repo, agent):
    return [each.text for each in read_said(repo.project, [agent.id])]


def test_a_snapshot_parses_each_line_of_the_transcript_once(repo, agent, monkeypatch):
    parsed, decode = [], tail._decode
    monkeypatch.setattr(tail, "_decode", lambda line: parsed.append(line) or decode(line))

    save_snapshot(repo.project, find_session(agent.id))
    agent.prompt("Deploy on Fridays").finish("Noted.")
    save_snapshot(repo.project, find_session(agent.id))

    assert parsed == agent.path.read_bytes().splitlines(keepends=True)
    assert words(repo, agent) == ["Never push to main", "Deploy on Fridays"]


def test_no_word_is_missed_if_the_story_was_read_further(repo, agent):
    read_story(find_session(agent.id))
    agent.prompt("Deploy on Fridays").finish("Noted.")

    save_snapshot(repo.project, find_session(agent.id))

    assert words(repo, agent) == ["Never push to main", "Deploy on Fridays"]


def test_a_word_that_was_removed_during_the_pass_does_not_come_back(repo, agent):
    session, ahead = find_session(agent.id), WordReader(repo.project, agent.id)
    read_story(session, ahead)
    agent.prompt("Deploy on Fridays").finish("Noted.")
    keep_words(repo.project, session)
    write_said(repo.project, agent.id, read_said(repo.project, [agent.id])[1:])

    keep_words(repo.project, session, ahead)

    assert words(repo, agent) == ["Deploy on Fridays"]
