"""The cold start without a model."""

import os
import shutil
import time
from pathlib import Path

import pytest

from cockpit.coldstart.completeness import check_completeness
from cockpit.coldstart.results import last_result, standing
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from tests.support.strangers import PAGE


@pytest.fixture
def failed(cockpit, repo):
    """The failing checks' details by name, after saving `page` if one is given."""

    def run(page=None, **options):
        if page is not None:
            repo.write("HANDOFF.md", page)
        result = cockpit.json("coldstart", exits=None, **options)
        checks = {each["name"]: each["detail"] for each in result["checks"] if not each["passed"]}
        assert result["passed"] == (not checks)
        return checks

    return run


def advised(cockpit):
    checks = cockpit.json("coldstart")["checks"]
    return {each["name"]: each["detail"] for each in checks if each["advice"]}


def lacking(text):
    return {
        check.name
        for check in check_completeness(Page(Path("HANDOFF.md"), text))
        if not check.passed
    }


def later(path):
    os.utime(path, (time.time() + 5,) * 2)


def test_a_good_page_passes_before_and_after_its_commit_and_in_a_clone(repo, failed, tmp_path):
    assert failed(PAGE) == {}
    repo.commit("Hand off")
    assert failed() == {}
    assert failed(cwd=repo.clone(tmp_path / "clone").root) == {}


def test_with_no_page_it_fails_and_says_how_to_write_one(cockpit, repo):
    assert "cockpit handoff set" in cockpit("coldstart", exits=1).stdout


def test_the_template_fails_until_it_is_filled_in(cockpit, repo, failed):
    cockpit("init")
    assert set(failed()) == {"goal", "state", "next step", "verify"}

    cockpit("handoff", "set", "--goal", "VAT", "--state", "Rates done", "--next", "Round in tax.py")
    cockpit("handoff", "add", "limits", "Never run `make test` against production")
    assert set(failed()) == {"verify"}
    cockpit("handoff", "set", "--next", "Round in tax.py until `pytest -q` passes")
    assert failed() == {}
    cockpit("handoff", "add", "verify", "TBD")
    assert "placeholder" in failed()["verify"]

    cockpit("handoff", "set", "--thread", "refunds", "--goal", "Refund shipping")
    assert failed()["next step"].startswith("refunds:")


@pytest.mark.parametrize(
    "step",
    [
        *("TBD, ask later", "<next step>", "...", "", "- [ ] TODO", "TODO: describe it"),
        *("_Write the next step here._", "Continue the work", "Not sure yet"),
        *("à définir", "Weitermachen", "继续", "[x] Add the rates to tax.py"),
    ],
)
def test_a_placeholder_or_a_vague_next_step_fails(step):
    assert lacking(PAGE.replace("round per line in tax.py", step)) == {"next step"}


def test_neither_a_long_state_nor_filler_stands_in_for_a_goal(failed):
    page = PAGE.replace("Goal: VAT is charged on shipping for EU orders\n", "")
    assert set(
        failed(page.replace("a cent", "a cent on refunds, credit notes and gift cards"))
    ) == {"goal"}
    assert "goal" in failed("Lorem ipsum dolor sit amet, " + " ".join(f"w{n}" for n in range(30)))


def test_a_pass_says_which_parts_were_not_judged(cockpit, repo):
    page = "# Notes\nI added the rates to the table and the tests of it passed with `pytest`.\n"
    repo.write("HANDOFF.md", page + "Cart, checkout, refunds and invoices now share one module.\n")

    shown = cockpit("coldstart").stdout

    assert shown.endswith("passed with parts not judged (goal, state, next step).\n")
    assert standing(Facts(repo.project)) == "partly judged"


@pytest.mark.parametrize(
    "page",
    [
        "# Shop\n\nA small storefront that sells coffee beans and ships worldwide.\n\n"
        "## Features\n- Carts with coupons\n- Tax per country\n- Receipts by mail\n",
        "Worked on various things today and made good progress overall. Some stuff remains, "
        "fairly obvious from looking around. Ping me with questions, happy holidays everyone!\n",
    ],
)
def test_free_text_that_names_nothing_to_start_from_fails(failed, page):
    assert "no file or command" in failed(page)["next step"]


