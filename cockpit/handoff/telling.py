"""What a snapshot says of a session's story. No model is asked, so it selects and never rewords."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cockpit.base.folders import tilde
from cockpit.base.text import one_line, shorten
from cockpit.clients.events import Plan, ToolCall, ToolResult
from cockpit.handoff.snapshots import Heading
from cockpit.sessions.story import Story

_REQUESTS, _FAILURES, _CALLS, _FILES, _TODOS, _COMMITS = 3, 5, 10, 40, 30, 10
_TELLING = 60  # A request or reply shorter than this, such as "yes", needs the one before it.
_ERROR = re.compile(r"(?i)error|fail|fatal|panic|exception|denied|not found|cannot|no such|:\d+:")
_PLAN_FILE = re.compile(r"(?i)(?<![a-z])(plans?|tasks?|todo|roadmap|spec|design)(?![a-z])")
_TICKET = re.compile(r"(?<![\w/-])([A-Z]{2,8})-\d{1,6}(?![\w.-]\w)|(?i:\b(?:PR|issue) #?\d{1,6})\b")
_NOT_TRACKERS = {"AES", "CRC", "CVE", "GPT", "HTTP", "ISO", "RFC", "RSA", "SHA", "UTC", "UTF"}
_TRACKED = re.compile(
    r"https://[\w.-]{1,80}(?:/[\w.-]{1,80}){1,4}?"
    r"/(?:pull|issues?|merge_requests|browse)/(?:[A-Z]{2,8}-)?\d{1,7}"
)


def tell(story: Story, root: Path) -> dict[str, list[str]]:
    """A snapshot's sections. Paths under `root` are given from there."""
    sections = {
        Heading.FIRST_REQUEST: [_excerpt(_request(story.first_prompt or "", story.plan), 900)],
        Heading.REQUESTS: _requests(story),
        Heading.REPLIES: _replies(story),
        Heading.FAILURES: [_failure(each, root) for each in story.failures[::-1][:_FAILURES]],
        Heading.TODOS: _capped([one_line(todo, 240) for todo in story.open_todos or []], _TODOS),
        Heading.FILES: _capped([f"`{_from(root, path)}`" for path in _edited(story)], _FILES),
        Heading.COMMITS: [
            f"{commit.sha} {one_line(commit.subject, 120)}"
            for commit in story.commits[::-1][:_COMMITS]
        ],
        Heading.REFERENCES: _capped(list(dict.fromkeys(_references(story, root))), _CALLS),
        Heading.CALLS: _calls(story, root),
    }
    return {title: items for title, items in sections.items() if any(items)}


def plan_title(plan: Plan) -> str:
    lines = [line for line in plan.text.split("\n", 40)[:40] if line.strip()] or [""]
    title = next((line for line in lines if line.startswith("#")), lines[0])
    return one_line(title.lstrip("# ").removeprefix("Plan:"), 160)


def _request(text: str, plan: Plan | None) -> str:
    """The client's own words around an accepted plan say nothing, and the plan's opening does."""
    return plan.text if plan and plan.fresh_context and plan.text[:200] in text else text


def _requests(story: Story) -> list[str]:
    later = story.prompts[1:] if story.turns <= len(story.prompts) else story.prompts
    chosen: list[str] = []
    for text in dict.fromkeys(prompt.text for prompt in reversed(later)):
        if len(chosen) >= _REQUESTS and any(len(each) >= _TELLING for each in chosen):
            break
        chosen.append(_excerpt(text, 400 if chosen else 700))
    return chosen


def _replies(story: Story) -> list[str]:
    stop = story.last_turn
    stopped = {
        "interrupted": "The user interrupted the turn.",
        "error": "The turn ended in an error.",
    }
    ending = (
        [f"({stopped[stop.outcome]} {one_line(stop.error, 200)}".strip() + ")"]
        if (stop and stop.outcome in stopped)
        else []
    )
    if not story.replies:
        return ending
    *before, last = story.replies
    # The last word is often "Pushed.", and the account of the work came just before it.
    fullest = max(before[-4:], key=lambda reply: min(len(reply.text), 600), default=None)
    texts = [_excerpt(last.text, 1400), *([_excerpt(fullest.text, 700)] if fullest else [])]
    if story.prompts and story.prompts[-1].at > last.at:
        ending.append("(The last request has had no reply.)")
    return ["\n".join([texts[0], *ending]), *texts[1:]]


def _failure(result: ToolResult, root: Path) -> str:
    lines = [_from(root, line.strip()) for line in result.output.split("\n") if line.strip()]
    telling = list(dict.fromkeys(line for line in lines if _ERROR.search(line))) or lines[-3:]
    shown = telling if len(telling) <= 4 else [*telling[:2], *telling[-2:]]
    return "\n".join([_call(result.call, root, 300), *(shorten(line, 200) for line in shown)])


def _calls(story: Story, root: Path) -> list[str]:
    outcomes: dict[str, str] = {}
    for result in reversed(story.calls):
        if result.call.target:
            outcomes.setdefault(_call(result.call, root, 160), result.outcome)
    calls = (call if how == "ok" else f"{call} ({how})" for call, how in outcomes.items())
    return list(calls)[:_CALLS]


def _call(call: ToolCall, root: Path, limit: int) -> str:
    target = one_line(_from(root, call.target.removeprefix(f"cd {root} && ")), limit)
    return f"`{target}`" if call.kind == "command" else f"{call.name} `{target}`"


def _edited(story: Story) -> list[str]:
    return sorted(story.files_edited[::-1], key=lambda path: -story.edited_at[path])


def _references(story: Story, root: Path) -> Iterator[str]:
    if plan := story.plan:
        where = f" (`{_from(root, plan.path)}`)" if plan.path else ""
        yield f"Accepted plan: {plan_title(plan)}{where}"
    yield from reversed(story.pull_requests)
    for path in _edited(story):
        named = _from(root, path)
        if path.endswith(".md") and _PLAN_FILE.search(named) and not (plan and plan.path == path):
            yield f"`{named}`"
    for text in (story.first_prompt or "", *(prompt.text for prompt in story.prompts)):
        yield from _TRACKED.findall(text[:2000])
        tickets = _TICKET.finditer(text[:2000])
        yield from (ticket[0] for ticket in tickets if ticket[1] not in _NOT_TRACKERS)


def _from(root: Path, text: str) -> str:
    text = text.replace(f"{root}/", "")
    return tilde(text) if text.startswith(f"{Path.home()}/") else text


def _excerpt(text: str, limit: int) -> str:
    """The opening and the close, where the request or the conclusion usually is."""
    text = "\n".join(line.rstrip() for line in text.strip().split("\n") if line.strip())
    if len(text) <= limit:
        return text
    head, tail = text[: limit * 2 // 3], text[-limit // 3 :]
    return f"{head.rsplit(None, 1)[0]} […] {tail.split(None, 1)[-1]}"


def _capped(items: Iterable[str], most: int) -> list[str]:
    items = list(items)
    return items if len(items) <= most else [*items[:most], f"… and {len(items) - most:,} more"]
