"""Checks at the end of a turn."""

import psutil
import pytest

from cockpit.behaviour.checklists import Checklist, heading_lines
from cockpit.behaviour.moments import Moment
from cockpit.behaviour.turns.changes import dependencies_in
from cockpit.behaviour.turns.checks import MOST_RETURNS, TurnVerdict, begin_turn, end_turn
from cockpit.repo.project import find_project
from tests.support.hooks import Hooked

CLAIM = "I think tax() is slow."


@pytest.fixture
def checked(cockpit, habit):
    cockpit("behaviour", "checklist", habit, "--heading", "Evidence", "--heading", "Verdict")
    cockpit("behaviour", "hook", habit, "--headings")


def turn(project, work=lambda: None):
    begin_turn(project, "s1", "Go on")
    work()
    return end_turn(project, "s1", "Here.", again=False)


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_the_hook_sends_a_reply_back_until_it_has_the_headings(repo, checked, client):
    session = Hooked.start(client, repo).prompt(CLAIM)

    answer = session.stop("## Evidence\nNone.").answer
    assert answer["decision"] == "block"
    assert "lacks these headings: Verdict." in answer["reason"]
    assert session.stop("**Evidence:** none\n**Verdict:** no", again=True).answer == {}


@pytest.mark.parametrize("again", [True, False])
def test_an_agent_is_let_go_whatever_the_client_says_of_the_loop(repo, checked, again):
    project, verdicts = repo.project, []
    begin_turn(project, "s1", "Go on")
    for reply in ("You're right.", "Fine.", "Fine."):
        verdicts.append(end_turn(project, "s1", reply, again=again))
        begin_turn(project, "s1", f"<hook_prompt>{verdicts[0].reason}</hook_prompt>")

    assert [bool(each.reason) for each in verdicts] == [True] * MOST_RETURNS + [False]
    assert "let go" in verdicts[-1].notice


def test_with_nowhere_to_count_the_agent_is_never_sent_back(repo, checked):
    repo.write(repo.project.state / "turns", "not a folder")
    verdict = end_turn(repo.project, "s1", "You're right.", again=False)
    assert verdict.reason is None
    assert "did not run" in verdict.notice


@pytest.mark.parametrize(
    ("moment", "prompt", "reply", "changed", "applies"),
    [
        ("claim", "It’s the cache, right?", "Yes.", False, True),
        ("claim", "Look again", "You’re absolutely right!", False, True),
        ("claim", "Stimmt das wirklich", "Ja.", False, True),
        ("claim", "The cache is the bottleneck.", "Yes.", False, True),
        ("claim", "Check if the cache is on", "It is.", False, False),
        ("claim", "Move it to the right", "Moved.", True, False),
        ("planning", "Let's plan the migration", "First…", False, True),
        ("planning", "Go", "## Implementation plan\n1. x", False, True),
        ("planning", "Implement the plan", "Working.", True, False),
        ("done", "Add VAT", "Done. All tests pass.", True, True),
        ("done", "List the files", "Done.", False, False),
        ("done", "Is it finished?", "Yes.", False, True),
        ("done", "Add VAT", "This is not done yet. Which rate?", True, False),
    ],
)
def test_a_checklist_applies_at_its_moment_only(moment, prompt, reply, changed, applies):
    checklist = Checklist(None, Moment(moment), ("A",), triggers=("stimmt das",))
    assert checklist.applies(prompt, reply, changed_files=changed) == applies


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        *((each, True) for each in ("## Not verified", "**not verified:** x", "Not verified: x")),
        *((each, True) for each in ("### 2. ✅ Not verified yet", "- **Not verified** — x\r")),
        *((each, False) for each in ("It is not verified.", "Not verified means unknown")),
        *((each, False) for each in ("```\n## Not verified\n```", "> ## Not verified")),
    ],
)
def test_a_heading_counts_in_any_usual_form_but_not_as_a_passing_word(line, shown):
    assert bool(heading_lines(line, ["Not verified"])) == shown


def test_a_command_runs_only_as_trusted_and_only_in_that_repository(repo, cockpit, tmp_path):
    mark = tmp_path / "ran"
    cockpit("behaviour", "hook", "tests", "--run", f"touch {mark}")
    repo.commit("Add a check")

    def runs(where):
        mark.unlink(missing_ok=True)
        turn(where.project, lambda: where.write("tax.py", where.read("tax.py") + "#"))
        return mark.exists()

    assert str(mark) in cockpit("behaviour", "trust", exits=1).stdout
    assert not runs(repo)
    cockpit("behaviour", "trust", "--yes")
    assert runs(repo)
    assert runs(repo.worktree("other"))
    assert not runs(repo.clone(tmp_path / "clone"))
    repo.write(".agents/habits.toml", f'[tests]\nrun = "touch {mark} "\n')
    assert not runs(repo)
    cockpit("behaviour", "trust", "--yes")
    cockpit("behaviour", "trust", "--revoke")
    assert not runs(repo)


