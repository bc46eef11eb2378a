"""An error is proved, by git or by what the cockpit noted when the line was written."""

import shutil
from pathlib import Path

import pytest

from cockpit.lint.name_record import record_path
from tests.support.command import EXECUTABLE
from tests.support.hooks import Hooked
from tests.support.repos import Repo

SCRIPTS = '{"scripts": {"e2e": "x", "dev": "x"}}'


@pytest.fixture
def found(cockpit, repo):
    def run(**options):
        findings = cockpit.json("lint", exits=None, **options)["findings"]
        return {each["token"]: each["severity"] for each in findings if each["token"]}

    return run


def test_what_git_saw_go_is_an_error_and_a_name_never_seen_is_a_warning(repo, found):
    repo.commit("Add", {"package.json": SCRIPTS, "docs/plan.md": "x", "docs/a.md": "a"})
    repo.git("switch", "-qc", "feat/vat")
    repo.git("switch", "-q", "main")
    repo.git("branch", "-qd", "feat/vat")
    repo.commit("Drop", {"package.json": '{"scripts": {"dev": "x"}}', "docs/plan.md": None})
    claims = "Run `npm run {}`.\n\nBranch: {}\n\n[The plan](docs/{}.md)\n\n".format
    repo.write("HANDOFF.md", claims("e2e", "feat/vat", "plan") + claims("e3e", "feat/tip", "idea"))

    assert found() == dict.fromkeys(["npm run e2e", "feat/vat", "docs/plan.md"], "error") | (
        dict.fromkeys(["npm run e3e", "feat/tip", "docs/idea.md"], "warning")
    )


def test_a_ticked_item_stays_true_when_its_file_goes(repo, found):
    page = "- [x] Fix the warning in ui/input.py\n- [ ] Fix the colours in ui/layout.py\n"
    repo.commit("Hand off", {"HANDOFF.md": page, "ui/input.py": "a", "ui/layout.py": "b"})
    repo.commit("Drop", {"ui/input.py": None, "ui/layout.py": None})

    assert found() == {"ui/input.py": "warning", "ui/layout.py": "error"}


def test_a_bare_name_in_passing_may_be_history(repo, found):
    page = "Cleaned up stale hop.py references.\n\nStart in till.py.\n\n`sums.py` rounds.\n"
    files = ("src/hop.py", "src/till.py", "src/sums.py")
    repo.commit("Hand off", {"HANDOFF.md": page} | {name: name for name in files})
    repo.commit("Drop", dict.fromkeys(files))

    assert found() == {"hop.py": "warning", "till.py": "error", "sums.py": "error"}


def test_a_branch_that_is_named_after_its_merge_may_live_on_elsewhere(repo, found):
    repo.commit("Hand off", {"HANDOFF.md": "Branch: feat/vat\n"})
    repo.commit("Merge branch 'feat/vat'", {"a.py": ""})
    repo.commit("Merge branch 'dev'", {"b.py": ""})
    repo.commit("Hand off", {"HANDOFF.md": "Branch: feat/vat\n\nBranch: `dev`\n"})

    assert found() == {"feat/vat": "error", "dev": "warning"}


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({"HANDOFF.md": "- main: `3fa91c2`\n"}, "error"),
        ({"HANDOFF.md": "- Branch main: `3fa91c2`\n"}, "error"),
        ({"HANDOFF.md": "- Shaders main: `3fa91c2`\n"}, "warning"),
        ({"HANDOFF.md": "I reset it to commit `3fa91c2`.\n"}, "error"),
        ({"HANDOFF.md": "See commit `3fa91c2`.\n\n**Shaders** `main`: `3fa91c2`\n"}, "warning"),
        ({"HANDOFF.md": "I reset it to commit `3fa91c2`.\n", ".gitmodules": ""}, "warning"),
        ({"HANDOFF.md": "`3fa91c2` Round tax per line\n"}, "error"),
        ({"HANDOFF.md": "In ../billing-sdk: `3fa91c2` Round tax per line\n"}, "warning"),
    ],
)
def test_a_hash_that_may_be_another_repositorys_is_no_error(repo, found, files, severity):
    repo.commit("Round tax per line", files)

    assert found() == {"3fa91c2": severity}


@pytest.mark.parametrize(
    ("line", "severity"),
    [
        ("State: all committed.", "error"),
        ("On `main`, working tree clean.", "error"),
        ("VAT is done and **the working tree is clean**.", "error"),
        ("4. Leave the working tree clean.", "warning"),
        ("Shipped VAT and tips (all committed).", "warning"),
        ("| `feat/vat` | ready, clean tree |", "warning"),
    ],
)
def test_all_is_committed_is_refuted_only_if_it_is_said_of_this_tree(repo, found, line, severity):
    repo.commit("Hand off", {"HANDOFF.md": f"{line}\n"})
    repo.git("branch", "feat/vat")
    repo.write("new.py", "")

    assert list(found().values()) == [severity]


