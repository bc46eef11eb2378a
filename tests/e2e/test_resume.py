"""Real clients come back after everything was killed, each with its own thread."""

import pytest

from tests.e2e.test_fleet import in_tmux

STEPS = {"vat": "Round the VAT half up", "refunds": "Return the shipping fee"}


@pytest.mark.parametrize("way", ["resumed", "fresh"])
def test_two_threads_of_one_folder_each_come_back_with_their_own_next_step(lab, client, way):
    client.install()
    sessions = {name: client.start().send(f"Work on {name}").session for name in STEPS}
    for name, step in STEPS.items():
        lab.cockpit("thread", "use", name, "--new", "--session", sessions[name])
        lab.cockpit("handoff", "set", "--thread", name, "--goal", f"Ship {name}", "--next", step)
    lab.close()
    earlier, command = len(client.model.seen()), "cockpit resume" + " --fresh" * (way == "fresh")

    said = in_tmux(lab, f"({command}; {command})")

    assert said.count(f"{client.name}, {way}, in tmux pane") == len(STEPS)
    windows = lab.tmux("list-panes", "-a", "-F", "#{window_name} #{pane_id}").splitlines()
    for name, step in STEPS.items():
        [pane] = [each.split()[1] for each in windows if each.startswith(f"{name} ")]
        chat = client.attach(pane)
        if (client.name, way) == ("opencode", "resumed"):
            chat.send(f"Thread {name} is open again")
        request = chat.wait(lambda name=name: reopening(client, name, earlier))
        assert [each for each in STEPS.values() if each in request.text] == [step]
        chat.wait_until_idle()
    for thread in lab.json("thread", "list")["threads"]:
        if first := sessions.get(thread["name"]):
            assert thread["sessions"][0] == first
            assert (len(thread["sessions"]), thread["held"]) == (1 + (way == "fresh"), True)
    assert lab.json("resume", "--dry-run")["threads"] == []


def reopening(client, name, earlier):
    """The request with which a client that was reopened on this thread first asked its model."""
    later = client.model.seen()[earlier:]
    return next((each for each in later if f"Thread {name} is open again" in each.text), None)
