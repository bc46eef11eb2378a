"""`cockpit lint` on whole pages."""

import os
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from cockpit.lint.run import lint_page
from cockpit.repo.git import Git


def kinds(findings):
    return [kind for kind, _, _ in findings]


def test_only_an_error_fails_unless_strict(cockpit, repo):
    repo.write("HANDOFF.md", "Rounding was fixed (3fa91c2)\n")
    assert "HANDOFF.md:1: warning 3fa91c2 is no commit" in cockpit("lint").stdout
    cockpit("lint", "--strict", exits=1)

    repo.write("NOTES.md", "3fa91c2 Add cart and tax\n")
    assert "--fix` mends 1" in cockpit("lint", "HANDOFF.md", "NOTES.md", exits=1).stdout


def test_no_page_blocks_no_commit_but_a_wrong_file_name_is_refused(cockpit, repo):
    assert "no handoff yet" in cockpit("lint").stderr
    assert "no file nope.md" in cockpit("lint", "nope.md", exits=1).stderr


def test_a_file_is_checked_against_the_repository_that_holds_it(cockpit, repo, tmp_path):
    page = repo.write("HANDOFF.md", "3fa91c2 Add cart and tax\n")

    assert cockpit.json("lint", page, cwd=tmp_path, exits=1)["findings"][0]["kind"] == "stale-ref"


def test_a_hash_of_digits_alone_can_be_a_pin(repo, lint):
    tree, sha, attempt = repo.git("rev-parse", "HEAD^{tree}"), "x", 0
    while not sha[:7].isdigit():
        sha = repo.git("commit-tree", tree, "-p", "HEAD", "-m", f"Try {(attempt := attempt + 1)}")
    repo.git("reset", "-q", sha)
    repo.commit("More", {"cart.py": "x"})

    assert lint(f"Shipped in {sha[:7]}\n") == []
    assert lint(f"HEAD: {sha[:7]}\n") == [("stale-head", 1, sha[:7])]


def test_a_pin_needs_neither_the_word_head_nor_a_branch(repo, lint):
    sha = repo.commit("Round tax per line", {"tax.py": "1"})
    repo.commit("More", {"cart.py": "x"})

    assert lint(f"We are at `{sha}`.\n") == [("stale-head", 1, sha)]
    assert lint(f"Branch main, commit {sha}\n") == [("stale-head", 1, sha)]


def test_a_bare_commit_field_is_a_pin_unless_it_belongs_to_a_piece_of_work(repo, lint):
    sha = repo.commit("Round tax per line", {"tax.py": "1"})
    later = repo.commit("More", {"cart.py": "x"})

    assert lint(f"# Notes\nCommit: {sha}\n") == [("stale-head", 2, sha)]
    assert lint(f"# Notes\n## Git\n- **Commit:** `{sha}`\n") == [("stale-head", 3, sha)]
    assert lint(f"# Notes\n## Rounding\nCommit: {sha}\n") == []
    assert lint(f"# Notes\n- Commit: {sha}\n- Commit: {later}\n") == []


def test_of_many_pins_of_one_branch_only_the_newest_counts(repo, lint):
    shas = [repo.commit("Work", {"tax.py": str(number)}) for number in range(4)]

    assert lint("".join(f"- main @ {sha}\n" for sha in shas[:3])) == [("stale-head", 3, shas[2])]
    assert lint("".join(f"- main @ {sha}\n" for sha in shas)) == []


def test_a_hash_that_dates_a_section_or_opens_a_list_is_no_pin(repo, lint):
    old, older, _ = (repo.commit("Work", {"tax.py": str(number)}) for number in range(3))

    assert lint(f"## Rounding (main @ {old})\n") == []
    assert lint(f"Notable on `main` at {old}, {older}, {older}\n") == []
    assert lint(f"## Current state (main @ {old})\n") == [("stale-head", 1, old)]