def test_the_command_that_awaits_trust_is_shown_whole(repo, cockpit):
    run = r"API_KEY=hunter22 true <private>; false \u001b[2K\n"
    repo.write(".agents/habits.toml", f'[t]\nrun = "{run}"\n')
    shown = cockpit("behaviour", "trust", exits=1).stdout
    assert run.replace("hunter22", "[redacted]") in shown


def test_a_failing_command_gives_its_output_and_skips_a_turn_that_changed_no_code(repo, cockpit):
    repo.write("fail.sh", "echo API_KEY=hunter2hunter2; echo broken >&2; exit 3")
    cockpit("behaviour", "hook", "tests", "--run", "sh fail.sh")
    cockpit("behaviour", "trust", "--yes")
    project = repo.project

    assert turn(project) == TurnVerdict()
    assert turn(project, lambda: repo.write("README.md", "Words")) == TurnVerdict()
    assert turn(project, lambda: repo.commit("What was there already")) == TurnVerdict()
    for work in (lambda: repo.commit("Edit", {"tax.py": "1"}), (repo.root / "cart.py").unlink):
        assert turn(project, work).reason.endswith("exited with 3:\nAPI_KEY=[redacted]\nbroken")


def test_a_slow_command_is_stopped_with_its_children(repo, cockpit):
    cockpit("behaviour", "hook", "tests", "--run", "sleep 99 & echo $! >pid; wait", "--timeout", 1)
    cockpit("behaviour", "trust", "--yes")

    verdict = turn(repo.project, lambda: repo.write("tax.py", "1"))

    assert verdict == TurnVerdict(notice="Cockpit: tests was stopped after 1 s, unchecked.")
    pid = int(repo.read("pid"))
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_new_dependency_calls_for_a_decision_and_a_new_version_does_not(repo, cockpit):
    def depend(*names):
        repo.write("pyproject.toml", f"[project]\ndependencies = {list(names)}\n")

    depend("click>=8")
    repo.commit("Add a manifest")
    cockpit("behaviour", "hook", "log", "--changed", "dependencies", "--touched", "decisions")
    project = repo.project

    assert turn(project, lambda: depend("click>=8.2")) == TurnVerdict()
    assert "pyproject.toml (+redis)" in turn(project, lambda: depend("click", "redis")).reason
    cockpit("decide", "Carts go to Redis", "--why", "It is faster")
    assert end_turn(project, "s1", "Logged.", again=True) == TurnVerdict()
    assert turn(project, lambda: depend("click", "redis>=5")) == TurnVerdict()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("web/package.json", '{"scripts": {"a": "b"}, "devDependencies": {"x": "1"}}'),
        ("Cargo.toml", '[package]\nname = "a"\n[dependencies]\nx = { version = "1" }'),
        ("pyproject.toml", '[project.optional-dependencies]\ndev = ["x[all]>=1"]'),
        ("requirements-dev.txt", "# tools\n-r base.txt\nx==1\n"),
        ("go.mod", "module a\nrequire (\n\tx v1.0.0\n\ty v1.0.0 // indirect\n)\n"),
        ("Gemfile", "source 'a'\ngem 'x'\n"),
    ],
)
def test_each_kind_of_manifest_gives_its_names(path, text):
    assert dependencies_in(path, text) == {"x"}


def test_code_calls_for_the_handoff_even_in_a_plain_folder(cockpit, tmp_path):
    (folder := tmp_path / "plain").mkdir()
    cockpit("behaviour", "hook", "hand-off", "--touched", "handoff", cwd=folder)
    project = find_project(folder)

    assert "Update the handoff" in turn(project, (folder / "a.py").touch).reason
    cockpit("handoff", "set", "--now", "Added a.py", cwd=folder)
    assert end_turn(project, "s1", "Updated.", again=True) == TurnVerdict()


def test_another_sessions_edits_are_not_this_turns(repo, cockpit):
    cockpit("behaviour", "hook", "hand-off", "--touched", "handoff")
    talker, worker = (Hooked.start("claude", repo).prompt("Go on") for _ in range(2))

    repo.write("tax.py", "1")
    worker.edit("tax.py")

    assert talker.stop().answer == {}
    assert "This turn changed tax.py" in worker.stop().answer["reason"]


def test_a_checklist_in_the_users_own_folder_can_be_checked(repo, cockpit):
    repo.write("team/Doubt.md", "# Before answering a claim\n## Evidence\n")
    repo.write("HANDOFF.md", "## Behaviour\n- Checklists: team/Doubt.md\n")
    cockpit("behaviour", "hook", "doubt", "--headings")

    assert "team/Doubt.md" in end_turn(repo.project, "s1", "You're right.", again=False).reason


def test_globs_fit_as_in_gitignore(repo, cockpit):
    cockpit("behaviour", "hook", "docs", "--changed", "api/**/*.py", "--touched", "CHANGES.md")
    project = repo.project

    assert not turn(project, lambda: repo.write("web/api/a.py", "1")).reason
    assert turn(project, lambda: repo.write("api/a.py", "1")).reason
    repo.write("docs/CHANGES.md", "1")
    assert not end_turn(project, "s1", "Noted.", again=True).reason
