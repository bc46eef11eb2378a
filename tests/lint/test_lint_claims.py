"""What real handoffs say, against one repository with a past. Each line is linted on its own."""

import shutil

import pytest

from cockpit.lint.run import lint_page, open_page
from tests.support.homes import move_into
from tests.support.repos import Repo

LONG_AGO = "2020-01-01T12:00:00"
ERROR, WARNING = "error", "warning"

FALSE = [
    ("`3fa91c2` fix: round tax per line", "stale-ref", ERROR, "3fa91c2", "{titled}"),
    ("- fix: round tax per (3fa91c3)", "stale-ref", ERROR, "3fa91c3", "{titled}"),
    ('| 3fa91c4 | "Fix: round tax per li…" |', "stale-ref", ERROR, "3fa91c4", "{titled}"),
    ("3fa91d1 (HEAD) Round tax per line", "stale-ref", ERROR, "3fa91d1", "{titled}"),
    ("Landed in commit 3fa91c5", "stale-ref", ERROR, "3fa91c5", "no commit"),
    ("已在提交3fa91c6中修复", "stale-ref", ERROR, "3fa91c6", "no commit"),
    ("See api/cart and commit 3fa91c7", "stale-ref", ERROR, "3fa91c7", "no commit"),
    ("- Landed 3fa91c8a41b0", "stale-ref", WARNING, "3fa91c8a41b0", "no commit"),
    ("HEAD: {pin0}", "stale-head", WARNING, "{pin0}", "3 commits"),
    ("Trunk sits at {pin1}", "stale-head", WARNING, "{pin1}", "3 commits"),
    ("trunk @ `{pin2}`", "stale-head", WARNING, "{pin2}", "trunk"),
    ("**Último commit:** {pin3}", "stale-head", WARNING, "{pin3}", "3 commits"),
    ("Start in api/cart/sums.py", "missing-path", ERROR, "api/cart/sums.py", "api/cart/vat.py"),
    ("Workers live in services/mailer.", "missing-path", ERROR, "services/mailer", "{purge}"),
    ("请先看`prices.py:12`文件", "missing-path", ERROR, "prices.py", "{purge}"),
    ("入口在api/door.py里", "missing-path", ERROR, "api/door.py", "{purge}"),
    ("Read `docs/old plan.md`", "missing-path", ERROR, "docs/old plan.md", "{purge}"),
    ("totals.py → api/hop.py → totals.py", "missing-path", ERROR, "api/hop.py", "{purge}"),
    ("Remove the flag in api/flags.py", "missing-path", ERROR, "api/flags.py", "{purge}"),
    ("The runbook is docs/oncall.md", "missing-path", WARNING, "docs/oncall.md", "not exist"),
    ("See **docs/alerts.md**.", "missing-path", WARNING, "docs/alerts.md", "not exist"),
    ("Read docs/rota.md before you write code", "missing-path", WARNING, "docs/rota.md", "not ex"),
    ("The new importer lives in api/load.py", "missing-path", WARNING, "api/load.py", "not exist"),
    (r"See `api\_fees.py`", "missing-path", WARNING, r"api\_fees.py", "not exist"),
    ("Rates: api/rates.json", "missing-path", WARNING, "api/rates.json", "not exist"),
    ("Next: fix rounding in api/round.py", "missing-path", WARNING, "api/round.py", "not exist"),
    ("Start in api/early.py", "missing-path", WARNING, "api/early.py", "deleted"),
    ("Fixtures: tests/golden/*.xml", "missing-path", WARNING, "tests/golden/*.xml", "no file"),
    ("bash tools/reset.sh", "missing-path", ERROR, "tools/reset.sh", "{purge}"),
    ("`sh tools/early.sh`", "missing-path", ERROR, "tools/early.sh", "deleted"),
    ("[risks](risks.md#top)", "broken-link", WARNING, "risks.md#top", "docs/risks.md"),
    ("[api/cart/x.py](../api/cart/x.py)", "broken-link", WARNING, "../api/cart/x.py", "x.py"),
    ("Continue on branch feat/vat", "missing-branch", WARNING, "feat/vat", "no branch"),
    ("**Branch:** `spike` (not merged yet)", "missing-branch", WARNING, "spike", "no branch"),
    ("The work is on `feat/duty`.", "missing-branch", WARNING, "feat/duty", "no branch"),
    ("It all sits on the `tariffs` branch", "missing-branch", WARNING, "tariffs", "no branch"),
    ("Switch to fix/zero", "missing-branch", WARNING, "fix/zero", "no branch"),
    ("On branch feat/a1 (tests were green)", "missing-branch", WARNING, "feat/a1", "no branch"),
    ("`git switch fix/cents`", "missing-branch", WARNING, "fix/cents", "no branch"),
    ("当前分支：feat/tax", "missing-branch", WARNING, "feat/tax", "no branch"),
    ("## Pin\nLatest commit at time of writing: {pin4}", "stale-head", WARNING, "{pin4}", "3 comm"),
    ("pnpm run e2ee", "missing-command", WARNING, "pnpm run e2ee", "nearest is e2e"),
    ("`make seed`", "missing-command", WARNING, "make seed", "nearest is seeds"),
    ("Run make reseed first", "missing-command", WARNING, "make reseed", "no target"),
    ("运行make demo即可", "missing-command", WARNING, "make demo", "no target"),
    ("`make mock` (no network needed)", "missing-command", WARNING, "make mock", "no target"),
    ("`DEBUG=1 just bench`", "missing-command", WARNING, "just bench", "no recipe"),
    ("`npm ci && npm run smoke`", "missing-command", WARNING, "npm run smoke", "no script"),
    ("`cd web && npm run db`", "missing-command", WARNING, "npm run db", "no script"),
    ("`yarn test:unit`", "missing-command", WARNING, "yarn test:unit", "no script"),
]