def test_a_path_may_begin_with_the_repositorys_name(repo, lint):
    name = repo.root.name
    repo.commit("Add", {f"{name}/a.py": ""})

    assert lint(f"See {name}/tax.py and {name}/vat.py\n") == [("missing-path", 1, f"{name}/vat.py")]


def test_a_clone_that_lacks_a_files_content_is_still_linted(repo, lint):
    repo.commit("Add", {"big.bin": "lost", "HANDOFF.md": "Continue on branch feat/a in api/a.py\n"})
    blob = repo.git("rev-parse", "HEAD:big.bin")
    repo.git("rm", "-q", "big.bin")
    repo.write("small.bin", "kept")
    repo.git("add", "small.bin")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()

    assert kinds(lint()) == ["missing-branch"]


def test_an_amended_commit_is_stale_though_its_object_lingers(repo, lint):
    old = repo.commit("Round tax per line", {"tax.py": "1"})
    repo.write("tax.py", "2")
    repo.git("commit", "-qa", "--amend", "--no-edit")

    assert lint(f"{old} Round tax per line\n") == [("stale-ref", 1, old)]


def test_a_stashed_commit_and_a_tree_are_not_stale(repo, lint):
    for attempt in "12":
        repo.write("tax.py", attempt)
        repo.git("stash", "-q")
    stashed, tree = repo.git("rev-parse", "stash@{1}", "HEAD^{tree}").split()

    assert lint(f"Parked in commit {stashed}\n\nSHA: {tree}\n") == []


def test_front_matter_gives_a_branch_and_a_pin_unless_the_prose_does(repo, lint):
    sha = repo.commit("Round tax per line", {"tax.py": "1"})
    repo.commit("More", {"cart.py": "x"})
    fields = f'branch: feat/vat\nlast_commit: "{sha}"\nsessionId: 7c3e9a1\nbefore:\n  branch: a/1'
    page = f"---\n{fields}\n---\n"

    assert lint(page) == [("missing-branch", 2, "feat/vat"), ("stale-head", 3, sha)]
    assert lint(f"{page}On branch feat/vat\n")[1:] == [("missing-branch", 8, "feat/vat")]
    assert lint("---\nBranch: feat/vat\n---\n") == [("missing-branch", 2, "feat/vat")]
    assert lint("---\nrepo: acme/billing\nbranch: feat/vat\n---\n") == []


def test_the_top_of_a_log_is_no_pin(repo, lint):
    old, new, _ = (repo.commit("Work", {"tax.py": str(number)}) for number in range(3))

    assert lint(f"## Latest commit\n- `{new}` Work\n") == [("stale-head", 2, new)]
    assert lint(f"## Latest commit\n- `{new}` Work\n- `{old}` Work\n") == []


def test_a_file_that_git_held_is_no_placeholder(repo, lint):
    page = "See api/my_cart.py and api/my_plugin.py\n"
    repo.commit("Hand off", {"HANDOFF.md": page, "api/my_cart.py": "", "api/a.py": "1"})
    repo.commit("Drop the cart", {"api/my_cart.py": None})

    assert lint() == [("missing-path", 1, "api/my_cart.py")]


def test_a_missing_branch_names_its_merge_and_a_missing_file_its_namesake(cockpit, repo):
    repo.git("switch", "-qc", "feat/vat")
    repo.commit("Add VAT", {"api/src/vat.py": ""})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "feat/vat")
    repo.git("branch", "-qd", "feat/vat")
    repo.write("HANDOFF.md", "Continue on branch feat/vat\n\nSee api/vat.py\n")

    branch, path = cockpit.json("lint", exits=1)["findings"]
    assert branch["message"].endswith(f"{repo.git('rev-parse', 'HEAD')[:7]} merged it")
    assert path["fix"].startswith("Did you mean api/src/vat.py?")


def test_a_page_with_a_table_of_repositories_may_name_their_commits_and_files(repo, lint):
    repo.commit("Add", {"api/a.py": ""})
    claims = "Landed in commit 3fa91c2. See api/b.py.\n\n| Repo | State |\n|---|---|\n"

    assert kinds(lint(f"{claims}| {repo.root.name} | green |\n")) == ["stale-ref", "missing-path"]
    assert lint(f"{claims}| billing | green |\n") == []


