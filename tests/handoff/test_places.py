"""Which file is the page."""

import pytest

from tests.support.hooks import Hooked

PAGE = "# Handoff\n\n## State\nGoods are taxed.\n\n## Next steps\n- {}\n"
MANUAL = (
    "# Handoff\n\nA handoff passes a call to another agent.\n\n## Usage\nCall `handoff()`.\n\n"
    "## Next steps\n- Read about guardrails\n"
)
FEATURE = "# Human handoff\n\nThe bot passes a chat to a person when asked twice.\n\n"


def in_use(repo, cockpit, **options):
    path = cockpit.json("handoff", "show", **options)["path"]
    return "notes" if path.startswith(str(repo.project.notes)) else path[len(f"{repo.root}/") :]


@pytest.mark.parametrize(
    "name",
    [
        ".claude/HANDOFF.md",
        ".claude/handoff.md",
        ".ai/HANDOFF.md",
        ".agents/session-handoff.md",
        "AI_HANDOFF.md",
        "HANDOVER.md",
        "docs/handoff.md",
        "docs/SESSION-HANDOFF.md",
        "context/handoff.md",
        "HANDOFF-2026-12-20.md",
        "thoughts/shared/handoffs/2026-12-20_vat.md",
    ],
)
def test_the_usual_names_and_places_are_read_and_written(repo, cockpit, name):
    repo.write(name, PAGE.format("round per line"))

    assert "round per line" in cockpit("digest").stdout
    cockpit("handoff", "add", "blockers", "no rate for Malta")
    assert "Malta" in repo.read(name)


def test_of_a_folder_of_dated_handoffs_the_latest_is_the_page(repo, cockpit):
    names = ["20261220T0900-b", "2026-12-20_14-05-a", "vat-2026-02-01", "TEMPLATE", "README"]
    for name in names:
        repo.write(f"docs/handoffs/{name}.md", PAGE.format(f"step of {name}"))

    assert in_use(repo, cockpit) == "docs/handoffs/2026-12-20_14-05-a.md"
    assert cockpit("digest").stdout.count("step of") == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("docs/handoff.md", MANUAL),
        ("docs/HANDOFF.md", MANUAL),
        ("handoff.md", MANUAL),
        (
            "docs/handoff.md",
            "# Handoff\nStatus: stable\nDate: 2026-01-02\n\nIt passes a call on.\n",
        ),
        ("docs/agent-handoff.md", FEATURE),
        ("docs/SESSION_HANDOFF.md", MANUAL),
        ("docs/handoff.md", FEATURE + "## Goal\nNo caller waits.\n\n## Status\nIn beta.\n"),
        ("docs/handoff.md", MANUAL + "\n## Status\nIn beta.\n"),
        ("docs/HANDOFF.md", "---\nsidebar_position: 3\n---\n" + PAGE),
        ("docs/handoffs.md", PAGE),
        (".claude/commands/handoff.md", PAGE),
        ("DESIGN_HANDOFF.md", PAGE),
    ],
)
def test_documentation_is_not_written_into(repo, cockpit, name, text):
    path = repo.write(name, text)

    cockpit("handoff", "set", "--next", "Round per line", cwd=path.parent)

    assert path.read_text() == text
    assert in_use(repo, cockpit) == "notes"


def test_a_name_in_capitals_is_documentation_if_the_product_has_such_a_feature(repo, cockpit):
    repo.commit("Add", {"docs/HANDOFF.md": FEATURE, "scripts/handoff.py": ""})
    assert in_use(repo, cockpit) == "docs/HANDOFF.md"

    repo.commit("Add the feature", {"bot/handoff/queue.py": ""})
    assert in_use(repo, cockpit) == "notes"


@pytest.mark.parametrize(
    "text",
    [
        "# Session 254: a smaller speech model\n\nSwapped the model.\n",
        "# Übergabe 20.12.2026\n\nDie Steuer fehlt noch.\n",
        "# Tax\n\n## Snapshot\n\nThe rates came with `{commit}`.\n",
        "# {project} handoff\n\n## Snapshot\n\nThe rates are in.\n",
    ],
)
def test_a_handoff_among_the_docs_is_known_by_its_title_or_a_commit(repo, cockpit, text):
    commit = repo.git("rev-parse", "--short", "HEAD").strip()
    repo.write("docs/handoff.md", text.format(commit=commit, project=repo.root.name))

    assert in_use(repo, cockpit) == "docs/handoff.md"


def test_a_file_that_was_passed_over_is_named_with_the_way_to_choose_it(repo, cockpit):
    repo.write("docs/handoff.md", MANUAL)
    command = cockpit("status").stdout.split("If it is the handoff: `cockpit ")[1].split("`")[0]

    cockpit(*command.split())

    assert in_use(repo, cockpit) == "docs/handoff.md"