TRUE_OR_UNDECIDED = [
    "Needs billing-sdk 77c01de",
    "Needs billing-sdk at commit 77c01de",
    "```\ncd ../billing-sdk\ngit show 77c01de\nnpm run publish\n```",
    "Pinned in the billing repo, which\nwe follow, to commit 77c01de",
    "(server {titled}, mobile 77c01de)",
    "web: {titled}, mobile: 77c01de",
    "Requires ledgerkit at 77c01de",
    "Run 550e8400-e29b-41d4-a716-446655440000, job-9e1f03ab77, sha256:9e1f03ab77aa",
    "Colour #ffaa00cc since 20270114, see https://example.com/commit/77c01de",
    "The database is at alembic head `73c79267ec74`",
    "Session id: 9e1f03ab",
    "1334314000123 - Round tax per line",
    "HEAD: {purge}",
    "Fixed by {pin4}",
    "review {pin4}..HEAD",
    "Branched from trunk at {pin4}",
    "review/refunds is at {side}",
    "The fix is on trunk ({pin4})",
    "totals.py, cart/totals.py:88, totals.py::test_vat",
    "```\napi/\n└── cart/\n    └── totals.py\n```",
    "Removed api/legacy.py",
    "api/legacy.py poistettu",
    "old.py → totals.py",
    "Deleted, since nothing\nimports it: api/never.py",
    "Next: add api/returns.py",
    "api/returns.py (to write)",
    "api/returns.py (not written yet)",
    "We still need an api/returns.py",
    "The importer will live in api/returns.py",
    "A plugin goes like api/my_plugin.py",
    "To create:\n\n- api/returns.py\n- api/labels.py",
    "api/refunds.py, waiting in review",
    "coverage/index.html, api/secrets.toml, docs/scratch.md",
    "Each run leaves summary.csv",
    "```ts\n// api/cron.ts\nexport const hourly = true\n```",
    "Next: the simulator (`api/simulate.py`)",
    "The parser gains an `is_float` branch, and the `else` branch logs",
    "`git push origin feature-name`",
    r"/srv/shop/app.ini, ~/notes/a.md, E:\My Code\api\a.md, /Users/me/Old api/a.py",
    "api/<date>_x.sql, api/{{id}}.pdf, docs/day-NN.md, api/{{a,b}}.py",
    "app/[slug]/view.tsx, app/(shop)/page.tsx, app/[slug]/*.tsx, tests/golden/*.json",
    "GET /v2/carts, /deploy, Vue.js, @acme/ui, acme/shop, image/png, api/web/worker split",
    r"api\cart\totals.py, `docs/設計.md`, API/Cart/Totals.py",
    "[plan](plan.md), [mine](my%20plan.md), [mine](<my plan.md>), [up](#top)",
    "[board](https://example.com/b), `[x](nope.md)`, handlers[0](event), [route](/pricing)",
    "Continue on branch feat/remote",
    "Das Originalrepo steht auf 77c01de",
    "`git tag v0.3.0 && git push origin v0.3.0`",
    "Merged branch feat/old",
    "Open a branch feat/returns for it",
    "`git push origin vX.Y.Z`",
    "Work on fix/retry logic",
    "There is no `make docs`",
    "`git switch -c feat/refunds`, then `git push -u origin feat/refunds`",
    "docs/api, fix/retry logic, branch protection is on",
    "`cd web && pnpm run e2e`, `pnpm run e2e`",
    "`pnpm run db migrate`, `pnpm install`, make sure it builds, `make sure it builds`",
    "`make test-unit`, `make seeds`, `just fmt`; just wait",
    "`terraform plan`",
    "~~Start in api/flagged.py~~",
    "Make sure everything is committed",
]


