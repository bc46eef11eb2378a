import pytest

from cockpit.clients import events as ev
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.sessions.find import find_session
from cockpit.sessions.folds import events
from cockpit.sessions.monitor import Monitor
from cockpit.sessions.signals.write import note_todos
from cockpit.sessions.story import COMPACTED, read_story


def story_of(agent):
    return read_story(find_session(agent.id))


def delegate(claude, path):
    helper = ClaudeAgent(claude.cwd).exit()
    helper.path = claude.path.with_suffix("") / "subagents" / "agent-a1.jsonl"
    return helper.edit(path, tokens=150_000).exit()


def test_a_refusal_is_no_failure_but_its_reason_is_the_users_answer(claude):
    claude.refuse("git push", "Never push").answer("Which store?", "Postgres")

    answers = [each for each in events(find_session(claude.id)) if isinstance(each, ev.Answer)]

    assert [each.outcome for each in story_of(claude).calls] == ["refused", "ok"]
    assert [(each.text, each.refusal) for each in answers] == [
        ("Never push", True),
        ("Postgres", False),
    ]


def test_a_plan_accepted_into_a_fresh_context_is_the_first_request(folder):
    earlier = "0b5f0000-0000-4000-8000-000000000001"
    text = (
        "Implement the following plan:\n\n# Add VAT\n\nIf you need specific details from before "
        f"exiting plan mode, read the full transcript at: /x/{earlier}.jsonl"
    )
    agent = ClaudeAgent(folder).record(
        "user", message={"content": text}, origin={"kind": "auto-continuation"}, planContent="…"
    )

    story = story_of(agent)

    assert (story.first_prompt, story.plan.text) == (text, "# Add VAT")
    assert find_session(agent.id).title == "Add VAT"


@pytest.mark.parametrize("is_the_clients_own", [True, False])
def test_a_plan_that_codex_attaches_is_read_from_its_own_folder_only(
    folder, home, is_the_clients_own
):
    agent = CodexAgent(folder)
    parent = agent.profile if is_the_clients_own else home
    path = parent / "attachments/be948a88-b363-44e0-a390-8d3952593677/approved-plan.md"
    path.parent.mkdir(parents=True)
    path.write_text("# Store the carts\n\n- Add a table\n")

    plan = story_of(agent.prompt(f"Read the approved plan at {path} and implement it.")).plan

    if is_the_clients_own:
        assert (plan.text, plan.path) == (path.read_text().strip(), str(path))
        assert find_session(agent.id).title == "Store the carts"
    else:
        assert plan is None


def test_commits_pull_requests_and_the_gauges_history_are_kept(agent):
    agent.run("git commit -am VAT", "[feat/vat 1a2b3c4] Add VAT\n 1 file changed", tokens=50_000)
    agent.run("gh pr create", "https://example.com/shop/api/pull/7\n", tokens=90_000).compact()

    story = story_of(agent.run("git log", "[main 9999999] Not made here", tokens=30_000))

    assert [(each.sha, each.subject) for each in story.commits] == [("1a2b3c4", "Add VAT")]
    assert story.pull_requests == ["https://example.com/shop/api/pull/7"]
    assert (story.history[:3], story.history[-1]) == ([50_000, 90_000, COMPACTED], 30_000)


def test_a_plan_that_only_a_hook_could_read_fills_in_the_todos(codex):
    program = "await tools.update_plan({plan})"
    codex.record("response_item", type="custom_tool_call", name="exec", input=program)
    assert story_of(codex).open_todos is None

    note_todos(codex.id, ["Test the rounding"])
    assert story_of(codex).open_todos == ["Test the rounding"]


def test_a_monitor_follows_new_replies_subagents_and_sessions(claude, folder):
    monitor = Monitor()
    before = monitor.story(monitor.refresh()[0])

    [session] = monitor.refresh([claude.reply("Hi", tokens=82_000).path])
    assert (session.context.used, monitor.story(session).history) == (82_000, [82_000])
    [session] = monitor.refresh([delegate(claude, "tax.py").path])
    assert (session.context.used, monitor.story(session).files_edited) == (
        82_000,
        [f"{folder}/tax.py"],
    )
    assert len(monitor.refresh([ClaudeAgent(folder / "web").prompt("Hi").exit().path])) == 2
    assert before.history == []