def test_a_page_that_calls_itself_superseded_fails(failed):
    assert set(
        failed("# Handoff\n\n> Superseded by the wiki.\n\n" + PAGE.replace("# ", "## "))
    ) == {"page"}


def test_now_does_not_stand_in_for_a_threads_state(cockpit, repo, failed):
    cockpit("handoff", "set", "--now", "Tax work", "--goal", "VAT", "--next", "Run `pytest -q`")

    assert set(failed()) == {"state"}


@pytest.mark.parametrize(
    "page",
    [
        "# Luovutus\n## Tavoite\nArvonlisävero peritään toimituksista EU-tilauksissa.\n"
        "## Tilanne\nMaakohtaiset verokannat ovat valmiit, pyöristys heittää sentin.\n"
        "## Seuraavaksi\nPyöristä riveittäin tiedostossa tax.py ja aja `pytest`.\n",
        "We want VAT on the shipping of EU orders. The rates are in, but the rounding is a cent\n"
        "off. Pick up in tax.py and round each line; `pytest -q` shows whether it worked.\n",
        "# Notes\n## Why we are here\nInvoices must round VAT per line.\n## The story so far\n"
        "Rates are in, one test fails.\n## Your move\nSwitch tax.py to banker's rounding first.\n"
        "## Proof\nThe invoice for order 12 shows 19.99.\n",
        "# 交接\n## 目标\n对运费收增值税\n"
        "## 现状\n税率已完成\n## 下一步\n修改tax.py的舍入\n## 验证\npytest\n",
    ],
)
def test_a_page_is_not_failed_for_its_headings(page):
    assert lacking(page) == set()


def test_a_placeholder_fails_under_a_heading_that_cannot_be_read(failed):
    page = "# Luovutus\n## Tavoite\nArvonlisävero peritään toimituksista kaikissa EU-tilauksissa.\n"
    page += "## Tilanne\nMaakohtaiset verokannat ovat valmiit, `pytest` heittää yhden sentin.\n"

    assert '"TBD" under "Seuraavaksi"' in failed(f"{page}## Seuraavaksi\nTBD\n")["next step"]


def test_an_error_of_lint_fails_it_and_a_warning_is_advice(cockpit, repo, failed):
    repo.commit("Add the rates", {"src/rates.py": "x", "src/tax.py": "x"})
    repo.commit("Hand off", {"HANDOFF.md": PAGE + "\n## Hints\nSee `src/never_was.py`.\n"})
    assert "never_was.py" in advised(cockpit)["claims"]

    repo.commit("Hand off again", {"HANDOFF.md": PAGE + "\n## Hints\nSee `src/rates.py`.\n"})
    repo.git("rm", "-q", "src/rates.py")
    repo.commit("Drop the rates")
    assert "rates.py" in failed()["claims"]


def test_a_page_is_not_stale_because_of_the_commit_that_wrote_it(cockpit, repo, failed):
    def commit_with_newer_code(title):
        later(repo.write("rounding.py", title))
        repo.git("add", ".")
        repo.git("commit", "-qm", title, f"--date=@{int(time.time()) + 60}")

    repo.write("HANDOFF.md", PAGE)
    commit_with_newer_code("Round and hand off")
    assert failed() == {}

    cockpit("handoff", "add", "limits", "Never deploy")
    commit_with_newer_code("Round again")
    assert "1 commit" in failed()["commits"]


