"""Where the work stands: the working set, commits, plans, todos, subagents and the open call."""

import json
from pathlib import Path

import pytest

from cockpit.base import stores
from cockpit.clients import events as ev
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.sessions.find import find_session
from cockpit.sessions.folds import cursor_near_end, events, open_call
from cockpit.sessions.story import read_story
from tests.support.recordings import Recording


def story_of(agent):
    return read_story(find_session(agent.id))


def test_a_cd_in_brackets_or_before_a_popd_moves_nothing_after_it(agent, folder):
    agent.run("(cd web && cat a.py); (cat b.py); pushd api; cat c.py; popd; cat d.py")

    read = sorted(each.name for each in story_of(agent).working_set)
    assert read == [f"{folder}/{name}" for name in ("api/c.py", "b.py", "d.py", "web/a.py")]


def test_the_working_set_holds_files_and_project_commands_latest_first(agent, folder):
    agent.edit("cart.py").run("cd src && sed -n 1,9p tax.py | grep vat.rate; ls; git status")
    agent.run("cat > notes.md <<'EOF'\ncat secret.py\nEOF").run("npm run migrate 2>&1 | tail")
    agent.run("rg -g '*.py' 'total.sum' cart.py")

    assert [(each.kind, each.name) for each in story_of(agent).working_set] == [
        ("edit", f"{folder}/cart.py"),
        ("command", "npm run migrate"),
        ("edit", f"{folder}/notes.md"),
        ("read", f"{folder}/src/tax.py"),
    ]


@pytest.mark.parametrize(
    "command",
    [
        "gh pr view 13 --jq '{state,url}'",
        "npx prettier --write 'src/**/*.ts' docs/*.md",
        "go vet $(go list ./... | grep -v '(mock)')",
        "npm run deploy -- --tag \"$TAG build\" --note 'costs $5'",
    ],
)
def test_a_command_that_the_shell_expands_is_kept_as_typed(agent, command):
    agent.run("""name=$(gh repo view -q '"\\(.name)"')""").run(command)

    assert [each.name for each in story_of(agent).working_set] == [command]


def test_a_call_whose_result_a_compaction_swallowed_is_not_left_open(claude):
    claude.start("make migrate")
    assert story_of(claude).activity.target == "make migrate"

    assert story_of(claude.compact()).activity is None


@pytest.mark.parametrize(
    "command",
    [
        "git commit -qam 'Round per line' 2>&1 | tail -1",
        'git commit --quiet -m "$(cat <<\'EOF\'\nRound per line\n\nIt\'s "the law".\nEOF\n)"',
        "git commit -q -F - <<EOF\nRound per line\nEOF",
        "git commit -q --amend --no-edit",
    ],
)
def test_a_quiet_commit_is_found_in_the_repository(repo, command):
    sha = repo.commit("Round per line", {"cart.py": "total = 1\n"})

    [commit] = story_of(ClaudeAgent(repo.root).prompt("Commit").run(command)).commits

    assert (commit.sha, commit.subject) == (sha, "Round per line")


def test_a_quiet_commit_that_git_lacks_counts_only_if_it_is_known_to_have_succeeded(claude):
    claude.run("git commit -qm One", "nothing to commit", exit_code=1).run(
        "git commit -qm Two | cat"
    )
    claude.run("git commit -qm Three").run("git commit -qm Four; git log --oneline", "1a2b3c4 Four")

    commits = [(each.sha, each.subject) for each in story_of(claude).commits]

    assert commits == [("", "Three"), ("1a2b3c4", "Four")]


def test_a_codex_plan_is_accepted_by_leaving_plan_mode_in_any_words(codex):
    codex.record("turn_context", collaboration_mode={"mode": "plan"})
    codex.record("event_msg", type="item_completed", item={"type": "Plan", "text": "# Tax freight"})
    assert story_of(codex.prompt("what about refunds?")).plan is None

    codex.record("turn_context", collaboration_mode={"mode": "default"}).prompt("vale, hazlo")

    assert story_of(codex).plan.text == "# Tax freight"


def test_todos_say_how_much_work_followed_them(agent):
    story = story_of(agent.todos({"Add the rate": "pending"}).run("ls").run("pwd"))

    assert (story.open_todos, story.calls_since_todos) == (["Add the rate"], 2)
    assert 0 < story.todos_at < story.calls[-1].at


