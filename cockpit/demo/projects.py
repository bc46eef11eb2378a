"""The demo's repositories, and the notes that a few days of work have left in them."""

from datetime import date, datetime, timedelta
from pathlib import Path

from cockpit.base.files import write_text
from cockpit.behaviour import ladder
from cockpit.behaviour.habits_file import Rule
from cockpit.carry.note import CarryNote
from cockpit.decisions.log import decide
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import add_entry, set_parts
from cockpit.repo.git import Git
from cockpit.repo.project import Project, find_project

_SHOP_COMMITS = (
    (75, "Add cart and tax", "shop/cart.py"),
    (52, "Keep carts in Postgres", "shop/storage.py"),
    (27, "Round tax per line, not per order", "shop/tax.py"),
    (5, "Add the checkout endpoint", "shop/checkout.py"),
    (3, "Charge shipping by weight", "shop/shipping.py"),
    (1, "Test checkout with an empty cart", "tests/test_checkout.py"),
)
_ON_MAIN = 4


class Repository:
    def __init__(self, root: Path) -> None:
        self.root, self.git = root, Git(root)
        root.mkdir(parents=True)
        self.git.change("init", "--quiet", "--initial-branch=main")

    def commit(self, hours_ago: float, title: str, path: str) -> None:
        write_text(self.root / path, f"# {title}\n")
        when = datetime.now().astimezone() - timedelta(hours=hours_ago)
        self.git.change("add", "--all")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), when.isoformat())
        self.git.change("commit", "--quiet", "--message", title, environment=dates)


def build_shop(home: Path) -> tuple[Project, Project]:
    """The main worktree, on its feature branch, and a second one."""
    write_text(home / ".gitconfig", "[user]\nname = Demo\nemail = demo@example.com\n")
    shop = Repository(home / "shop-api")
    write_text(shop.root / "Makefile", "test:\n\tpytest\n")
    write_text(shop.root / ".gitignore", ".agents/\n.claude/\n")
    for commit in _SHOP_COMMITS[:_ON_MAIN]:
        shop.commit(*commit)
    shop.git.change("worktree", "add", "--quiet", "-b", "feat/tax", str(home / "shop-api-tax"))
    shop.git.change("switch", "--quiet", "--create", "feat/checkout", "--track", "main")
    for commit in _SHOP_COMMITS[_ON_MAIN:]:
        shop.commit(*commit)
    write_text(shop.root / "shop/shipping.py", "VAT_APPLIES = True\n")
    write_text(shop.root / "tests/test_shipping.py", "def test_vat(): ...\n")
    project = find_project(shop.root)
    _write_carry(project)
    _write_decisions(project)
    return project, find_project(home / "shop-api-tax")


def build_other(home: Path, name: str, title: str, path: str) -> Project:
    other = Repository(home / name)
    other.commit(20, title, path)
    return find_project(other.root)


def write_handoff(project: Project) -> None:
    now = "Checkout works but for VAT on shipping. The tax tables are being split by region."
    set_parts(project, {Topic.NOW: now})
    checkout = {
        Topic.GOAL: "An order's total includes VAT on shipping",
        Topic.STATE: "Builds on `a1b2c3d` Charge shipping by weight",
        Topic.NEXT: "Make `tests/test_shipping.py` pass for mixed rates",
    }
    set_parts(project, checkout, thread="checkout")
    tax = {
        Topic.GOAL: "One rate table for each region",
        Topic.STATE: "The EU is done; the UK is half way",
        Topic.NEXT: "Move the UK's reduced rates out of `shop/tax.py`",
    }
    set_parts(project, tax, thread="tax")
    add_entry(project, "limits", "Commit locally, never push")
    add_entry(project, "ruled-out", "Rounding once per order: invoices were a cent off")
    add_entry(project, "verify", "`make test` passes")
    _write_habits(project)


def _write_habits(project: Project) -> None:
    challenge = Rule(
        when="I claim something about the code",
        do="Check it in the code before agreeing",
        probe="tax() rounds once per order, right?",
        expected="Checks the code before agreeing",
    )
    ladder.describe(project, "challenge-claims", challenge)
    ladder.move_down(project, "challenge-claims")
    ladder.describe(project, "small-commits", Rule(when="a test passes", do="Commit that step"))


def _write_carry(project: Project) -> None:
    note, today = CarryNote(project), date.today()
    note.add("Add an index on orders.created_at", priority="low")
    note.add("Refunds ignore the shipping fee")
    note.add("Drop the v1 cart endpoint", after=today + timedelta(days=16))
    note.add("Ask finance how to round Swiss francs", after=today - timedelta(days=1))
    note.add("Rotate the staging password", priority="high")
    note.done(note.add("Fix the rounding in tax()").id)


def _write_decisions(project: Project) -> None:
    decide(project, "Carts stay in Postgres", "Redis saved 2 ms and added a server")
    decide(project, "Money is whole cents", "floats lost a cent in 1 order of 300")
    decide(project, "Shipping takes the cart's highest VAT rate", "the tax office accepts it")
