"""The demo's sessions: scripted agents that write real transcripts for the real readers."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from threading import Event, Thread

from cockpit.base.time_budget import UNLIMITED
from cockpit.clients.api.dialect import Door
from cockpit.demo.agents.agent import Agent
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.demo.answers import OpenRequest, hear_replies
from cockpit.demo.projects import build_other, build_shop, write_handoff
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import set_parts
from cockpit.handover.capture import capture
from cockpit.handover.delivery import Delivery
from cockpit.handover.hook_state import Due
from cockpit.install.changes import apply, current_setup, plan_install
from cockpit.repo.project import Project
from cockpit.sessions.find import session_at
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import note_host, note_seen
from cockpit.threads.assign import thread_to_write

_BEAT = 1.5
_BEATS_TO_ANSWER = 30
_MIGRATE = "make migrate"
_ACKNOWLEDGED = "Your reply arrived. I only follow the demo's script, so I cannot act on it."
_FOLLOW_UPS = ("Keep going with the rest", "Tidy that up", "Cover the edge cases too")
_TAX_TESTS = "pytest tests/test_regions.py"
_SUMMARY = "The user wants VAT on shipping. shop/shipping.py and shop/checkout.py were edited."
_ROOT_CAUSE = (
    "The root cause is that `shipping_fee()` rounds before VAT is added, so carts with mixed "
    "rates come out a cent short. I moved the rounding to the end."
)
_THUMBNAILS = """It copied **212 GB of thumbnails** again, because the viewer rewrites them nightly.

Shall I exclude them, or back them up once a month?"""
_STORING = """Refunds must use the rate that was charged, so each order needs it stored:

