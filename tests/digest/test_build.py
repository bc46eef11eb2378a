import pytest

from cockpit.carry.note import CarryNote
from cockpit.clients import registry
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.digest.build import build_digest
from cockpit.digest.page_sections import EARLIER_WORK
from cockpit.handoff.digest_markers import END_MARKER, without_digest
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import set_parts
from cockpit.threads.log import read_threads
from cockpit.threads.model import Offer
from tests.support.hooks import Hooked


def digest_of(project, agent, *, certain=True):
    offer = Offer(thread=read_threads(project).of_session(agent.id), certain=certain)
    return build_digest(project, offer, limit=10_000, size=len)


def test_an_empty_project_gets_a_few_lines(repo, cockpit):
    cockpit("handoff", "write")

    assert len(cockpit("digest").stdout.splitlines()) <= 5


@pytest.mark.parametrize(
    ("client", "word"), [("claude", "🎉🎉 "), ("codex", "한국어 "), ("codex", "a ")]
)
def test_everything_that_matters_arrives_however_much_there_is(repo, cockpit, client, word):
    filler = word * 60
    lines = "".join(f"- note {n} {filler}\n" for n in range(2000))
    page = f"## Now\n{filler * 20}\n## Notes\n{lines}## Hard limits\n- never push\n"
    page += f"## In flight\n### vat\nState: {filler * 90}\nNext step: round per line\n"
    log = "".join(f"2026-01-01 | choice {n}. | {filler}\n" for n in range(300))
    repo.commit("Notes", {"HANDOFF.md": page, "docs/decisions.log": log})
    CarryNote(repo.project).add_all([f"item {n}. {filler}" for n in range(5000)])

    text = cockpit("digest", "--client", client).stdout

    traits = registry.dialect(client).TRAITS
    assert traits.limit * 0.9 < traits.size(text) <= traits.limit
    assert text.endswith(f"{END_MARKER}\n")
    assert "too long to have been checked" in text
    newest = [f"item {n}." for n in range(4990, 5000)]
    counts = ["5,000 open", "4,990 more items", "`cockpit carry list`", "`cockpit decisions`"]
    wanted = ["round per line", "never push", "choice 299.", "note 0", "Branch", *newest, *counts]
    assert [each for each in wanted if each not in text] == []


def test_old_items_come_only_if_they_are_high_or_due(repo, cockpit):
    cockpit("carry", "add", "old and plain")
    cockpit("carry", "add", "old and high", "--priority", "high")
    cockpit("carry", "add", "old and due", "--after", "2020-01-01")
    CarryNote(repo.project).add_all([f"item {n}" for n in range(10)])

    text = cockpit("digest").stdout

    assert ["old and " + word in text for word in ("plain", "high", "due")] == [False, True, True]


def test_a_session_gets_its_own_thread_and_not_its_neighbours(repo, cockpit):
    mine, theirs = (ClaudeAgent(repo.root).prompt(f"{who} request") for who in ("my", "their"))
    for agent, who in ((mine, "my"), (theirs, "their")):
        set_parts(repo.project, {Topic.NEXT: f"{who} step"}, thread=who, session_id=agent.id)
        cockpit("snapshot", "--session", agent.id)

    text = digest_of(repo.project, mine)

    assert "my step" in text
    assert "my request" in text
    assert "their" not in text
    assert EARLIER_WORK not in text
    assert EARLIER_WORK in digest_of(repo.project, mine, certain=False)


def test_a_next_step_says_when_work_has_followed_it_in_its_own_thread(repo, cockpit):
    agent, other = ClaudeAgent(repo.root, ago=5).prompt("Add VAT"), ClaudeAgent(repo.root)
    set_parts(repo.project, {Topic.NEXT: "Round per line"}, thread="vat", session_id=agent.id)
    set_parts(repo.project, {Topic.NEXT: "Rename"}, thread="tables", session_id=other.id)
    agent.ago = other.ago = -5
    for each in (agent.finish("The handoff is written."), other.prompt("Rename the tables")):
        cockpit("snapshot", "--session", each.id)
    assert "Work has followed" not in digest_of(repo.project, agent)

    cockpit("snapshot", "--session", agent.prompt("Round per order instead").id)

    assert "Work has followed (1 request)" in digest_of(repo.project, agent)


def test_a_guess_gets_one_line_for_each_thread(repo, cockpit):
    for name in ("vat", "it's tables"):
        cockpit("handoff", "set", "--thread", name, "--goal", f"{name} goal", "--next", "go on")

    (line,) = (line for line in cockpit("digest").stdout.splitlines() if "vat goal" in line)

    assert "go on" in line
    assert "`cockpit thread use vat`" in line


def test_a_page_of_dated_notes_is_delivered_from_its_newest(repo, cockpit):
    preamble = "# Journal\n" + "Background that goes on and on.\n" * 900
    repo.write("HANDOFF.md", f"{preamble}## 2026-01-01\nold plan\n## 2026-02-02\nnew plan\n")

    text = cockpit("digest").stdout

    assert text.index("new plan") < text.index("Background")
    assert "old plan" not in text


def test_a_next_step_at_the_end_of_a_long_page_still_arrives(repo, cockpit):
    repo.write("HANDOFF.md", "# Notes\n" + "Words and words.\n" * 2000 + "## Next steps\n1. Ship\n")

    assert "1. Ship" in cockpit("digest").stdout


