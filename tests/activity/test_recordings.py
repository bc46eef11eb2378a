"""Entries, search and the context's breakdown, on every real client's recorded sessions."""

import pytest

from cockpit.activity import log
from cockpit.activity.breakdown import Breakdown
from cockpit.activity.log import Log, whole_call
from cockpit.activity.search import search_session
from cockpit.clients.events import ToolResult
from cockpit.sessions.find import find_session
from cockpit.sessions.folds import events
from cockpit.sessions.story import read_story
from tests.support.recordings import SCENARIOS, Recording


@pytest.fixture(params=SCENARIOS)
def sessions(request, home):
    return [find_session(each["id"]) for each in Recording(request.param, home).sessions]


def read(session, is_enough):
    found = Log(session)
    found.follow(session)
    found.reach_back(is_enough)
    return found.entries


def test_the_end_of_a_transcript_gives_the_end_of_the_whole(sessions, monkeypatch):
    monkeypatch.setattr(log, "_FIRST_BYTES", 2048)
    for session in sessions:
        whole, story = read(session, lambda entries: False), read_story(session)
        end = read(session, lambda entries: len(entries) >= 2)

        assert [each.key for each in end] == [each.key for each in whole[len(whole) - len(end) :]]
        assert len({each.key for each in whole}) == len(whole)
        replies = [each.text for each in whole if each.kind == "reply"]
        assert replies[-1:] == [each.text for each in story.replies[-1:]]
        results = sum(isinstance(each, ToolResult) for each in events(session))
        assert sum(each.outcome is not None for each in whole) == results


def test_every_call_can_be_found_and_opened(sessions):
    for session in sessions:
        for entry in read(session, lambda entries: False):
            if entry.tool == "command" and entry.text:
                assert entry.text in whole_call(session, entry.key)[0]
                assert entry.key in {each.entry.key for each in search_session(session, entry.text)}


def test_the_parts_of_the_context_add_up_to_the_clients_figure(sessions):
    for session in sessions:
        shares = Breakdown().of(session, most_tools=3)

        assert sum(each.tokens for each in shares) == (session.context.used or 0)
        assert all(each.tokens > 0 for each in shares)
