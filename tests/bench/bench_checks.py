"""Lint on a usual page, and how its cost grows on a page full of false claims."""

from tests.bench.harness import BARE_PYTHON, COCKPIT, Command, Goal, race
from tests.support.repos import Repo

_CLAIMS = (
    "- Commit 3fa{n:04} moved api/old_{n}.py; see api/kept_{n}.py\n- Run `make test` in api/\n"
)


def project(folder, lines, files):
    repo = Repo.create(folder)
    numbers = range(lines // 2)
    tree = {f"api/kept_{n}.py": "" for n in range(files)} | {"Makefile": "test:\n"}
    page = "".join(
        _CLAIMS.format(n=n) + f"\nThe notes are in api/notes_{n}.md\n" * (n % 10 == 0)
        for n in numbers
    )
    repo.commit("Hand off", {"HANDOFF.md": page, **tree})
    return Command((COCKPIT, "lint"), cwd=repo.root, exits=1)


def run(bench):
    files = 1000 * bench.scale
    pages = [project(bench.folder / str(lines), lines, files) for lines in (60, 500, 2000)]
    bare, usual, long, longest = race(BARE_PYTHON, *pages, runs=5)
    assert "1,000 errors, 100 warnings" in longest.stdout, longest.stdout[-200:]
    yield Goal(
        f"lint, 60 lines, {files:,} files: CPU / bare Python", usual.cpu_ms / bare.cpu_ms, "×"
    )
    yield Goal("lint, 2,000 lines: CPU / bare Python", longest.cpu_ms / bare.cpu_ms, "×")
    yield Goal("lint, 2,000 lines: CPU / 500 lines", longest.cpu_ms / long.cpu_ms, "×", at_most=4)