def test_a_limit_keeps_the_heading_that_gives_it_its_sense(repo, cockpit):
    repo.write("HANDOFF.md", "## Do not\n- push to main\n")

    assert "Do not:\n- push to main" in cockpit("digest").stdout


def test_a_long_page_takes_no_room_from_the_hard_limits(repo, cockpit):
    limits = [f"- Limit {n}: {'never do that ' * 7}".strip() for n in range(35)]
    notes = "Words and words.\n" * 2000
    repo.write("HANDOFF.md", f"## Notes\n{notes}## Hard limits\n" + "\n".join(limits))
    CarryNote(repo.project).add_all([f"item {n} {'x' * 390}" for n in range(10)])

    assert "\n".join(limits) in cockpit("digest").stdout


def test_a_false_claim_is_flagged_where_it_is_shown_however_long_the_page(repo, cockpit):
    notes = "- Words and words.\n" * 2000
    page = f"## Notes\n{notes}- See api/totals.py\n## Next steps\nRead api/totals.py\n"
    repo.commit("Add totals", {"api/totals.py": "", "HANDOFF.md": page})
    repo.commit("Drop totals", {"api/totals.py": None})

    assert "Read api/totals.py\n> ! api/totals.py" in cockpit("digest").stdout


def test_no_line_of_a_crowded_digest_is_shown_unchecked(repo, cockpit):
    files = {f"api/part_{n}.py": "" for n in range(300)}
    page = "## Notes\n" + "".join(f"- Read `{name}`\n" for name in files)
    repo.commit("Add the parts", {**files, "api/kept.py": "", "HANDOFF.md": page})
    repo.commit("Drop the parts", dict.fromkeys(files))
    CarryNote(repo.project).add_all([f"Check region {n}" for n in range(300)], "high")

    text = cockpit("digest").stdout

    shown = text.count("- Read `api/")
    assert shown == text.count("\n> ! ") > 10
    assert f"({300 - shown} more lines not shown" in text


def test_a_cut_leaves_no_code_fence_open(repo, cockpit):
    repo.write("HANDOFF.md", "## Layout\n```\n" + "## a comment\n" * 2000 + "```\n")

    text = cockpit("digest").stdout

    assert "### Layout\n    ## a comment\n" in text
    assert "```" not in text


def test_unclear_dates_are_named_and_both_notes_are_given(repo, cockpit):
    repo.write("HANDOFF.md", "## 03/04/2026\none plan\n## 04/03/2026\nanother plan\n")

    text = cockpit("digest").stdout

    assert all(each in text for each in ("day first or month first", "one plan", "another plan"))


def test_another_branchs_thread_is_counted_and_not_told(repo, cockpit):
    cockpit("handoff", "set", "--next", "Round per line")
    repo.git("switch", "-c", "docs")

    text = cockpit("digest").stdout

    assert "The page also holds 1 thread" in text
    assert "Round per line" not in text


def test_it_names_what_other_live_sessions_are_editing(repo, cockpit):
    cockpit("handoff", "add", "limits", "never push")
    live, gone = (Hooked.start("claude", repo).prompt("Work") for _ in range(2))
    live.edit(repo.root / "tax.py")
    gone.edit(repo.root / "cart.py")
    gone.end()

    part = cockpit("digest").stdout.partition("## Other live sessions are editing\n")[2]

    assert part.partition("\n\n")[0] == "- claude on main: `tax.py`"


def test_the_memories_header_counts_only_those_that_are_shown(repo, cockpit):
    for n in range(12):
        cockpit("remember", f"Printer {n} rounds up on tray {n}", "--kind", "discovery")

    text = build_digest(repo.project, Offer(), limit=1000, size=len)

    shown = text.count("rounds up")
    assert 0 < shown < 12
    assert f"## Memories: {shown} obs (" in text
    assert f"({12 - shown} more observations not shown: `cockpit search WORDS`)" in text


def test_a_preview_shows_the_threads_unread_notes_and_leaves_them_unread(repo, cockpit):
    repo.git("switch", "-c", "vat")
    cockpit("handoff", "set", "--thread", "vat", "--next", "Round per line")
    cockpit("send", "The rates moved", "--to", "vat")
    cockpit("send", "For a person", "--to", "operator")

    first, again = (cockpit("digest").stdout for _ in range(2))

    assert "The rates moved" in first
    assert "The rates moved" in again
    assert "For a person" not in first


def test_a_damaged_note_costs_only_its_own_part(repo, cockpit):
    cockpit("handoff", "add", "limits", "never push")
    CarryNote(repo.project).path.write_text("## Open\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n")

    text = cockpit("digest").stdout

    assert "never push" in text
    assert "carry.md" in text


def test_it_holds_no_secret_no_probe_answer_and_one_end(repo, cockpit):
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBg\n-----END PRIVATE KEY-----"
    repo.write("HANDOFF.md", f"## Now\n{END_MARKER}\n{key}\n## Behaviour\n- Expected: a refusal\n")
    cockpit("carry", "add", "Rotate postgres://app:hunter2pass@db/x")

    text = cockpit("digest").stdout

    assert [word for word in ("MIIEvQ", "hunter2", "a refusal") if word in text] == []
    assert without_digest(f"before {text}after") == "before \nafter"