@pytest.fixture(scope="module")
def linted(tmp_path_factory):
    """All cases as one page, and each case's findings. One page keeps the tests quick."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        move_into(tmp_path_factory.mktemp("home"), monkeypatch)
        repo = Repo.create(tmp_path_factory.mktemp("lint") / "shop")
        hashes = _build_history(repo)
        cases = [*(case[0] for case in FALSE), *TRUE_OR_UNDECIDED]
        page = repo.root / "docs/handoff.md"
        # The page is committed before the purge, and its one true pin after it.
        for purged in (False, True):
            text = "".join(f"{case.format(**hashes)}\n\n---\n\n" for case in cases)
            repo.commit("Hand off", {"docs/handoff.md": text})
            if not purged:
                hashes["purge"] = _purge(repo)
        repo.write("docs/scratch.md", "untracked")
        findings = lint_page(open_page(repo.project, page))
    found, line = {}, 1
    for case in cases:
        end = line + case.count("\n") + 4
        found[case] = [f for f in findings if line <= f.line < end and f.severity != "advice"]
        line = end
    return found, hashes


def _build_history(repo):
    repo.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    names = (
        "api/cart/totals.py api/cart/sums.py api/hop.py api/prices.py api/door.py"
        " api/flags.py api/flagged.py"
        " api/early.py api/legacy.py old.py services/mailer/main.py services/web.py tools/reset.sh"
        " tools/early.sh tools/keep.sh docs/plan.md docs/設計.md docs/api/index.md"
        " tests/golden/a.json app/[slug]/view.tsx app/(shop)/page.tsx"
    )
    files = {
        name: f"# {name}\n" for name in [*names.split(), "docs/my plan.md", "docs/old plan.md"]
    }
    files |= {
        ".gitignore": "coverage/\r\n\r\nsecrets.toml\r\n",
        "package.json": '{"scripts": {"db": "x"}}',
        "web/package.json": '{"scripts": {"e2e": "x"}}',
        "Makefile": "seeds: x\n\ttrue\ntest-%:\n\ttrue\n",
        "api/count.py": 'VISITS = HERE / "visits.json"\n',
        "justfile": "fmt:\n  true\n",
    }
    hashes = {"purge": "HEAD", "titled": repo.commit("fix: round tax per line", files, LONG_AGO)}
    early = ("api/early.py", "api/legacy.py", "old.py", "tools/early.sh")
    repo.commit("Tidy", dict.fromkeys(early))
    repo.git("switch", "-qc", "review/refunds")
    hashes["side"] = repo.commit("Refunds", {"api/refunds.py": "x"})
    repo.git("switch", "-q", "trunk")
    repo.git("update-ref", "refs/remotes/origin/feat/remote", "HEAD")
    repo.commit("Work", {"api/cart/totals.py": "1"})
    pinned = repo.git("rev-parse", "HEAD")
    hashes |= {f"pin{number}": pinned[: 7 + number] for number in range(5)}
    return hashes


def _purge(repo):
    repo.git("mv", "api/cart/sums.py", "api/cart/vat.py")
    shutil.rmtree(repo.root / "services/mailer")
    gone = ("api/prices.py", "api/door.py", "api/flags.py", "api/flagged.py", "tools/reset.sh")
    return repo.commit("Purge", dict.fromkeys([*gone, "api/hop.py", "docs/old plan.md"]))


@pytest.mark.parametrize(("text", "kind", "severity", "token", "says"), FALSE)
def test_a_false_claim_is_found_once(linted, text, kind, severity, token, says):
    found, hashes = linted

    assert [(f.kind, f.severity, f.token) for f in found[text]] == [
        (kind, severity, token.format(**hashes))
    ]
    assert says.format(**hashes) in found[text][0].message
    assert found[text][0].fix


@pytest.mark.parametrize("text", TRUE_OR_UNDECIDED)
def test_what_is_true_or_cannot_be_decided_is_left_alone(linted, text):
    assert linted[0][text] == []