def test_with_several_pages_the_one_in_use_is_named(repo, cockpit):
    for name in (".claude/HANDOFF.md", "HANDOFF.md"):
        repo.write(name, PAGE.format(name))

    for reader in ("digest", "status"):
        shown = cockpit(reader).stdout
        assert "The page in use is HANDOFF.md." in shown
        assert "another page, .claude/HANDOFF.md." in shown


def test_a_page_in_a_less_usual_place_does_not_displace_the_one_in_the_notes(repo, cockpit):
    cockpit("handoff", "set", "--next", "Round per line")
    repo.write(".claude/HANDOFF.md", "## Rules\n- No new servers\n")

    assert in_use(repo, cockpit) == "notes"
    assert "No new servers (from .claude/HANDOFF.md)" in cockpit("digest").stdout


def test_a_package_has_its_own_page_and_the_roots_limits(repo, cockpit):
    repo.write("HANDOFF.md", PAGE.format("release") + "## Rules\n- No new servers\n")
    repo.write("packages/api/HANDOFF.md", PAGE.format("round per line"))
    inside = repo.write("packages/api/src/tax.py", "").parent
    neighbour = repo.write("packages/web/app.js", "").parent

    digest = cockpit("digest", cwd=inside).stdout

    assert "round per line" in digest
    assert "No new servers" in digest
    assert in_use(repo, cockpit, cwd=neighbour) == "HANDOFF.md"
    assert "packages/api/HANDOFF.md" in cockpit("digest").stdout


@pytest.mark.parametrize("folder", [".", "packages/api"])
def test_a_session_gets_its_thread_back_from_a_page_that_is_not_in_use(repo, cockpit, folder):
    session = Hooked.start("claude", repo).work("Add VAT")
    repo.write("packages/api/HANDOFF.md", PAGE.format("release"))
    cockpit("handoff", "set", "--next", "Round half up", cwd=folder, env=session.shell)
    repo.write("HANDOFF.md", PAGE.format("log in"))

    assert "Next step: Round half up" in session.compact().digest


@pytest.mark.parametrize(
    ("setting", "expected"),
    [("plans/STATUS.md", "plans/STATUS.md"), ("log", "log/2026-12-20.md"), ("notes", "notes")],
)
def test_the_setting_chooses_the_page(repo, cockpit, setting, expected):
    for name in ("HANDOFF.md", "log/2026-12-19.md", "log/2026-12-20.md"):
        repo.write(name, PAGE.format(name))
    cockpit("config", "set", "page", setting, "--project")

    cockpit("handoff", "add", "blockers", "no rate for Malta")

    assert in_use(repo, cockpit) == expected
    assert "Malta" in cockpit("digest").stdout


@pytest.mark.parametrize("setting", [".env", "private/diary.md", "private", "../x.md", ".git/x.md"])
def test_a_cloned_setting_cannot_name_a_private_file(repo, cockpit, setting):
    repo.commit("Set", {".cockpit.toml": f'page = "{setting}"\n', ".gitignore": ".env\nprivate\n"})
    names = (".env", "private/diary.md", "private/2026-12-20.md", "../x.md", ".git/x.md")
    paths = [repo.write(name, "walrus\n") for name in names]

    assert "walrus" not in cockpit("digest").stdout
    cockpit("handoff", "set", "--now", "x", exits=1)
    assert {path.read_text() for path in paths} == {"walrus\n"}


@pytest.mark.parametrize("target", [".env", "untracked.md"])
@pytest.mark.parametrize(
    ("link", "writer"),
    [
        ("HANDOFF.md", "handoff set --next x"),
        (".claude/HANDOFF.md", "handoff write"),
        ("docs/decisions.log", "decide x --why y"),
        (".gitattributes", "init"),
        ("AGENTS.md", "behaviour agree --force"),
        (".agents/habits.toml", "behaviour add brief --when asked --do less"),
        (".cockpit.toml", "config set warn_at 0.5 --project"),
    ],
)
def test_a_link_to_a_file_that_git_does_not_track_is_refused(repo, cockpit, link, writer, target):
    (repo.root / link).parent.mkdir(exist_ok=True)
    (repo.root / link).symlink_to("../" * link.count("/") + target)
    repo.commit("Link", {".gitignore": ".env\n"})
    private = repo.write(target, text := 'walrus = "2026-12-20 | walrus | walrus"\n')

    assert "walrus" not in cockpit("digest").output
    assert "link" in cockpit(*writer.split(), exits=1).stderr
    assert private.read_text() == text


def test_a_link_to_a_tracked_file_is_followed(repo, cockpit):
    (repo.root / "HANDOFF.md").symlink_to("plans/now.md")
    repo.commit("Link", {"plans/now.md": PAGE.format("round per line")})

    cockpit("handoff", "add", "blockers", "no rate for Malta")

    assert "Malta" in repo.read("plans/now.md")