- a new column, `orders.vat_rate`
- old orders get **19%**, the only rate there has been"""


class DemoScript:
    def __init__(self, home: Path) -> None:
        shop, tax_worktree = build_shop(home)
        infra = build_other(home, "home-infra", "Back up the photos nightly", "backup.sh")
        site = build_other(home, "docs-site", "Move the guides to Markdown", "guides/index.md")
        self._shop = shop
        self.checkout = _checkout(shop)
        self.tax = _tax(tax_worktree)
        self.infra = ClaudeAgent(infra.root, model="claude-opus-4-7", ago=12 * 60)
        self.infra.prompt("Why did last night's backup take four hours?")
        self.infra.run("du -sh photos/.thumbnails", "212G photos/.thumbnails", seconds=8)
        self.infra.finish(_THUMBNAILS, 70_000)
        self.site = ClaudeAgent(site.root, model="claude-opus-4-7")
        _work(self.site.prompt("Fix the broken links in the guides"), "guides/index.md", 96_000)
        self.site.delegate("Check the external links", tokens=41_000)
        note_seen(self.site.id)
        write_handoff(shop)
        setup = current_setup()
        apply(plan_install("claude", setup), setup)  # or no reply could wake an agent
        for agent in (self.checkout, self.tax, self.infra, self.site):
            note_host(agent.id, None, None, {})
        self._request = OpenRequest(self.checkout, _MIGRATE)
        _leave_from_yesterday(site)

    @contextmanager
    def moving(self) -> Iterator[None]:
        stopped = Event()

        def act() -> None:
            for _ in self.beats():
                if stopped.wait(_BEAT):
                    return

        actor = Thread(target=act)
        actor.start()
        try:
            yield
        finally:
            stopped.set()
            actor.join()

    def beats(self) -> Iterator[None]:
        """Each step moves every agent on a little."""
        for beat, _ in zip(cycle(range(40)), self._checkout_beats(), strict=False):
            yield
            if beat % 4 == 3:
                self.tax.complete(f"{beat + 31} passed in 5.8s")
                _acknowledge(self.tax)
                _step(self._shop, self.tax, "shop/tax.py", growth=6100, limit=244_800)
                self.tax.start(_TAX_TESTS)
            if beat % 2:
                _step(self._shop, self.site, "guides/index.md", growth=1700, limit=367_000)
                _acknowledge(self.site)
            if _acknowledge(self.infra):
                self.infra.finish()

    def _checkout_beats(self) -> Iterator[None]:
        while True:
            verdict = None
            for _ in range(_BEATS_TO_ANSWER):  # after which its own terminal is taken to allow it
                yield
                if verdict := self._request.verdict():
                    break
            self._request.close()
            self.checkout.ago = 0
            if verdict and not verdict.allow:
                self.checkout.denied().reply("I will leave the database as it is.")
            else:
                self.checkout.complete("2 migrations applied")
            for _ in range(30):
                _acknowledge(self.checkout)
                yield
                _step(self._shop, self.checkout, "shop/shipping.py", growth=4200, limit=167_000)
            self._request = OpenRequest(self.checkout.ask_permission(_MIGRATE), _MIGRATE)


def _acknowledge(agent: Agent) -> bool:
    if was_written_to := hear_replies(agent):
        agent.reply(_ACKNOWLEDGED)
    return was_written_to


def _checkout(project: Project) -> ClaudeAgent:
    agent = ClaudeAgent(project.root, branch="feat/checkout", ago=3 * 3600)
    agent.prompt("Add VAT to shipping. Never change a migration that has been applied.")
    thread_to_write(project, "checkout", agent.id)
    later = {
        7200: "Always keep amounts in whole cents.",
        3000: "Mixed rates are off. Find out why.",
    }
    for ago, request in later.items():
        _work(agent, "shop/shipping.py", 166_000)
        agent.ago = ago
        _compact(project, agent)
        agent.prompt(request)
    _work(agent, "shop/checkout.py", 112_500, steps=9)
    agent.run("pytest tests/test_shipping.py", "FAILED test_mixed_rates: 1189 != 1190", 1)
    agent.edit("shop/shipping.py").reply(_ROOT_CAUSE).run(
        "pytest tests/test_shipping.py", "4 passed"
    )
    agent.ago = 260
    for request in ("Now the invoice.", "And the receipt.", "And emails.", "Refunds too."):
        agent.finish("That has the VAT line now.").prompt(request)
        agent.edit("shop/checkout.py", tokens=agent.tokens + 4000)
    agent.finish("A refund uses today's rate.").prompt("Store the rate with each order.")
    schema = {"file_path": str(project.root / "db/schema.sql")}
    agent.tool("Read", schema, "create table orders (id bigint primary key, total int);\n" * 640)
    agent.reply(_STORING, agent.tokens + 10_500).edit("db/migrations/0007_vat_rate.sql")
    done, doing = ("Add the column", "completed"), ("Migrate the test database", "in_progress")
    agent.todos(dict([done, doing, ("Use the stored rate in refunds", "pending")]))
    agent.run(
        "pytest -q", "FAILED test_refunds.py::test_old_rate\n1 failed, 40 passed", 1, seconds=6.4
    )
    return agent.ask_permission(_MIGRATE)


def _tax(project: Project) -> Agent:
    earlier = ClaudeAgent(project.root, branch="feat/tax", ago=5 * 3600)
    earlier.prompt("List every place that reads the tax rate")
    earlier.finish("There are three. Caching the tables is out of scope for this change.", 41_000)
    earlier.exit()
    agent = CodexAgent(project.root, branch="feat/tax").plan_use(five_hours=38, week=21)
    agent.prompt("Split the tax tables by region")
    for each in (earlier, agent):
        thread_to_write(project, "tax", each.id)
    _work(agent, "shop/tax.py", 107_500).run("pytest tests/test_tax.py", "31 passed in 2.4s")
    return agent.start(_TAX_TESTS)


def _leave_from_yesterday(project: Project) -> None:
    """An open thread with no live session, for the Threads pane."""
    agent = CodexAgent(project.root, ago=15 * 3600).prompt("Add a search box to the guides")
    agent.edit("guides/index.md").run("npm test", "Tests: 2 failed, 18 passed, 20 total", 1)
    agent.finish("Titles are found. Headings are not in the index yet.", 58_000).exit()
    thread_to_write(project, "search", agent.id)
    parts = {
        Topic.GOAL: "Readers can search the guides",
        Topic.STATE: "Titles are found; two tests for headings fail",
        Topic.NEXT: "Index the headings of `guides/index.md`",
    }
    set_parts(project, parts, thread="search")


def _work(agent: Agent, path: str, until: int, steps: int = 14) -> Agent:
    start, requests = agent.tokens, cycle(_FOLLOW_UPS)
    for step in range(1, steps + 1):
        if step % 2 == 0:
            agent.finish(f"{path} is updated, and its tests pass.").prompt(next(requests))
        tokens = start + (until - start) * step // steps
        printed = "1 line of output\n" * ((tokens - agent.tokens) // 9)
        agent.run(f"git log -p {path}" if step % 2 else "make lint", f"{printed}Done.")
        agent.edit(path, tokens=tokens)
    return agent


def _step(project: Project, agent: Agent, path: str, *, growth: int, limit: int) -> None:
    if agent.tokens >= limit:
        _compact(project, agent)
    agent.edit(path, tokens=agent.tokens + growth)


def _compact(project: Project, agent: Agent) -> None:
    """With what the hooks would do around it: a snapshot before, and a digest after."""
    capture(project, _session(agent), "before compaction")
    told: list[str] = []
    delivery = Delivery(project, _session(agent), None, UNLIMITED)
    delivery.digest(Due(Door.COMPACT), lambda text, _: told.append(text))
    agent.compact(_SUMMARY).hook_text(told[0])


def _session(agent: Agent) -> Session:
    return session_at(agent.client, agent.id, str(agent.path))
