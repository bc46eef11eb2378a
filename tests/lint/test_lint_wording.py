"""The same claim in many wordings and languages. A line is a case, and ⏎ is a line break in it."""

import pytest

from cockpit.lint.run import false_claims, lint_page, open_page
from tests.support.homes import move_into
from tests.support.repos import Repo

FALSE = {
    "missing-path": """
        The missing index is defined in api/p{n}.py
        api/p{n}.py is missing a null check
        You will find the rates in api/p{n}.py
        If the fixtures are missing, check api/p{n}.py
        Rates will change; see docs/p{n}.md
        Added a retry to `api/p{n}.py`
        Das Runbook liegt in docs/p{n}.md
        El runbook está en docs/p{n}.md
        运行手册在docs/p{n}.md里
        手順書は docs/p{n}.md にあります
        런북은 docs/p{n}.md 에 있습니다
        Инструкция лежит в docs/p{n}.md
        - [ ] Fix the rounding in api/p{n}.py
        Read, in this order:⏎1. `docs/p{n}.md` (the why)⏎2. `CLAUDE.md` (repo conventions)
        ## Key files⏎⏎| File | Purpose |⏎|---|---|⏎| api/p{n}.py | writes the invoices |
        Deploys are documented in docs/p{n}.md, which you should read before you add anything.
        Tests: `pytest tests/p{n}.py`
        The schema (`api/p{n}.sql`) has no index on user_id
        We removed the cache and updated api/p{n}.py
        <code>api/p{n}.py</code> has it
        Study @docs/p{n}.md
        A --> B[api/p{n}.py]
        Rates: [api/p{n}.py](/Users/bo/shop/api/p{n}.py)
        Entry point: api/p{n}.py
        | `api/p{n}.py` | Generates the monthly report |
        `api/p{n}.py` runs on every push/PR
        The endpoint, planned in spring, is at api/p{n}.py:41
    """,
    "missing-command": """
        If the data is missing, run `make t{n}`
        To add demo users, run `make t{n}`
        Generate the client with `npm run t{n}`
        `npm run t{n}` will create the missing tables
        Run `npm start`
        Führe `make t{n}` aus
        Lance pnpm run t{n} avant de commencer
        ```⏎$ make t{n}⏎```
        ```sh⏎FOO=1 npm run t{n} -- --watch  # remove the cache⏎```
        Run `make -j4 t{n}`
        Run just t{n} first
    """,
    "missing-branch": """
        The missing tests are on branch feat/b{n}
        Write the fix on branch feat/b{n}
        You will find it on branch `b{n}`
        Weiter auf Branch feat/b{n}
        Continuar en la rama feat/b{n}
        Continuer sur la branche `feat/b{n}`
        Работа в ветке feat/b{n}
        在 feat/b{n} 分支上继续
        在`feat/b{n}`分支上继续开发
        作業ブランチ: feat/b{n}
        feat/b{n} ブランチで続けてください
        현재 브랜치는 feat/b{n} 입니다
        | Branch | `feat/b{n}` |
        Branch: b{n}
        Branch: `feat/b{n}` / Uncommitted: none
        Branch: feat/b{n} (3 commits ahead of trunk)
        Working branch is alice/b{n}
        Continue on branch alice/vat
        Continue on branch spike
        Check out `feat/b{n}` and add the tests
        git checkout feat/b{n}
        Work continues on feat/b{n}.
        The feat/b{n} branch has the refunds
        On branch b{n}
        **Committed and pushed** to `feat/b{n}`
        Branch: `feat/b{n}`, rebased onto trunk
    """,
    "stale-ref": """
        Landed in commit 3fa{n:04}, which adds the missing index
        The missing index came with commit 3fa{n:04}
        | Sprint 6 | DONE | 7/7 | 16 | `3fa{n:04}` |
        Behoben in Commit 3fa{n:04}
        Corregido en el commit 3fa{n:04}
        Исправлено в коммите 3fa{n:04}
        コミット3fa{n:04}で修正済み
        Fixed by 3fa{n:04}
        Fixed the rounding (3fa{n:04})
        The fix is 3fa{n:04}.
        HEAD: 3fa{n:04}
        Commits:⏎- 3fa{n:04}ab12 rounds per line
        Cherry-picked 3fa{n:04} yesterday
        Two commits, plus 3fa{n:04}
    """,
    "stale-head": """
        trunk is at commit {pin}
        trunk is currently at `{pin}`
        HEAD is at commit {pin}
        HEAD is now {pin}
        trunk steht auf {pin}
        trunk está en {pin}
        trunk 当前位于 {pin}
        trunk は {pin} です
        Dernier commit : {pin}
        | HEAD | `{pin}` |
        | Last commit | {pin} |
        On `trunk` at {pin}
        Branch `trunk` ({pin})
        Branch: trunk @ {pin}
        trunk@{pin}
        HEAD={pin}
        Tip of trunk: {pin}
        The latest commit on trunk is {pin}
        最新提交：{pin}
        Последний коммит — {pin}
        Last pushed commit:⏎- {pin}
        After the merge HEAD is {pin}.
        Last commit, pushed: {pin}
        ## Summary⏎trunk ({pin}) is green
        Latest code commit before this handoff: `{pin}`
        **最后 commit**: `{pin}`
        **Branch**: `trunk` (commit `{pin}`)
        ```⏎{pin} Begin   ← latest⏎```
    """,
    "broken-link": """
        [x](p{n}.md "Title")
        ![shot](img/p{n}.png)
        See [the plan](./p{n}.md).
    """,
    "secret": """
        postgres://app:hunter2xyz@localhost/db
        postgres://app:admin123@db.shop.io/db
        WEBSITE_KEY=Zq83hfk29Lm4xPq7
        NEXT_PUBLIC_KEY=sk_live_Zq83hfk29Lm4xPq7
    """,
}

