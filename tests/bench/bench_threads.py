"""The Threads pane with hundreds of projects: how its cost grows, and what it leaves alone."""

import os
import statistics
import time

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import set_parts
from cockpit.threads.assign import thread_to_write
from tests.bench.bench_dashboard import cpu_percent
from tests.bench.harness import COCKPIT, Goal
from tests.support.repos import Repo
from tests.support.terminal import in_terminal
from tests.support.vocabulary import install_vocabulary

FEW, MANY, THREADS_EACH = 30, 300, 2
TWO_DAYS = 2 * 86_400


def run(bench):
    install_vocabulary()
    times = {}
    for first, count in ((0, FEW), (FEW, MANY)):
        for number in range(first, count):
            add_project(bench.folder / f"project-{number}")
        rounds = [until_shown(bench.folder / "project-0", count) for _ in range(4)]
        times[count] = [statistics.median(each) for each in zip(*rounds[1:], strict=True)]
    names = ("first frame", "until the threads show")
    for name, few, many, most in zip(names, times[FEW], times[MANY], (1.2, 10), strict=True):
        detail = f"{many * 1000:.0f} ms, against {few * 1000:.0f} ms"
        yield Goal(f"{name}, {MANY} projects ÷ {FEW}", many / few, "×", most, detail=detail)
    with in_terminal(COCKPIT, cwd=bench.folder / "project-0") as terminal:
        terminal.shows("✓ handoff")
        time.sleep(5)
        on_threads = cpu_percent(terminal, lambda: time.sleep(20))
        terminal.press("T")
        time.sleep(3)
        on_sessions = cpu_percent(terminal, lambda: time.sleep(20))
    detail = f"{on_threads:.1f}%, against {on_sessions:.1f}%"
    yield Goal(
        "idle CPU on threads ÷ on sessions", on_threads / on_sessions, "×", 1.2, detail=detail
    )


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
