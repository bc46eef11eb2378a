import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.handoff.snapshots.day_log import day_log


@pytest.fixture
def handed_off(repo, cockpit):
    cockpit("handoff", "set", "--thread", "vat", "--now", "Nearly there", "--next", "Edit tax.py")
    cockpit("handoff", "set", "--thread", "tables", "--next", "Rename them")
    cockpit("handoff", "add", "limits", "never push")
    cockpit("handoff", "add", "blockers", "The VAT number is missing")


def test_the_rendered_handoff_is_live_though_the_file_is_old(repo, cockpit, handed_off):
    repo.commit("Round per line")
    cockpit("carry", "add", "Rotate the password")
    cockpit("snapshot", "--session", ClaudeAgent(repo.root).prompt("Add VAT").id)

    text = cockpit("handoff", "show").stdout

    wanted = ("Nearly there", "Round per line", "Rotate the password", "Add VAT")
    assert [each for each in wanted if each not in text] == []
    assert "<!--" not in text
    assert "## Ruled out" not in text


def test_a_page_with_no_template_renders_as_it_is(repo, cockpit):
    own = "Übergabe\n\n1. `Vec<T>` prüfen\n\n```\n\n\n# kein Titel\n```\n"
    repo.write("HANDOFF.md", own)

    assert cockpit("handoff", "show").stdout.startswith(own)


@pytest.mark.parametrize(
    "command", [("handoff", "show"), ("handoff", "show", "--for", "agent"), ("digest",)]
)
def test_a_finding_stands_below_the_claim_that_it_refutes(repo, cockpit, command):
    page = "## In flight\n### main\nNext step: Start in api/totals.py\n"
    repo.commit("Hand off", {"HANDOFF.md": page, "api/totals.py": "x = 1\n"})
    repo.commit("Drop totals", {"api/totals.py": None})

    lines = cockpit(*command).stdout.splitlines()

    below = lines[lines.index("Next step: Start in api/totals.py") + 1]
    assert below.startswith("> ! ")
    assert "api/totals.py" in below


def test_an_agent_gets_a_ping_and_a_note_on_one_thread(cockpit, handed_off):
    ping, note = cockpit("handoff", "show", "--for", "agent", "--thread", "vat").stdout.split(
        "\n", 1
    )

    assert "Edit tax.py" in ping
    assert "never push" in note
    assert "Rename them" not in note


def test_the_operator_reads_first_what_needs_a_person(repo, cockpit, handed_off):
    agent = ClaudeAgent(repo.root).prompt("Deploy").ask_permission("make deploy")
    cockpit("snapshot", "--session", agent.id)
    cockpit("carry", "add", "Renew the certificate", "--after", "2020-01-01")
    cockpit("carry", "add", "Tidy up some day")
    cockpit("send", "Which rate?", "--to", "operator")

    top, rest = cockpit("handoff", "show", "--for", "operator").stdout.split("## Now")

    wanted = ("Waiting", "VAT number", "Which rate?", "Renew the certificate")
    assert [each for each in wanted if each not in top] == []
    assert "Tidy up" not in top
    assert str(day_log(repo.project)) in rest


@pytest.mark.parametrize("reader", ["session", "agent", "operator"])
def test_every_shape_has_the_words_of_a_free_page_and_points_to_the_log(repo, cockpit, reader):
    repo.write("HANDOFF.md", "# Luovutus\n## Tilanne\nVerokannat ovat valmiit.\n")
    cockpit("snapshot", "--session", ClaudeAgent(repo.root).prompt("Add VAT").id)

    shown = cockpit("handoff", "show", "--for", reader).stdout

    assert "Verokannat ovat valmiit." in shown
    assert str(day_log(repo.project)) in shown


def test_status_gives_the_project_at_a_glance(repo, cockpit, handed_off):
    agent = ClaudeAgent(repo.root).prompt("Add VAT")
    repo.write("new.py", "")

    status = cockpit.json("status")

    assert [session["id"] for session in status["sessions"]] == [agent.id]
    assert status["needs_you"] == ["Blocked: The VAT number is missing"]
    assert "1 uncommitted file" in cockpit("status").stdout


@pytest.mark.parametrize("reader", ["session", "agent", "operator"])
def test_every_shape_works_in_an_empty_folder(cockpit, tmp_path, reader):
    assert tmp_path.name in cockpit("handoff", "show", "--for", reader, cwd=tmp_path).stdout
    assert "not a git repository" in cockpit("status", cwd=tmp_path).stdout