NO_CLAIM = """
    api/p{n}.py is missing
    api/p{n}.py does not exist yet
    api/p{n}.py doesn't exist
    api/p{n}.py (new)
    api/p{n}.py — still to be written
    api/p{n}.py needs to be created
    `api/p{n}.py` will handle refunds
    `api/p{n}.py` is not in the repo
    `api/p{n}.py` was never committed
    `api/p{n}.py` was removed in the last cleanup
    `api/p{n}.py` has been deleted
    api/p{n}.py wurde entfernt
    api/p{n}.py を削除しました
    已删除api/p{n}.py
    Удалён api/p{n}.py
    Removed `api/p{n}.py`, `api/q{n}.py` and `api/r{n}.py`
    Renamed api/p{n}.py to api/cart/totals.py
    Moved the sums from api/p{n}.py to api/cart/totals.py
    totals.py (formerly api/p{n}.py)
    totals.py (was `api/p{n}.py`)
    Next: create api/p{n}.py and api/q{n}.py
    Next: api/p{n}.py anlegen
    Siguiente: crear api/p{n}.py
    下一步：新建api/p{n}.py
    次は api/p{n}.py を作成する
    TODO: api/p{n}.py
    - [ ] api/p{n}.py
    - [ ] Refund endpoint in api/p{n}.py
    Write tests in tests/p{n}.py
    Put the helper in a new api/p{n}.py
    We should split it into api/p{n}.py and api/q{n}.py
    The refunds go in api/p{n}.py
    Refunds should live in api/p{n}.py
    We still need api/p{n}.py
    Plan: a module api/p{n}.py for refunds
    I want to have docs/p{n}.md by Friday
    Each run writes tests/p{n}.json
    The report is written to docs/p{n}.md
    The script will generate docs/p{n}.md
    Output: docs/p{n}.csv
    There is no docs/p{n}.md
    Still missing: docs/p{n}.md
    ## Deleted files⏎⏎| File | Why |⏎|---|---|⏎| api/p{n}.py | unused |
    ## Files to create⏎⏎- api/p{n}.py: refunds
    | api/p{n}.py | refunds | planned |
    | Create | api/p{n}.py |
    New files:⏎- api/p{n}.py
    Don't create api/p{n}.py
    Use totals.py instead of api/p{n}.py
    In the billing repo, see api/p{n}.py
    Add a `make t{n}` target
    TODO: `make t{n}`
    `make t{n}` was removed
    `make t{n}` doesn't exist yet
    We dropped `npm run t{n}`
    `npm run t{n}` (planned)
    The old `make t{n}` is gone
    make it faster, just checking, just run it
    `pnpm add zod`, `pnpm dlx foo`, `yarn install`, `npm ci`, `bun install`, `pnpm exec tsc`
    Jangan branch ending/quest utama.
    Added an explicit `already-clean` branch so reruns explain
    Done on the `trunk` branch:⏎- `pickUpdate` checks the session
    Create branch feat/b{n}
    Create a new branch `feat/b{n}` from trunk
    Branch feat/b{n} was merged and deleted
    feat/b{n} wurde gemergt
    Deleted branch feat/b{n}
    已合并分支 feat/b{n}
    Branch `feat/b{n}` (to be created)
    PR #3 from branch feat/b{n} is merged
    Branch coverage: 85%
    Branch strategy: trunk-based
    Branch: none
    "jsonwebtoken": "^9.0.2"
    ANON_KEY=sb_publishable_Xk39dkq7Zp01
    | Branch | Role |⏎|---|---|
    Billing @ `trunk` 77c{n:04}
    CART_STORAGE_KEY = "shop.cart.savedItems"
    We revoked `sk_live_51Hx9aB2cD...`
    `sh ~/bin/goal-tree branch 4`, `tools/goal-tree branch 4`
    BRANCH: local=trunk
    ## The next build⏎⏎- The gate (`api/p{n}.py`)
    Create api/p{n}.py.⏎⏎api/p{n}.py holds the refunds.
    docs/p{n}/a.md is a draft.⏎⏎All of docs/p{n}/ is untracked.
    api/p{n}.py + api/q{n}.py → api/cart/totals.py
    Demo login⏎password: Xk39dkq7Zp
    Branch: detached
    GET api/p{n}.json
    mobile is at 77c{n:04}
    The if/else branch is untested
    The error/timeout branch of the parser
    Branch naming: `feat/<name>`, `fix/*`
    Branch protection: on
    Branch off `trunk`
    The site is on `example.com/shop`
    Work on `api/cart` next
    Deployed to production from {pin}
    Rebased on trunk at {pin}
    Bug introduced in {pin}
    Merged to trunk as {pin}
    Pushed to trunk ({pin})
    The fix is on trunk: {pin}
    trunk includes {pin}
    billing-sdk is at 77c{n:04}
    billing-sdk@77c{n:04}
    | billing-sdk | 77c{n:04} |
    Upstream fixed it in 77c{n:04}
    Container 77c{n:04}ab12c is up
    Order 7700{n:04} failed
    Commit 77c{n:04} is not pushed
    postgres://postgres:postgres@localhost:5432/db
    redis://:devpassword@127.0.0.1:6379
    mysql -u root -proot shop
    Nothing was pushed to `public/main`
    It uses a 3-way branch: `isinstance(v)`
    **Branch:** merged to trunk
    Files that do not currently exist: api/p{n}.py
    What is the format of the shop branch `code` field?
    The code is pushed to `acme/shop`
    ledgerkit has it now (PR #12, rev 77c{n:04}a)
    Checked against the schema at head {pin}
    STRIPE_SECRET_KEY=[stripe key]
    STRIPE_SECRET_KEY=sk_test_51Hx9aB2cDe4Fg7h...(test key)
    Plans are in docs/MMDD_topic.md
    - **Main branch:** Production-ready code
    代理分支 `NO_PROXY` 已设置
    Backup branch: `before-b{n}`
    JWT_SECRET=JWT_SECRET:latest,DB_USER=DB_USER:latest
    `export API_KEY="$(grep '^API_KEY=' .env | cut -d= -f2 | tr -d '"')"`
    `bash robot/src/arm/p{n}.sh`
    Hero: docs/p{n}.png
    - `api/p{n}.py` -- untracked script of another session
    - `docs/p{n}.md` (if needed)
    Plan: `docs/[PLAN_FILE].md`
    Leave alone what the other sessions made, such as `docs/p{n}/*`, and stage only your own files
    Last working commit: {pin}
    We forked trunk at {pin}
    Confirmed that `trunk@{pin}` is an ancestor
    Run it with `npx tsx api/file.ts`
    ## Files removed in this session⏎⏎- api/p{n}.py
    ## FILES REMOVED IN THIS SESSION⏎⏎- api/p{n}.py
    ## Files that are not in git⏎⏎- api/p{n}.py
    Production — trunk at {pin}
    The fix is in trunk, commit {pin}.
    Add the refund handler to api/p{n}.py
    Save the results as:⏎- docs/p{n}.md
    Merged branches:⏎- `feat/b{n}`
    It keeps the origin/note of each lesson
    HEAD is at {pin} (the tax fixes) or later
    Release: staging → trunk ({pin}) → production
    | Keep the block tip, not the best header | {pin} |
    SERVICE_ACCOUNT_KEY=./shop-490816-516ef004.json
    SHOP Token: 0xC7F6E084A9b3c4d5e6f708192a3b4c5d6e7f8091
    NEXT_PUBLIC_MAPS_PUBLIC_KEY=b95e983f4a5b6c7d8e9f
    console.log('Token:', localStorage.getItem('adminToken'))
    Seeded login⏎password: Xk39dkq7Zp
"""


