"""What the model of a real client is sent, at each door."""

import re

import pytest

from tests.e2e.lab.model import Call, Reply

NEXT_STEP = "Round the VAT on shipping half up"
HARD_LIMIT = "Commit locally, never push"
NEWEST_ITEM = "Rotate the staging password 🔑 세금"
OLD_DECISION = "Carts stay in Postgres"
ESSENTIALS = (NEXT_STEP, HARD_LIMIT, NEWEST_ITEM, OLD_DECISION)
DIGEST = re.compile(r"\(delivery d-\w+\).*?\[end of cockpit digest\]", re.DOTALL)
WARNING = "Write a proper handoff now"


@pytest.fixture
def noted(lab):
    """A project on a feature branch, with more notes than any digest has room for."""
    lab.shell("git checkout -qb vat")
    lab.cockpit("decide", OLD_DECISION, "--why", "Redis saved 2 ms and added a server")
    note = lab.json("carry", "add", "The first item") and lab.json("carry", "list")["path"]
    items = "".join(f"- [ ] Chore {n} 😀 {'세금 계산 ' * 12}\n" for n in range(125))
    lab.write(note, lab.run("cat", note).stdout.replace("## Open\n", f"## Open\n{items}"))
    lab.cockpit("carry", "add", NEWEST_ITEM)
    lab.cockpit("handoff", "add", "limits", HARD_LIMIT)
    lab.cockpit("handoff", "set", "--goal", "Checkout charges VAT", "--next", NEXT_STEP)


def digests(turn):
    return DIGEST.findall(turn.text)


def newest_digest(turn, *earlier):
    """The one digest that this turn's context has and the earlier turns' had not."""
    [new] = set(digests(turn)).difference(*map(digests, earlier))
    return new


def lacking(digest, wanted=ESSENTIALS):
    return [each for each in wanted if each not in digest]


def receipts(lab):
    return [(each["door"], each["status"]) for each in lab.json("receipts")["receipts"]]


def errors(lab):
    log = lab.home / "cockpit/cache/cockpit.log"
    return log.read_text() if log.exists() else ""


def test_the_handoff_arrives_whole_through_every_door(lab, client, noted):
    client.install()

    chat = client.start()
    started = chat.send("Add VAT to shipping")
    chat.compact()
    compacted = chat.send("Go on")
    chat.clear()
    cleared = chat.send("Go on again")
    chat.quit()
    resumed = client.resume(cleared.session).send("Where were we?")

    assert lacking(newest_digest(started)) == []
    assert lacking(newest_digest(compacted, started)) == []
    assert lacking(newest_digest(cleared, started, compacted)) == []
    assert lacking(newest_digest(resumed, cleared)) == []
    assert "Add VAT to shipping" in newest_digest(cleared)
    assert receipts(lab) == [(door, "whole") for door in ("start", "compact", "clear", "resume")]
    assert errors(lab) == ""
    assert lab.json("doctor")["healthy"]


@pytest.mark.parametrize("client", ["claude", "codex"], indirect=True)
def test_the_handoff_arrives_in_a_fork(lab, client, noted):
    client.install()
    chat = client.start()
    source = chat.send("Add VAT to shipping")
    chat.quit()

    fork = {"claude": ("--fork-session", "--resume"), "codex": ("fork",)}[client.name]
    forked = client.start(*fork, source.session).send("Try it another way")

    assert forked.session != source.session
    assert lacking(newest_digest(forked, source)) == []
    assert receipts(lab) == [("start", "whole"), ("fork", "whole")]


def test_a_plan_accepted_into_a_fresh_context_continues_the_thread(lab, claude, noted):
    claude.configure({"showClearContextOnPlanAccept": True})
    claude.install()
    claude.interactive_arguments = ("--permission-mode", "plan")
    chat = claude.start()
    planning = chat.send("Plan the checkout")
    plan = re.search(r"/\S+/plans/\S+\.md", planning.text)[0]
    claude.model.script(
        Reply(calls=[claude.write(plan, "# Charge VAT by region\n\n1. Edit tax.py\n")]),
        Reply(calls=[Call("ExitPlanMode", {})]),
    )
    chat.enter("Write it down")
    chat.expect("clear context")
    chat.settle()  # a dialog ignores keys at first

    earlier = claude.begin_turn([Reply("On it.")])
    chat.press("Enter")
    chat.expect("On it.")
    turn = claude.turn_since(earlier)

    digest = newest_digest(turn)
    assert turn.session != planning.session
    assert lacking(digest, (*ESSENTIALS, "accepted plan, Charge VAT by region")) == []
    chat.wait(lambda: receipts(lab) == [("start", "whole"), ("plan", "whole")])
    chat.wait(lambda: turn.session in lab.json("thread", "list")["threads"][0]["sessions"])
    assert len(lab.json("thread", "list")["threads"]) == 1