@pytest.mark.parametrize("in_notes", [False, True])
def test_code_committed_since_fails_it_and_docs_do_not(repo, failed, in_notes):
    if in_notes:
        repo.project.notes.mkdir(parents=True, exist_ok=True)
        (repo.project.notes / "HANDOFF.md").write_text(PAGE)
    else:
        repo.commit("Hand off", {"HANDOFF.md": PAGE})
    repo.commit("Document", {"README.md": "x"})
    assert failed() == {}

    time.sleep(0.02)
    sha = repo.commit("Round per line", {"tax.py": "x"})
    assert f"{sha} Round per line" in failed()["commits"]


def test_a_new_limit_does_not_account_for_a_commit_and_a_new_state_does(cockpit, repo, failed):
    repo.commit("Hand off", {"HANDOFF.md": PAGE})
    time.sleep(0.02)
    repo.commit("Round per line", {"tax.py": "x"})

    cockpit("handoff", "add", "limits", "Never deploy")
    assert "commits" in failed()
    cockpit("handoff", "set", "--state", "Rounding is right now")
    assert "commits" not in failed()


def test_older_code_that_was_merged_since_fails_it(repo, failed, monkeypatch):
    repo.git("switch", "-qc", "refunds")
    with monkeypatch.context() as past:
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            past.setenv(name, "2020-01-01T12:00:00")
        repo.commit("Add refunds", {"refunds.py": "x"})
    repo.git("switch", "-q", "main")
    repo.commit("Hand off", {"HANDOFF.md": PAGE})

    repo.git("merge", "-qm", "Merge refunds", "refunds")
    later(repo.root / "refunds.py")

    assert "Merge refunds" in failed()["commits"]


def test_committing_the_work_that_the_page_describes_keeps_it_true(repo, failed):
    repo.write("tax.py", "under way")
    repo.write("HANDOFF.md", PAGE)
    repo.git("commit", "-qm", "Start on the rounding", "tax.py")

    assert failed() == {}


def test_uncommitted_files_must_be_known_to_the_page(repo, failed):
    repo.write("tax.py", "named in the page")
    repo.write("cart.py", "not named")
    assert failed(PAGE)["uncommitted"].endswith("1 uncommitted file: cart.py.")
    assert failed(PAGE + "\nThe rest is uncommitted.\n") == {}

    later(repo.write("refund.py", "newer than the page"))
    assert "refund.py" in failed()["uncommitted"]


def test_length_is_advice_until_a_hard_limit_cannot_be_delivered(cockpit, repo, failed):
    assert failed(PAGE + "## Notes\n" + "A line\n" * 100) == {}
    assert set(advised(cockpit)) == {"length"}
    assert failed(PAGE.replace("by a cent", "by a cent. " + "More is off. " * 2000)) == {}
    limits = "".join(f"- Never touch table {n} {'at all ' * 60}\n" for n in range(40))
    assert set(failed(PAGE.replace("- Commit", limits + "- Commit"))) == {"digest"}


def test_a_skill_that_will_not_load_is_advice(cockpit, repo):
    repo.write("HANDOFF.md", PAGE + "\n## Behaviour\n- Skills: release\n")

    assert "release" in advised(cockpit)["behaviour"]


def test_a_plain_folder_can_pass(failed, tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/HANDOFF.md").write_text(PAGE)

    assert failed(cwd=tmp_path / "plain") == {}


def test_a_result_goes_out_of_date_with_the_page_or_the_code(repo, failed):
    assert standing(Facts(repo.project)) is None
    failed(PAGE)
    assert standing(Facts(repo.project)) == "passed"
    repo.write("HANDOFF.md", PAGE.replace("round per line in tax.py", "TBD"))
    assert standing(Facts(repo.project)) == "out of date"
    failed()
    assert standing(Facts(repo.project)) == "failed"
    repo.commit("More", {"cart.py": "x"})
    assert standing(Facts(repo.project)) == "out of date"


def test_a_result_of_the_first_format_still_opens(repo):
    samples = Path(__file__).parents[1] / "formats/checks"
    shutil.copytree(samples, repo.project.notes / "checks")

    result = last_result(repo.project, live=True)

    assert (result.verdict, result.questions) == ("passed", ["Does half a cent round up?"])