def test_a_section_about_another_tree_may_name_its_commits_and_branches(repo, lint):
    repo.commit("Hand off", {"HANDOFF.md": "## App\nweb/a.ts, web/b.ts, web/c.ts, tax.py\n"})
    repo.commit("Add", {"vat.py": "", "tip.py": ""})
    repo.commit("Drop tax", {"tax.py": None})
    claims = "Landed in commit 3fa91c2 on branch feat/a.\n"
    claims += "## Cart\ncart.py, vat.py, tip.py: fixed by 3fa91c3.\n"

    assert lint(repo.read("HANDOFF.md") + claims) == [
        ("missing-path", 2, "tax.py"),
        ("stale-ref", 5, "3fa91c3"),
    ]


@pytest.mark.parametrize(
    "elsewhere", ["See ../pay-gateway", "pay-gateway @ `main` 77c01de", "The pay-gateway repo"]
)
def test_another_repository_is_known_by_its_name_wherever_it_stands(repo, lint, elsewhere):
    repo.commit("Add", {"api/a.py": ""})
    page = f"{elsewhere}\n## Bugs\nTwo in pay-gateway. Both old.\n- api/b.py\n\nSee api/c.py\n"

    assert lint(page) == [("missing-path", 6, "api/c.py")]


def test_each_of_many_unknown_commits_is_flagged_on_its_own_line(lint):
    page = "".join(f"- 3fa91c{number} Work\n" for number in range(6))

    assert lint(page) == [("stale-ref", number + 1, f"3fa91c{number}") for number in range(6)]


@pytest.mark.parametrize("top", ["Next: create web", "dist", "lib"])
def test_planned_ignored_and_deleted_folders_are_no_other_tree(repo, lint, top):
    names = [f"{top}/{name}.ts" for name in "abc"]
    gone = dict.fromkeys(f"lib/{name}.ts" for name in "abc")
    page = "".join(f"- {name}\n" for name in names) + "- On branch feat/a\n"
    repo.commit("Hand off", {"HANDOFF.md": page, ".gitignore": "dist\n", **dict.fromkeys(gone, "")})
    repo.commit("Drop", gone)

    assert lint()[-1:] == [("missing-branch", 4, "feat/a")]


def test_a_path_named_five_times_is_one_finding(repo, lint):
    repo.commit("Hand off", {"HANDOFF.md": "# Notes\n" + "See tax.py.\n" * 4 + "[t](tax.py)\n"})
    repo.commit("Drop tax", {"tax.py": None})

    assert lint() == [("missing-path", 2, "tax.py")]


def test_a_file_named_in_two_ways_is_one_finding(repo, lint):
    repo.commit("Hand off", {"HANDOFF.md": "See api/vat.py\n\nEdit vat.py\n", "api/vat.py": ""})
    repo.commit("Drop VAT", {"api/vat.py": None})

    assert lint() == [("missing-path", 1, "api/vat.py")]


def test_a_removal_inside_a_file_does_not_excuse_the_loss_of_the_file(repo, lint):
    page = "- tax.py: removed the old rates\n- cart.py: removed\n- Never delete lib/\n"
    repo.commit("Hand off", {"HANDOFF.md": page, "lib/a.py": ""})
    repo.commit("Purge", {"tax.py": None, "cart.py": None, "lib/a.py": None})

    assert lint() == [("missing-path", 1, "tax.py"), ("missing-path", 3, "lib/")]


def test_a_line_that_was_only_reworded_after_the_deletion_is_still_false(repo, lint):
    repo.commit("Hand off", {"HANDOFF.md": "The rates for each region are in tax.py\n"})
    repo.commit("Drop tax", {"tax.py": None})
    repo.commit("Reword", {"HANDOFF.md": "The VAT rates for each region are in tax.py\n"})

    assert lint() == [("missing-path", 1, "tax.py")]


