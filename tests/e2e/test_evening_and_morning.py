"""An evening and a morning in two projects, with the real clients."""

import json
import threading
from functools import partial
from typing import NamedTuple

from tests.e2e.lab.model import Reply
from tests.e2e.test_resume import reopening

ASKED = "Write the handoff of this session's work"


class Work(NamedTuple):
    """A thread as the evening leaves it."""

    name: str
    client: str
    folder: object
    session: str
    next_step: str


def answer(goal, state, next_step, **lists):
    empty = {part: [] for part in ("blockers", "ruled_out", "put_off", "decisions")}
    brief = {"goal": goal, "state": state, "next_step": next_step}
    return brief | {"how_to_verify": "`python3 -m compileall .` passes"} | empty | lists


def second_project(lab, claude):
    blog = lab.home / "blog"
    lab.write(blog / "feed.py", "ITEMS = 10\n")
    lab.shell("git init -qb main && git add . && git commit -qm 'Add the feed'", cwd=blog)
    state = claude.settings.with_name(".claude.json")
    known = json.loads(state.read_text())
    known["projects"][str(blog)] = {"hasTrustDialogAccepted": True}
    lab.write(state, known)
    return blog


def evening(lab, claude, codex):
    """Returns the three threads, and the terminals that are still open."""
    blog = second_project(lab, claude)
    claude.install()
    codex.install()
    idle = claude.start()
    vat = idle.send("Add VAT to shipping", Reply("The rate is in.")).session
    killed = claude.start(cwd=blog)
    feed = killed.send("Page the feed", Reply("Looking at it.")).session
    killed.kill()
    busy = codex.start()
    cart = busy.send("Cache the cart totals", Reply("The cache is in.")).session
    still_thinking = threading.Event()
    earlier = codex.begin_turn([Reply("Expired at last.", hold=still_thinking)])
    busy.enter("Now expire them")
    busy.wait(lambda: codex.model.seen()[earlier:])

    vat_answer = answer(
        "Shipping carries VAT", "The rate is in, unrounded", "Round per line in tax.py",
        put_off=["Ask the accountant about books"],
    )  # fmt: skip
    cart_answer = answer("Cart totals are cached", "Nothing expires", "Expire entries in cart.py")
    claude.model.script(
        claude.answer(vat_answer, when="Add VAT to shipping"),
        Reply("I have a complete understanding now.", when="Page the feed"),
    )
    codex.model.script(codex.answer(cart_answer, when=ASKED))

    form = lab.terminal("cockpit", "finish", "--all", "--ask")
    form.expect("This makes 3 model calls")
    assert not any(ASKED in each.text for each in claude.model.seen() + codex.model.seen())
    form.press("Enter")
    form.wait(lambda: form.screen().count("the agent's") >= 6 and "× " in form.screen())
    form.wait(lambda: "asking…" not in form.screen())
    form.press("C-y", *["Enter"] * 6)  # past the two that answered, to the one that did not
    for text in ("The feed has pages", "Nothing is written yet", "Slice the items in feed.py"):
        form.enter(text)
    form.press(*["Enter"] * 7)
    form.enter("`python3 feed.py` prints nothing")
    form.press("C-s")
    form.wait(lambda: form.screen().count("A stranger can take over") == 2)
    form.press("Enter")
    form.wait(lambda: form.screen().count("✓ Saved") == 2)
    form.press("Enter")

    still_thinking.set()
    busy.expect("Expired at last.")
    assert lab.headless_processes() == []
    return [
        Work("shipping-carries-vat", "claude", lab.project, vat, "Round per line in tax.py"),
        Work("cart-totals-cached", "codex", lab.project, cart, "Expire entries in cart.py"),
        Work("feed-pages", "claude", blog, feed, "Slice the items in feed.py"),
    ], [idle, busy]


def test_the_agents_write_the_evenings_handoffs_and_each_thread_comes_back(lab, claude, codex):
    threads, _ = evening(lab, claude, codex)

    for work in threads:
        assert lab.json("coldstart", cwd=work.folder)["passed"]
        listed = lab.json("thread", "list", cwd=work.folder)["threads"]
        (own,) = (each for each in listed if work.session in each["sessions"])
        assert (own["name"], own["next_step"]) == (work.name, work.next_step)
    assert "Ask the accountant about books" in lab.cockpit("carry", "list")
    sessions = lab.json("sessions", "--all")["sessions"]
    assert {each["id"] for each in sessions} == {work.session for work in threads}

    lab.close()  # as a reboot does: the clients, Codex's daemon and tmux
    morning(lab, {"claude": claude, "codex": codex}, threads)


def morning(lab, clients, threads):
    earlier = {name: len(client.model.seen()) for name, client in clients.items()}
    dashboard = lab.terminal("cockpit", cwd=lab.home)
    dashboard.wait(lambda: all(work.next_step in dashboard.screen() for work in threads))

    dashboard.press("O")

    for work in threads:
        client, since = clients[work.client], earlier[work.client]
        request = dashboard.wait(partial(reopening, client, work.name, since))
        assert [each for each in threads if each.next_step in request.text] == [work]
        assert client.session_of(request) == work.session
    windows = lab.tmux("list-windows", "-a", "-F", "#{window_name} #{pane_current_path}")
    assert sorted(windows.splitlines()[1:]) == sorted(f"{w.name} {w.folder}" for w in threads)
    dashboard.expect("3 live")
    assert lab.json("resume", "--all", "--dry-run")["threads"] == []
