"""Codex's daemon, played by a server that answers as the pinned release was seen to."""

import json
import tempfile
import threading

import pytest
from websockets.sync.server import unix_serve

from cockpit.answers import courier, outbox
from cockpit.answers.permissions import decide, open_permission
from cockpit.base.errors import Refused
from cockpit.clients.api.channel import Verdict
from cockpit.clients.codex.daemon import SOCKET
from cockpit.clients.codex.home import default_profile
from cockpit.sessions.find import find_session
from tests.support.hooks import Hooked


class Daemon:
    def __init__(self, session):
        self.session, self.loaded = session, [session.id]
        self.request, self.refusal, self.decisions, self.methods = None, None, [], []

    def asks(self, number, command):
        self.session.agent.ask_permission(command)
        self.session.send("PermissionRequest", tool_name="Bash", tool_input={"command": command})
        params = {"threadId": self.session.id, "itemId": f"call_{number}", "command": command}
        method = "item/commandExecution/requestApproval"
        self.request = {"id": number, "method": method, "params": params | {"cwd": "/shop"}}

    def serve(self, connection):
        for message in map(json.loads, connection):
            for answer in self.answers(message):
                connection.send(json.dumps(answer))

    def answers(self, message):
        self.methods.append(method := message.get("method"))
        flags = ["waitingOnApproval"] if self.request else []
        results = {
            "thread/loaded/list": {"data": self.loaded},
            "thread/read": {"thread": {"status": {"activeFlags": flags}}},
        }
        if method is None:
            self.request = self.decisions.append((message["id"], message["result"]["decision"]))
            yield {"method": "serverRequest/resolved"}
        elif method == "turn/start" and self.refusal:
            yield {"id": message["id"], "error": {"message": self.refusal}}
        elif "id" in message:
            if method == "turn/start":
                self.session.agent.prompt(message["params"]["input"][0]["text"])
            yield {"id": message["id"], "result": results.get(method, {})}
        if method == "thread/resume" and self.request:
            yield self.request


@pytest.fixture
def daemon(repo):
    daemon = Daemon(Hooked.start("codex", repo).prompt("Add VAT"))
    with (
        tempfile.TemporaryDirectory() as short,
        unix_serve(daemon.serve, f"{short}/s") as server,
    ):
        (link := default_profile() / SOCKET).parent.mkdir()
        link.symlink_to(f"{short}/s")
        threading.Thread(target=server.serve_forever).start()
        yield daemon


def test_a_reply_goes_to_the_daemon_whole_and_is_found_in_the_transcript(daemon):
    courier.send(find_session(daemon.session.id), "Per order.\nAlways.")

    (progress,) = courier.Tracker().look([find_session(daemon.session.id)])
    assert progress.stage == "arrived"
    assert "Per order" not in daemon.session.tool().said


def test_a_reply_that_the_daemon_refuses_is_not_sent_later(daemon):
    daemon.refusal = "a review is under way"

    with pytest.raises(Refused, match="a review is under way"):
        courier.send(find_session(daemon.session.id), "Per order")

    assert outbox.replies() == []


def test_a_session_that_the_daemon_does_not_hold_is_never_loaded_into_it(daemon):
    daemon.loaded = ["another"]
    daemon.asks(1, "git push")
    session = find_session(daemon.session.id)

    courier.send(session, "Per order")

    assert open_permission(session) is None
    assert not {"thread/resume", "turn/start"} & set(daemon.methods)
    assert "Per order" in daemon.session.tool().said


def test_a_verdict_answers_only_the_request_that_was_shown(daemon):
    daemon.asks(1, "git push")
    session = find_session(daemon.session.id)
    first = open_permission(session)
    daemon.asks(2, "git push")

    with pytest.raises(Refused, match="no longer open"):
        decide(session, first, Verdict(allow=True))
    decide(session, open_permission(session), Verdict(allow=False))

    assert first.text == "$ git push\ncwd: /shop"
    assert daemon.decisions == [(2, "decline")]
    assert find_session(session.id).state == "working"