def test_a_task_that_another_agent_closed_is_not_open(claude):
    claude.tool("TaskCreate", {"subject": "Write tests"}, details={"task": {"id": "1"}})
    assert story_of(claude).open_todos == ["Write tests"]
    task = claude.profile / "tasks" / claude.id / "1.json"
    task.parent.mkdir(parents=True)

    task.write_text(json.dumps({"id": "1", "status": "completed"}))

    assert story_of(claude).open_todos == []


def test_the_clients_recap_is_kept_without_its_advice(claude):
    claude.record(
        "system", subtype="away_summary", content="Next: VAT. (disable recaps in /config)"
    )

    assert story_of(claude).recap.text == "Next: VAT."


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "opencode"])
def test_a_recorded_subagent_has_its_own_fill(client, home, cockpit):
    found = cockpit.json("session", Recording(f"{client}/subagent", home).id)

    [subagent] = found["subagents"]

    assert subagent["state"] == "done"
    assert subagent["used"] > 0
    assert subagent["used"] != found["context"]["used"]


def test_a_background_subagent_runs_no_longer_than_its_client(claude, cockpit):
    launched = {"isAsync": True, "agentId": "a1"}
    claude.tool("Agent", {"description": "Review"}, details=launched).finish("Waiting.")
    assert cockpit.json("session", claude.id)["subagents"][0]["state"] == "running"

    claude.exit()

    assert cockpit.json("session", claude.id)["subagents"][0]["state"] == "ended"


def test_the_open_call_is_the_activity_and_can_be_read_whole(agent, cockpit):
    command = f"deploy {'--flag ' * 1000}--last"
    assert cockpit.json("session", agent.run("ls").id)["activity"] is None

    activity = cockpit.json("session", agent.ask_permission(command).id)["activity"]

    assert activity["target"].startswith("deploy --flag")
    assert activity["since"]
    assert open_call(find_session(agent.id)).detail == command


def test_a_question_comes_with_its_options(claude):
    options = [{"label": "Per line", "description": "As the law says"}, {"label": "Per order"}]
    claude.tool("AskUserQuestion", {"questions": [{"question": "Round how?", "options": options}]})

    [call] = [
        each for each in events(find_session(claude.id), whole=True) if type(each) is ev.ToolCall
    ]

    assert call.detail == "Round how?\n1. Per line: As the law says\n2. Per order"


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "opencode"])
def test_reading_can_start_near_the_end(client, home):
    session = find_session(Recording(f"{client}/basic", home).id)

    def replies(size):
        cursor = cursor_near_end(session, size)
        return [each for each in events(session, cursor) if isinstance(each, ev.Reply)]

    whole = replies(1 << 30)
    last = next(filter(None, (replies(1 << power) for power in range(8, 30))))

    assert len(last) < len(whole)
    assert last == whole[-len(last) :]


@pytest.mark.parametrize("damage", [{"offset": "7"}, {"offset": -7}, {"calls": 1}, {"turns": 1}])
def test_a_damaged_cursor_in_any_cache_costs_only_a_new_reading(repo, cockpit, damage):
    claude = ClaudeAgent(repo.root).prompt("Add VAT").todos({"Round the totals": "pending"}).exit()
    before = cockpit.json("carry", "seed"), cockpit.json("session", claude.id)["open_todos"]
    caches = [*stores.STORIES.files(), *stores.TRACES.files()]
    assert len(caches) == 2
    for path in map(Path, caches):
        cached = json.loads(path.read_text())
        cached["fold"]["cursor"]["state"] |= damage
        path.write_text(json.dumps(cached))

    claude.run("ls").exit()

    assert cockpit.json("session", claude.id)["open_todos"] == before[1] == ["Round the totals"]
    assert len(cockpit.json("carry", "seed")["proposals"]) == len(before[0]["proposals"]) == 1


def test_a_resume_ends_the_jobs_of_the_process_before(claude):
    claude.tool("Bash", {"command": "npm run dev"}, details={"backgroundTaskId": "b1"})
    assert len(story_of(claude).running) == 1

    claude.record(
        "attachment", attachment={"type": "hook_success", "hookName": "SessionStart:resume"}
    )

    assert story_of(claude).running == []


def test_the_plan_that_codexs_app_sends_back_is_not_the_persons_words(codex):
    story = story_of(codex.prompt("PLEASE IMPLEMENT THIS PLAN:\n# Always tax freight"))

    assert (story.last_prompt, story.plan.text) == ("Implement the plan.", "# Always tax freight")