def test_an_uncommitted_page_dates_from_when_it_was_saved(repo, lint):
    page = repo.write("HANDOFF.md", "tax.py poistettu\n")
    (repo.root / "tax.py").unlink()
    repo.git(
        "commit", "-qam", "Drop tax", env={"GIT_COMMITTER_DATE": f"{int(time.time()) + 60} +0000"}
    )
    assert lint() == [("missing-path", 1, "tax.py")]

    os.utime(page, (time.time() + 120,) * 2)
    assert lint() == []


def test_a_page_in_the_notes_is_checked_too(cockpit, repo, lint):
    cockpit("handoff", "set", "--next", "Round per line in tax.py")
    repo.commit("Drop tax", {"tax.py": None})

    assert kinds(lint()) == ["missing-path"]


def test_a_shallow_clone_is_quiet_about_what_it_cannot_see(repo, lint, tmp_path):
    first = repo.git("rev-parse", "--short", "HEAD")
    repo.git("branch", "feat/vat")
    repo.commit("Add", {"api/a.py": "", "api/b.py": ""})
    page = f"Landed in commit {first} on branch feat/vat. api/b.py poistettu. [x](nope.md)\n"
    repo.commit("Hand off", {"HANDOFF.md": page, "api/b.py": None})

    assert kinds(lint(cwd=repo.clone(tmp_path / "ci", "--depth=1").root)) == ["broken-link"]


def test_a_plain_folder_and_a_repository_with_no_commit_are_linted(repo, lint, tmp_path):
    empty, plain = type(repo).create(tmp_path / "empty").root, tmp_path / "plain"
    plain.mkdir()
    for folder in (empty, plain):
        (folder / "HANDOFF.md").write_text("[x](nope.md), a/b.py. Everything is pushed.\n")
        assert kinds(lint(cwd=folder)) == ["broken-link"]


def test_everything_is_committed_is_checked_but_the_page_does_not_count(repo, lint):
    assert lint("Everything is committed.\n") == []
    repo.write("cart.py", "changed")

    assert lint() == [("not-committed", 1, "Everything is committed")]
    assert lint("Not everything is committed. Working tree clean except cart.py.\n") == []


def test_pushed_is_checked_but_the_pages_own_commit_does_not_count(repo, lint, tmp_path):
    clone = repo.clone(tmp_path / "clone")
    clone.commit("Hand off", {"HANDOFF.md": "All work is committed and pushed.\n"})
    assert lint(cwd=clone.root) == []
    clone.commit("More", {"cart.py": "x"})

    assert kinds(lint(cwd=clone.root)) == ["not-pushed"]


def test_a_block_edited_by_hand_is_found_and_an_old_one_is_not(cockpit, repo, lint):
    cockpit("init")
    repo.commit("More", {"cart.py": "x"})
    assert lint() == []

    assert "edited-block" in kinds(lint(repo.read("HANDOFF.md").replace("Add cart", "Add kart")))


def test_a_secret_is_reported_and_never_repeated(cockpit, repo, lint):
    page = "# Notes\npostgres://shop:hunter2secret@db/shop\nAPI_TOKEN=your-token-here\n"
    page += "DB_PASSWORD=REPLACE_WITH_STRONG_PASSWORD\nSMTP_PASSWORD=FROM_THE_VAULT\n"

    assert lint(page) == [("secret", 2, "[redacted]")]
    assert "hunter2" not in cockpit("lint").output + cockpit("lint", "--json").output


def test_length_is_advice(cockpit, lint):
    assert kinds(lint("## Now\n" + "Six more\n" * 100)) == ["now-too-long", "too-long"]
    cockpit("lint", "--strict")
    assert lint("Une ligne\n" * 100) == []


