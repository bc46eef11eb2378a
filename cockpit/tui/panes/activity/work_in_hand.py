"""The lines below the conversation: the agent's todos, its subagents and its background shells."""

import time

from textual.content import Content

from cockpit.base.figures import stopwatch, thousands
from cockpit.base.text import one_line
from cockpit.sessions.model import Session
from cockpit.sessions.story import Story
from cockpit.sessions.work import Job
from cockpit.tui.kit.styled_text import BAD, CODE, GOOD, MUTED, dotted, fit, ink, spread

_JOB_MARKS = {"running": ("●", GOOD), "done": ("✓", MUTED), "failed": ("×", BAD)}


def work_in_hand(session: Session, story: Story, width: int, most: int) -> list[Content]:
    """At most `most` lines. Jobs come first for room, but todos keep one line."""
    turn_began = story.prompts[-1].at if story.prompts else 0
    lately_ended = [job for job in story.subagents if (job.ended_at or 0) >= turn_began > 0]
    jobs = [_job(job, session, width) for job in (*story.running, *reversed(lately_ended))]
    todos = _todos(story, width)
    jobs = _first(jobs, most - bool(todos))
    return [*todos[: most - len(jobs)], *jobs]


def _todos(story: Story, width: int) -> list[Content]:
    todos = story.todos or ()
    left = sorted(
        (each for each in todos if each.status != "done"), key=lambda each: each.status == "pending"
    )
    label = f"todo {len(todos) - len(left)}/{len(todos)}  "
    lines: list[Content] = []
    for todo in left:
        mark, style = ("▶", "") if todo.status == "in_progress" else ("○", MUTED)
        lead = " " * len(label) if lines else (label, CODE)
        lines.append(fit(ink(lead, (f"{mark} {one_line(todo.text)}", style)), width))
    return lines


def _job(job: Job, session: Session, width: int) -> Content:
    limit = session.context.limit if job.model in (None, session.model) else None
    fill = f" {job.tokens / limit:.0%}" if job.tokens and limit else ""
    facts = dotted(
        (f"{thousands(job.tokens)}{fill}", MUTED) if job.tokens else None,
        (stopwatch((job.ended_at or time.time()) - job.at), MUTED) if job.at else None,
    )
    kind = ("subagent " if job.kind == "agent" else "shell ", CODE)
    return spread(ink(_JOB_MARKS[job.state], " ", kind, one_line(job.description)), facts, width)


def _first(lines: list[Content], most: int) -> list[Content]:
    if len(lines) <= most or most <= 1:
        return lines[: max(most, 0)]
    return [*lines[: most - 1], ink((f"  and {len(lines) - most + 1} more", MUTED))]
