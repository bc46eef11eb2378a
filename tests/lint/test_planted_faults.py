"""Claims that were true when they were written through the cockpit, and are then made false."""

from tests.lint.test_lint_wording import FALSE, cases

PLAIN = {
    "missing-path": [
        "This will break api/p{n}.py",
        "api/p{n}.py",
        "Aloita tiedostosta api/p{n}.py",
    ],
    "missing-branch": ["Pick up `feat/b{n}`", "Jatka haarassa feat/b{n}", "- b{n}: half done"],
}
WORDINGS = [
    (kind, case.replace("3fa{n:04}ab12", "{sha}").replace("3fa{n:04}", "{sha}"))
    for kind in ("missing-path", "missing-branch", "missing-command", "stale-ref", "broken-link")
    for case in [*cases(FALSE[kind]), *PLAIN.get(kind, ())]
]


def test_each_is_an_error_though_git_never_held_the_name(cockpit, repo):
    numbers = range(len(WORDINGS))
    repo.commit("Begin", {"api/a.py": "", "docs/a.md": "", "tests/a.py": "", "CLAUDE.md": ""})
    repo.git("switch", "-qc", "spike")
    shas = {n: repo.commit(f"Step {n}") for n in numbers if WORDINGS[n][0] == "stale-ref"}
    repo.git("switch", "-q", "main")
    parts = [case.format(n=n, sha=shas.get(n)) for n, (_, case) in enumerate(WORDINGS)]
    parts = [f"## Part {n}\n{part}\n".replace("⏎", "\n") for n, part in enumerate(parts)]
    text = repo.write("HANDOFF.md", "".join(parts)).read_text()
    forms = ("api/p{}.py", "api/p{}.sql", "docs/p{}.md", "tests/p{}.py", "p{}.md", "img/p{}.png")
    files = [name for n in numbers for form in forms if (name := form.format(n)) in text]
    forms = ("feat/b{}", "b{}", "alice/b{}")
    branches = [name for n in numbers for form in forms if (name := form.format(n)) in text]
    refs = [f"refs/heads/{name}" for name in (*branches, "alice/vat")]
    scripts = ", ".join(f'"t{n}": "x"' for n in numbers)
    targets = "".join(f"t{n}:\n" for n in numbers)
    manifests = {"Makefile": targets, "justfile": targets}
    manifests["package.json"] = f'{{"scripts": {{"start": "x", {scripts}}}}}'
    for name, content in (dict.fromkeys(files, "") | manifests).items():
        repo.write(name, content)
    for ref in refs:
        repo.git("update-ref", ref, "HEAD")
    assert cockpit("handoff", "add", "hints", "None").stderr == ""
    assert cockpit.json("lint")["findings"][0]["kind"] == "too-long"

    for name in [*files, *manifests]:
        (repo.root / name).unlink()
    for ref in [*refs, "refs/heads/spike"]:
        repo.git("update-ref", "-d", ref)

    lines = repo.read("HANDOFF.md").split("\n")
    titles = [(at, int(line[8:])) for at, line in enumerate(lines, 1) if line[:8] == "## Part "]
    errors = [it for it in cockpit.json("lint", exits=1)["findings"] if it["severity"] == "error"]
    caught = {max(title for title in titles if title[0] < it["line"])[1] for it in errors}
    assert [case for n, (_, case) in enumerate(WORDINGS) if n not in caught] == []