def test_items_that_left_a_list_are_offered_for_review(cockpit, repo):
    items = ["Rotate the staging password", "Split the tax tables", "Rename the cart module"]
    repo.commit("Hand off", {"HANDOFF.md": "## Next\n" + "".join(f"- {i}\n" for i in items)})
    repo.write(
        "HANDOFF.md", "## Next\n- Split the tax tables by region\n- Rename the cart module\n"
    )

    [finding] = cockpit.json("lint", "--strict")["findings"]
    assert finding["message"].endswith("1 open item left the page in its last change: " + items[0])


@pytest.mark.parametrize(
    ("page", "left"),
    [
        ("[a](a.md) <!-- lint: ignore -->\n[b](b.md)\n", ["b.md"]),
        ("<!-- lint: ignore -->\n[a](a.md)\n[b](b.md)\n", ["b.md"]),
        ("[a](a.md) [b](b.md) <!-- lint: ignore a.md -->\n", ["b.md"]),
        ("[a](a.md) <!-- lint: ignore stale-ref -->\n", ["a.md"]),
        ("<!-- lint: ignore -->\n```\ngit switch feat/a\n```\n", []),
        ("<!-- lint: ignore too-long -->\n" + "x\n" * 200, []),
    ],
)
def test_a_comment_silences_a_finding(lint, page, left):
    assert [token for _, _, token in lint(page)] == left


def test_fix_changes_the_tokens_and_no_other_byte(cockpit, repo, lint):
    page = "\ufeff3fa91c2 Add cart and tax\r\n\r\nSee tax.py, tax.py and syntax.py.\r\n[x](no.md)"
    sha = repo.git("rev-parse", "--short", "HEAD")
    repo.commit("Hand off", {"HANDOFF.md": page})
    repo.git("mv", "tax.py", "vat.py")

    cockpit("lint", "--fix")

    mended = page.replace("3fa91c2", sha).replace(" tax.py", " vat.py")
    assert (repo.root / "HANDOFF.md").read_bytes() == mended.encode()
    assert lint() == [("broken-link", 4, "no.md")]


def test_a_long_page_takes_no_more_git_calls_than_a_short_one(repo, lint, monkeypatch):
    calls, run = [], Git.run
    monkeypatch.setattr(Git, "run", lambda *given, **more: calls.append(1) or run(*given, **more))
    pin = repo.git("rev-parse", "--short", "HEAD")

    def calls_for(count):
        claims = "- commit 3fa{n:04}, api/g{n}.py, api/n{n}.py\n- branch feat/b{n}; HEAD: {pin}\n"
        page = "".join(claims.format(n=n, pin=pin) for n in range(count))
        files = {f"api/g{n}.py": str(n) for n in range(count)}
        repo.commit("Hand off", {"HANDOFF.md": f"# {count}\n{page}", "api/keep.py": "", **files})
        repo.commit("Purge", dict.fromkeys(files))
        calls.clear()
        assert len(lint()) >= 3 * count
        return len(calls)

    calls_for(1)  # Both pages then have an earlier revision.
    assert calls_for(2) == calls_for(40) <= 25


def test_a_page_of_endless_claims_is_refused(cockpit, repo):
    repo.write("HANDOFF.md", "3fa91c2 " * 10_001)

    assert "over 10,000 claims" in cockpit("lint", exits=1).stderr


def test_links_and_manifests_never_lead_outside(repo, lint, tmp_path):
    (tmp_path / "package.json").write_text('{"scripts": {"outside-name": "x"}}')
    (repo.root / "package.json").symlink_to(tmp_path / "package.json")
    (repo.root / "out").symlink_to(tmp_path)

    assert lint("npm run outside-nam, out/a.py, [a](out/a.md), [b](../b.md)\n") == []


PIECES = [*"`*[]()|<>~:.-/\\ \n\0é设", "```", "3fa91c2", "tax.py", "branch ", "make ", "## ", "../"]


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), min_size=30, max_size=200).map("".join))
def test_any_text_gives_findings_on_its_own_lines(repo, text):
    page = Page(repo.write("HANDOFF.md", text), text)

    for finding in lint_page(Facts(repo.project, page=page)):
        assert finding.token in page.lines[finding.line - 1]