def cases(text):
    return [line.strip() for line in text.strip().split("\n")]


EXPECTED = {case: [kind] for kind, text in FALSE.items() for case in cases(text)}
EXPECTED |= {case: [] for case in cases(NO_CLAIM)}


@pytest.fixture(scope="module")
def kinds_found(tmp_path_factory):
    """All cases as one page, each under its own heading and with names of its own."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        move_into(tmp_path_factory.mktemp("home"), monkeypatch)
        repo = Repo.create(tmp_path_factory.mktemp("lint") / "shop")
        repo.git("symbolic-ref", "HEAD", "refs/heads/trunk")
        files = dict.fromkeys(["api/cart/totals.py", "docs/plan.md", "tests/cart.py"], "")
        repo.commit("Begin", files | {"package.json": "{}", "Makefile": "", "justfile": ""})
        repo.commit("Set out", {"docs/plan.md": "1"})
        begun = repo.git("rev-list", "HEAD").split()
        repo.commit("Go on", {"api/cart/totals.py": "1"})
        pins = (sha[:length] for sha in begun for length in range(7, 41))
        lines, case_at = [], {}
        for n, case in enumerate(EXPECTED):
            text = case.format(n=n, pin=next(pins) if "{pin}" in case else "")
            for line in [f"## Part {n}", *text.split("⏎"), ""]:
                lines.append(line)
                case_at[len(lines)] = case
        page = repo.write("docs/handoff.md", "\n".join(lines))
        findings = false_claims(lint_page(open_page(repo.project, page)))
    return {case: [f.kind for f in findings if case_at[f.line] == case] for case in EXPECTED}


def test_a_false_claim_is_found_however_it_is_worded(kinds_found):
    assert [case for case, kinds in EXPECTED.items() if kinds and kinds_found[case] != kinds] == []


def test_plans_reports_and_prose_are_left_alone_however_they_are_worded(kinds_found):
    assert [case for case in cases(NO_CLAIM) if kinds_found[case]] == []
