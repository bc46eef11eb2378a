"""The Threads pane with hundreds of projects: how its cost grows, and what it leaves alone."""

import os
import statistics
import time
from contextlib import contextmanager

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import set_parts
from cockpit.threads.assign import thread_to_write
from tests.bench.bench_dashboard import cpu_percent
from tests.bench.harness import COCKPIT, Goal
from tests.support.homes import move_into
from tests.support.repos import Repo
from tests.support.terminal import in_terminal
from tests.support.vocabulary import install_vocabulary

FEW, MANY, THREADS_EACH = 30, 300, 2
TWO_DAYS = 2 * 86_400
IDLE_SECONDS = 60  # some work is done only once or twice a minute


def run(bench):
    rounds = {FEW: [], MANY: []}
    for count in rounds:
        with home_of(bench, count) as projects:
            install_vocabulary()
            for number in range(count):
                add_project(projects / f"project-{number}")
    for _ in range(8):  # in turns, as the machine's speed drifts
        for count, times in rounds.items():
            with home_of(bench, count) as projects:
                times.append(until_shown(projects / "project-0", count))
    medians = (map(statistics.median, zip(*each[1:], strict=True)) for each in rounds.values())
    names = ("first frame", "until the threads show")
    for name, few, many, most in zip(names, *medians, (1.2, 10), strict=True):
        detail = f"{many * 1000:.0f} ms, against {few * 1000:.0f} ms"
        yield Goal(f"{name}, {MANY} projects ÷ {FEW}", many / few, "×", most, detail=detail)
    with (
        home_of(bench, MANY) as projects,
        in_terminal(COCKPIT, cwd=projects / "project-0") as terminal,
    ):
        terminal.shows("✓ handoff")
        time.sleep(5)
        on_threads = cpu_percent(terminal, lambda: time.sleep(IDLE_SECONDS))
        terminal.press("T")
        time.sleep(3)
        on_sessions = cpu_percent(terminal, lambda: time.sleep(IDLE_SECONDS))
    yield Goal(f"idle CPU, {MANY} projects, on threads", on_threads, "%", 1)
    yield Goal(f"idle CPU, {MANY} projects, on sessions", on_sessions, "%", 1)


@contextmanager
def home_of(bench, count):
    """A home for that many projects. It gives the folder that they are in."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        move_into(bench.folder / f"home-{count}", monkeypatch)
        yield bench.folder / f"projects-{count}"


def add_project(root):
    repo = Repo.create(root)
    repo.commit(f"Begin {root.name}", {"tax.py": "RATE = 19\n"})
    project = repo.project
    for name in (f"task-{number}" for number in range(THREADS_EACH)):
        agent = ClaudeAgent(root, ago=TWO_DAYS).prompt(f"Do {name}").finish("Halfway").exit()
        os.utime(agent.path, (time.time() - TWO_DAYS,) * 2)
        thread_to_write(project, name, agent.id)
        set_parts(project, {Topic.GOAL: "Charge VAT", Topic.NEXT: "Edit `tax.py`"}, thread=name)


def until_shown(root, projects):
    with in_terminal(COCKPIT, cwd=root) as terminal:
        return [terminal.shows(each) for each in ("Sessions", f"{projects * THREADS_EACH} open")]