def test_a_path_from_the_writers_folder_is_not_taken_for_its_namesake(repo, found):
    repo.commit("Hand off", {"HANDOFF.md": "It reads ./conf.py there.\n", "old/conf.py": ""})
    repo.commit("Drop", {"old/conf.py": None})

    assert found() == {}


def test_a_full_hash_is_checked_in_a_sha256_repository_only(repo, found, tmp_path):
    wide = tmp_path / "wide"
    repo.git("init", "-q", "--object-format=sha256", wide)
    page = {"HANDOFF.md": f"Landed in commit {'3fa91c2e' * 8}\n"}
    Repo(wide).commit("Hand off", page)
    repo.commit("Hand off", page)

    assert (found(cwd=wide), found()) == ({"3fa91c2e" * 8: "error"}, {})


def test_everything_is_committed_stops_only_a_commit_that_leaves_something_out(repo):
    repo.commit("Hand off", {"HANDOFF.md": "Everything is committed.\n"})
    repo.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec '{EXECUTABLE}' lint\n").chmod(0o755)
    repo.write("tax.py", "changed")
    repo.git("commit", "-qam", "All of it")

    repo.write("tax.py", "again")
    repo.write("vat.py", "left out")
    with pytest.raises(Exception, match=r"1 file, such as vat\.py"):
        repo.git("commit", "-qam", "Part of it")


def test_the_digest_refutes_with_errors_and_gives_warnings_as_facts(cockpit, repo):
    page = "## Next step\nFix tax.py\n## State\nBranch: feat/vat\n"
    repo.commit("Hand off", {"HANDOFF.md": page})
    repo.commit("Drop tax", {"tax.py": None})

    digest = cockpit("digest").stdout
    assert "> ! tax.py was deleted" in digest
    assert "> Note: git has no branch feat/vat" in digest
    assert "refutes 1 claim " in digest


def test_a_command_tells_its_writer_once_what_does_not_resolve(cockpit, repo):
    repo.write("scratch.py", "untracked")
    step = "Fix tax.py, scratch.py and totls.py on branch feat/vat. Then add api/refunds.py."

    told = cockpit("handoff", "set", "--next", step).stderr
    assert "have: branch `feat/vat`, path `totls.py`." in told
    assert told.count("\n") == 1
    assert cockpit("handoff", "set", "--state", "Half of totls.py is done").stderr == ""
    assert "commit `3fa91c2`." in cockpit("handoff", "add", "hints", "See commit 3fa91c2").stderr


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_an_agent_that_edits_the_page_is_told_once_and_its_neighbour_never(repo, found, client):
    writer, neighbour = (Hooked.start(client, repo).tool().tool() for _ in range(2))
    repo.git("branch", "feat/vat")
    repo.write("HANDOFF.md", "See docs/oncall.md. The rest is in feat/vat.\n")

    assert "oncall" not in neighbour.tool().said
    assert "path `docs/oncall.md`" in writer.edit("HANDOFF.md").said
    writer.prompt("Go on").tool()
    repo.write("HANDOFF.md", repo.read("HANDOFF.md") + "\nSee docs/rota.md\n")
    assert "have: path `docs/rota.md`." in writer.tool("echo … >> HANDOFF.md").said
    assert "rota" not in writer.edit("HANDOFF.md").said

    repo.git("branch", "-qD", "feat/vat")
    assert found() == {"feat/vat": "error"}


def test_a_removal_that_was_reported_in_any_language_stays_no_claim(cockpit, repo, found):
    (repo.root / "tax.py").unlink()
    cockpit("handoff", "set", "--state", "tax.py poistettu")
    repo.commit("Drop tax", {}, "2040-01-01T00:00:00")

    assert found() == {}


def test_a_thread_named_after_its_branch_outlives_it(cockpit, repo, found):
    repo.git("switch", "-qc", "feat/vat")
    cockpit("handoff", "set", "--next", "Round per line")
    repo.git("switch", "-q", "main")
    repo.git("branch", "-qD", "feat/vat")

    assert found() == {}


def test_a_file_of_another_worktree_or_branch_is_not_gone(cockpit, repo, found):
    other = repo.worktree("other")
    other.write("draft.py", "")
    cockpit("handoff", "set", "--next", "Finish draft.py", cwd=other.root)
    repo.git("switch", "-qc", "side")
    repo.commit("Add", {"side.py": ""}, "2020-01-01T00:00:00")
    cockpit("handoff", "add", "hints", "Read side.py")
    repo.git("switch", "-q", "main")

    assert found() == {}
    (other.root / "draft.py").unlink()
    assert found(cwd=other.root) == {"draft.py": "error"}


def test_a_record_in_the_first_format_still_proves_and_a_damaged_one_does_no_harm(repo, found):
    repo.write("HANDOFF.md", "VAT waits in `feat/vat`.\n")
    (path := record_path(repo.project)).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parents[1] / "formats/project/page-names.json", path)
    assert found() == {"feat/vat": "error"}

    path.write_text('{"names": 3')
    assert found() == {}
