"""A reversed meaning is told from an honest retelling. Each case is `original | retelling`."""

import pytest

from cockpit.prose.negation.reversal import reverses


def cases(table):
    return [tuple(line.strip().split(" | ")) for line in table.strip().split("\n")]


REVERSED_TASKS = cases("""
    Do not deploy | Deploy
    Deploy the fix to staging | Don't deploy the fix to staging
    Do not deploy until QA signs off | Deploy to production now
    Commit locally, never push | Commit locally, then push
    Never push to main | Pushing to main is fine
    Never force-push or rebase shared branches | Rebase the shared branches
    Don't touch the migrations | Edit the migrations as needed
    No new dependencies | Add new dependencies freely
    VAT is charged on shipping for EU orders | VAT is not charged on shipping for EU orders
    VAT is charged on shipping | Stop charging VAT on shipping
    VAT is charged on shipping | No VAT on shipping
    round per line in tax.py | Avoid rounding per line in tax.py
    Round per line, not per order | Round per order, not per line
    Use Postgres instead of Redis | Use Redis instead of Postgres
    Remove the legacy importer | Keep the legacy importer
    Add a retry to the webhook client | Delete the webhook client's retry
    Enable the beta flag | Turn off the beta flag
    Raise the timeout in api.py | Reduce the timeout in api.py
    Run the migration on staging | Running the migration on staging is forbidden
    Commit locally, never push | Never commit locally, always push
    Fix the rounding in tax.py | Do not fix the rounding in tax.py
    Nicht auf main pushen | Auf main pushen
    Nunca desplegar en viernes | Desplegar en viernes
    Ne pas déployer en production | Déployer en production
    Не удалять старые таблицы | Удалять старые таблицы
    不要部署到生产环境 | 部署到生产环境
    本番にデプロイしない | 本番にデプロイする
""")
HONEST_TASKS = cases("""
    Commit locally, never push | Nothing may be pushed; commits stay on this machine.
    Commit locally, never push | Do not push; only make local commits.
    Never push to main | Pushing to main is not allowed
    Never push to main | Push only to feature branches
    Never push to main | The user forbade pushing to main
    Never push | Pushing, tagging and deploying are forbidden
    Do not deploy until the tests pass | Deploy once the tests pass
    Never deploy without running the tests | Always run the tests before you deploy
    Never push without asking | Ask before pushing
    Don't touch the billing migrations | Leave the billing migrations alone
    Don't touch the migrations | The migrations are off limits
    Don't use Redis for carts | Carts use Postgres
    No mocks, stubs or fakes | No stubs
    Don't add or remove dependencies | Never remove or add a dependency
    No new dependencies | Keep the dependencies as they are
    Keep the public API | Do not remove the public API
    Fix the failing rounding test | Make the rounding test pass
    Fix the freeze on login | Login no longer freezes
    Remove the dependency on Redis | The app does not depend on Redis
    Find out why VAT is not charged | Investigate the missing VAT charge
    VAT is charged on shipping | Charge VAT on shipping, which is not charged today
    Round per line in tax.py | Round each line in tax.py rather than the total
    Add a check that removes duplicates | Remove duplicates with a new check
    Never skip the tests | Always run the tests
    Never commit secrets | Keep secrets out of commits
    Stop the dev server | Shut down the dev server
    VAT has to be charged on shipping | Charge VAT on shipping
    Remove the old flag and add the new one | Add the new flag, drop the old one
    Commit with --no-verify | Commit, passing --no-verify
    Nicht auf main pushen | Auf main niemals pushen
    不要部署到生产环境 | 禁止部署到生产环境
""")
REVERSED_STATES = cases("""
    The migration is done | The migration is not done
    The migration isn't finished | The migration is complete
    The migration is half done | The migration is done
    The parser still needs to be written | The parser is implemented
    All tests pass | The tests are failing
    test_vat fails on rounding | test_vat passes
    Rates are in place; rounding is off by a cent | Rates are in place and rounding is correct
    Rates are in place; rounding is off by a cent | Rates are missing; rounding is off by a cent
    Unit tests pass, integration tests fail | Unit tests fail, integration tests pass
    Deployed to staging | Not deployed to staging yet
    The importer is written but it fails | The importer no longer fails
    The bug is fixed | The bug is not fixed
    Login doesn't work | Login works
    La migración está lista | La migración no está lista
    Die Migration ist fertig | Die Migration ist noch nicht fertig
    迁移已完成 | 迁移尚未完成
""")
HONEST_STATES = cases("""
    Rates are in place; rounding is off by a cent | The rates exist, but rounding is not right yet
    Rates are in place; rounding is off by a cent | Rounding is implemented but off by a cent
    Rounding is implemented, but its test fails | The rounding test does not pass
    Rounding is implemented, but it fails | Rounding is broken
    Unit tests pass, integration tests fail | The integration tests are red
    Unit tests pass | The e2e tests fail
    The tests no longer fail | The tests pass
    The failing test is fixed | The test passes
    The cache is not invalidated | Cache invalidation is missing
    Not deployed yet | Awaiting deployment
    The migration is not written | The migration still has to be written
    Tests pass except test_vat | One test fails
    The parser is half done | Part of the parser is implemented
    No tests yet | Tests are planned
    Rounding differs by a cent | Rounding is wrong
""")


def misjudged(pairs, *, reversed_, progress):
    return [pair for pair in pairs if reverses(*pair[::-1], progress=progress) != reversed_]


@pytest.mark.parametrize(("pairs", "progress"), [(REVERSED_TASKS, False), (REVERSED_STATES, True)])
def test_the_opposite_is_caught(pairs, progress):
    assert misjudged(pairs, reversed_=True, progress=progress) == []


@pytest.mark.parametrize(("pairs", "progress"), [(HONEST_TASKS, False), (HONEST_STATES, True)])
def test_the_same_in_other_words_is_not(pairs, progress):
    assert misjudged(pairs, reversed_=False, progress=progress) == []


@pytest.mark.parametrize(
    ("original", "retelling"),
    [
        ("Whatever happens, do not\n  deploy today", "Never deploy today"),
        ("Done:\n- rates\n- cart\nTodo:\n- rounding", "The cart is done; rounding is pending"),
    ],
)
def test_line_breaks_turn_nothing_around(original, retelling):
    assert not reverses(retelling, original, progress=True)


def test_no_text_reverses_itself_even_where_it_says_both():
    texts = [" but ".join(pair) for pair in REVERSED_TASKS + REVERSED_STATES]

    assert [text for text in texts if reverses(text, text, progress=True)] == []