def test_codexs_plan_accepted_into_a_fresh_context_continues_the_thread(lab, codex, noted):
    codex.install()
    chat = codex.start()
    chat.enter("/plan")
    codex.model.script(Reply("<proposed_plan>\n# Charge VAT by region\n\n- Edit\n</proposed_plan>"))
    chat.enter("Plan the checkout")
    chat.expect("Implement this plan?")
    chat.settle()

    earlier = codex.begin_turn([Reply("On it.")])
    chat.press("Down", "Enter")
    chat.expect("On it.")

    digest = digests(codex.turn_since(earlier))[-1]
    assert lacking(digest, (*ESSENTIALS, "accepted plan, Charge VAT by region")) == []
    chat.wait(lambda: len(lab.json("thread", "list")["threads"][0]["sessions"]) == 2)
    assert receipts(lab)[-1] == ("plan", "whole")


def test_the_agent_is_warned_once_and_can_answer_with_no_permission_prompt(lab, client):
    if client.name == "claude":
        client.configure({"permissions": {}})
    client.install()
    full = int(client.compacts_at * 0.75)
    chat = client.start()
    warned = chat.send(
        "Add VAT to shipping",
        Reply(calls=[client.shell("ls")], used=full // 2),
        Reply(calls=[client.shell("ls")], used=full),
        Reply(calls=[client.shell("ls")], used=full + 100),
        Reply("Looked.", used=full + 200),
    )
    [command] = re.findall(r"^cockpit handoff set .*ACTION'$", warned.text, re.MULTILINE)

    nearly = int(client.compacts_at * 0.93)
    answered = chat.send(
        "Go on",
        Reply(
            calls=[client.shell(command.replace("THE SINGLE NEXT ACTION", NEXT_STEP))], used=full
        ),
        Reply(calls=[client.shell(f"cockpit carry add '{NEWEST_ITEM}'")], used=nearly),
        Reply(calls=[client.shell(f"cockpit decide '{OLD_DECISION}' --why 'Cheap'")], used=nearly),
        Reply("Written.", used=nearly),
    )
    chat.compact()
    compacted = chat.send("Go on again")

    assert WARNING not in warned.requests[1].text
    assert answered.text.count("Handoff Cockpit: your context is") == 1
    assert lacking(digests(compacted)[-1], (NEXT_STEP, NEWEST_ITEM, OLD_DECISION)) == []
    assert errors(lab) == ""


def test_a_subagent_is_not_warned(client):
    client.install()
    full = int(client.compacts_at * 0.75)
    chat = client.start()
    client.model.script(
        Reply(calls=[client.shell("ls")], used=full, kind="subagent"),
        Reply(calls=[client.shell("ls")], used=full, kind="subagent"),
        client.report("Found it."),
    )

    chat.send("Look around", Reply(calls=[client.delegate("List files")], used=full), Reply("Ok."))
    chat.wait(lambda: len(client.model.seen("subagent")) >= 3)

    assert not any(WARNING in each.text for each in client.model.seen("subagent"))


def test_a_killed_sessions_work_reaches_its_successor(lab, client, noted):
    client.install()
    chat = client.start(*(["--no-daemon"] if client.name == "codex" else []))
    failing = client.shell("python3 -m json.tool vat_by_region.json")
    chat.send("Add VAT to shipping", Reply(calls=[failing]), Reply("It is missing."))
    chat.kill()

    digest = newest_digest(client.start().send("Where were we?"))

    assert lacking(digest, (*ESSENTIALS, "Add VAT to shipping", "vat_by_region.json")) == []


def test_two_sessions_in_one_folder_each_get_their_own_work_back(lab, client):
    client.install()
    steps = {"vat": "Round the VAT half up", "tables": "Drop the old table names"}
    chats = {name: client.start() for name in steps}
    for name, chat in chats.items():
        write = client.shell(f"cockpit handoff set --thread {name} --next '{steps[name]}'")
        chat.send(f"Work on {name}", Reply(calls=[write]), Reply("Written."))

    for chat in chats.values():
        chat.clear()
    if client.name == "codex":
        # Its debug log, the one record of which terminal cleared, is written some seconds late.
        lab.run("sleep", "15")
    given = {name: newest_digest(chat.send("Go on")) for name, chat in chats.items()}

    assert {name: [n for n in steps if steps[n] in given[name]] for name in steps} == {
        name: [name] for name in steps
    }


def test_twelve_decisions_survive_ten_compactions(lab, client):
    client.install()
    decisions = [f"Region {letter} keeps its own tax table" for letter in "ABCDEFGHIJKL"]
    calls = [client.shell(f"cockpit decide '{each}' --why 'Rates differ'") for each in decisions]
    chat = client.start()
    turns = [chat.send("Decide", *(Reply(calls=[call]) for call in calls), Reply("Decided."))]

    for number in range(10):
        full = Reply(calls=[client.shell("ls")], used=client.compacts_at + 100)
        turns.append(chat.send(f"Go on, round {number}", full, Reply("Compacted.")))

    assert len(client.model.seen("summary")) == 10
    for number in range(1, 11):
        assert lacking(newest_digest(turns[number], *turns[:number]), decisions) == []
    assert {status for _, status in receipts(lab)} == {"whole"}


def test_twelve_rules_said_once_survive_five_compactions(lab, client):
    rules = [f"Region {letter} is never billed on a Sunday" for letter in "ABCDEFGHI"]
    rules += ["Los precios van siempre en céntimos", "提交前先跑迁移", "pnpm only, please"]
    client.install()
    chat = client.start()
    for at in range(0, len(rules), 3):
        chat.send(". ".join(rules[at : at + 3]))

    turns = []
    for number in range(5):
        full = Reply(calls=[client.shell("ls")], used=client.compacts_at + 100)
        turns.append(chat.send(f"Go on, round {number}", full, Reply("Compacted.")))

    summaries = client.model.seen("summary")
    assert len(summaries) == 5
    assert lacking(client.model.summary, rules) == rules
    assert [lacking(turn.text, rules) for turn in turns] == [[]] * 5
    # Codex keeps the prompts itself, so its digest must not repeat them.
    assert lacking(digests(turns[-1])[-1], rules) == (rules if client.name == "codex" else [])
    is_steered = ["keep word for word" in each.text for each in summaries]
    assert is_steered == [client.name in ("claude", "opencode")] * 5
    assert errors(lab) == ""


def test_doctor_agrees_with_codex_about_trust(lab, codex):
    def trust():
        [found] = [c for c in lab.json("doctor")["checks"]["codex"] if c["name"] == "trusted"]
        return found["status"], {hook["trustStatus"] for hook in codex.hooks()}

    lab.cockpit("install", "codex", "--yes")
    assert trust() == ("problem", {"untrusted"})
    codex.trust_hooks()
    assert trust() == ("ok", {"trusted"})
    hooks = lab.home / ".codex/hooks.json"
    hooks.write_text(hooks.read_text().replace('"timeout": 330', '"timeout": 60'))
    assert trust() == ("problem", {"trusted", "modified"})


def test_the_status_line_shows_beside_the_users_own(lab, claude):
    claude.configure({"statusLine": {"type": "command", "command": 'echo "it\'s mine"'}})
    lab.cockpit("install", "claude", "--yes", "--statusline")
    lab.cockpit("carry", "add", NEWEST_ITEM)
    chat = claude.start()

    chat.send("Hello", Reply("Hi.", used=claude.compacts_at // 2))

    chat.expect("50% 184k/367k")
    assert "it's mine" in chat.screen()
    assert "1 open" in chat.screen()


@pytest.mark.parametrize("client", ["claude", "codex"], indirect=True)
def test_waiting_for_a_permission_and_an_interrupt_are_seen(lab, client):
    def shown():
        return [(each["state"], each["asking"]) for each in lab.json("sessions")["sessions"]]

    if client.name == "claude":
        client.configure({"permissions": {}})
        push = client.shell("git push")
    else:
        outside = {"sandbox_permissions": "require_escalated", "justification": "Push?"}
        push = client.code("exec_command", {"cmd": "git push", **outside})
    client.install()
    chat = client.start()
    client.model.script(Reply(calls=[push]))

    chat.enter("Push the branch")
    chat.wait(lambda: shown() == [("waiting", "Bash git push")])
    chat.press("Escape")
    chat.wait(lambda: shown() == [("idle", None)])


def test_hooks_and_commands_work_from_an_odd_folder_that_is_not_on_path(lab, claude):
    odd = lab.home / "Dev Tools/cockpit"
    odd.parent.mkdir()
    (lab.home / "bin/cockpit").rename(odd)
    claude.configure({"permissions": {}})
    lab.run(str(odd), "install", "claude", "--yes")

    [program] = re.findall("run it as `(.+)`", newest_digest(claude.headless("Hello")))
    claude.headless(
        "Note it", Reply(calls=[claude.shell(f"{program} carry add Rotate")]), Reply("Ok")
    )

    assert "Rotate" in lab.run(str(odd), "carry", "list").stdout
