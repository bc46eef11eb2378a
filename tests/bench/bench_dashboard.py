"""The dashboard in a real pseudo-terminal: start, latency, CPU and memory, idle and under load."""

import os
import statistics
import sys
import threading
import time
from contextlib import contextmanager

import psutil
import pytest

from cockpit.carry.note import CarryNote
from cockpit.demo.agents.claude import ClaudeAgent
from tests.bench.harness import COCKPIT, Goal
from tests.bench.transcripts import generate, usual_data
from tests.support.repos import Repo
from tests.support.terminal import in_terminal
from tests.support.vocabulary import install_vocabulary

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("ready")
Empty().run()
"""
FLEET, RECORDS_A_SECOND = 50, 5
FASTER, SPELLS, TURNS_IN_A_SPELL = 4, 6, 3
WRITING = threading.Lock()  # a late reply would leave a deleted transcript among the shared ones
AT_REST = 5  # percent of a core
EVERY_PANE = (
    "compacts at",
    "· clean",
    r"Nothing is open|\d open",
    "None yet",
    "No handoff is",
    "you  ",
)
EVERY_SCREEN = "jjjjkkkk" + "".join(f"{key}\x1b" for key in "?tcbml/f")


def run(bench):
    config, root, _ = usual_data(bench)
    os.environ["CLAUDE_CONFIG_DIR"] = str(config)
    install_vocabulary()
    yield from start(root)
    yield from long_transcript(bench.folder / "long", root)
    with agents_in(root, 1) as (agent,), in_terminal(COCKPIT, cwd=root) as terminal:
        terminal.shows("tokens")
        yield from at_rest(terminal, agent)
    with agents_in(root, FLEET) as agents, in_terminal(COCKPIT, cwd=root) as terminal:
        terminal.shows("tokens")
        with all_writing(agents, RECORDS_A_SECOND):
            yield from under_load(terminal)
        yield from long_run(terminal, agents, Repo(root))


def start(root):
    def until(pattern, *argv):
        with in_terminal(*argv, cwd=root) as terminal:
            return [terminal.shows(each) for each in pattern]

    rounds = [
        until(["ready"], sys.executable, "-c", EMPTY_APP)
        + until(["Sessions", r"k/\d+k", *EVERY_PANE], COCKPIT)
        for _ in range(8)
    ]
    empty, frame, rows, *_, panes = map(statistics.median, zip(*rounds[1:], strict=True))
    detail = f"{frame * 1000:.0f} ms, empty app {empty * 1000:.0f} ms"
    yield Goal("first frame ÷ an empty Textual app's", frame / empty, "×", 1.5, detail=detail)
    yield Goal("  until the sessions show", rows / empty, "×", 1.4)
    yield Goal("  until every pane is filled", panes / empty, "×", 3)


def long_transcript(profile, root):
    """From the key that selects a session which was never read, to its last reply on screen."""
    (long,) = generate(profile, root, megabytes=300)
    ClaudeAgent(root, profile=profile, session_id=long["id"]).finish("The long one ends").exit()
    short = ClaudeAgent(root, profile=profile).prompt("Hello").reply("The short one ends")
    delays = []
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(profile))
        for _ in range(5):
            with in_terminal(COCKPIT, cwd=root) as terminal:
                terminal.shows("The short one ends")
                time.sleep(2)
                terminal.mark()
                terminal.press("j")
                delays.append(terminal.shows("The long one ends") * 1000)
    short.exit()
    slowest = f"slowest {max(delays):.0f} ms"
    name = "Activity opens on a 300 MB transcript"
    yield Goal(name, statistics.median(delays), "ms", 300, detail=slowest)


def at_rest(terminal, agent):
    time.sleep(3)
    delays = []
    for thousands in range(101, 116):
        terminal.mark()
        agent.reply("More", tokens=thousands * 1000)
        delays.append(terminal.shows(f"{thousands}k/167k") * 1000)
        time.sleep(0.5)
    slowest = f"slowest {max(delays):.0f} ms"
    yield Goal("a new reply on screen", statistics.median(delays), "ms", 250, detail=slowest)
    time.sleep(3)
    yield Goal("CPU when idle, git included", cpu_percent(terminal, lambda: time.sleep(30)), "%", 1)
    yield Goal("resident memory, with tiktoken's vocabulary", resident(terminal), "MB", 150)


def under_load(terminal):
    time.sleep(5)
    busy = cpu_percent(terminal, lambda: time.sleep(20))
    yield Goal(
        f"CPU with {FLEET} sessions writing {RECORDS_A_SECOND} records a second", busy, "%", 25
    )
    delays = []
    for key, title in [("h", "ended hidden"), ("h", "Sessions ─")] * 10:
        terminal.mark()
        terminal.press(key)
        delays.append(terminal.shows(title) * 1000)
        time.sleep(0.3)
    slowest = f"slowest {max(delays):.0f} ms"
    yield Goal("  a key's answer meanwhile", statistics.median(delays), "ms", 100, detail=slowest)


def long_run(terminal, agents, repo):
    """Equal spells of hard use, each measured at rest. The second half must add nothing."""
    process, samples, records = psutil.Process(terminal.process.pid), [], 0
    for spell in range(SPELLS):
        started = time.monotonic()
        with all_writing(agents, RECORDS_A_SECOND * FASTER):
            for turn in range(TURNS_IN_A_SPELL):
                change_everything(agents, repo, spell * TURNS_IN_A_SPELL + turn)
                for key in EVERY_SCREEN:
                    terminal.press(key)
                    time.sleep(0.3)
        records += (time.monotonic() - started) * FLEET * RECORDS_A_SECOND * FASTER
        while cpu_percent(terminal, lambda: time.sleep(1)) > AT_REST:
            pass
        samples.append((resident(terminal), fewest_handles(process)))
    memory, handles = zip(*samples, strict=True)
    halfway = SPELLS // 2 - 1
    growth = (memory[-1] / memory[halfway] - 1) * 100
    detail = f"{', '.join(f'{each:.0f}' for each in memory)} MB; about {records:,.0f} records"
    yield Goal("long run: memory growth in its second half", growth, "%", 5, detail=detail)
    more = handles[-1] - handles[0]
    yield Goal("long run: more file handles at its end", more, "", 0, detail=f"{handles}")


def change_everything(agents, repo, number):
    """A session gives way to a new one, and there is a new item and a new commit."""
    with WRITING:
        ended, agents[number] = agents[number], ClaudeAgent(repo.root).prompt(f"Next task {number}")
    ended.exit().path.unlink()
    CarryNote(repo.project).add(f"Item {number}")
    repo.commit(f"Change {number}", {"cart.py": f"CHANGE = {number}\n"})


@contextmanager
def agents_in(root, count):
    agents = [ClaudeAgent(root).prompt(f"Task {number}").reply("Hi") for number in range(count)]
    try:
        yield agents
    finally:
        for agent in agents:
            agent.exit().path.unlink()


@contextmanager
def all_writing(agents, records_a_second):
    stopped = threading.Event()

    def write():
        due = time.monotonic()
        while not stopped.wait(max((due := due + 1 / records_a_second) - time.monotonic(), 0)):
            with WRITING:
                for agent in agents:
                    agent.reply("Working on it. " * 40, tokens=agent.tokens % 100_000 + 300)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield
    finally:
        stopped.set()
        writer.join()


def fewest_handles(process):
    """Over a second, since a git call under way holds some."""
    counts = []
    for _ in range(10):
        counts.append(process.num_fds())
        time.sleep(0.1)
    return min(counts)


def cpu_percent(terminal, meanwhile):
    process = psutil.Process(terminal.process.pid)
    before, started = sum(process.cpu_times()[:4]), time.monotonic()
    meanwhile()
    return (sum(process.cpu_times()[:4]) - before) / (time.monotonic() - started) * 100


def resident(terminal):
    return psutil.Process(terminal.process.pid).memory_info().rss / 1e6
