"""What a snapshot says of a session's story. No model is asked, so it selects and never rewords."""

import re
from collections.abc import Iterator
from pathlib import Path

from cockpit.base.folders import tilde
from cockpit.base.text import excerpt, one_line, plural, shorten
from cockpit.clients.events import Plan, ToolCall, ToolResult, TurnEnd
from cockpit.handoff.snapshots.failures import commits_since, standing_failures
from cockpit.handoff.snapshots.store import SnapshotHeading
from cockpit.sessions.story import Story

# The most that a snapshot lists of each.
_REQUESTS = 3
_FAILURES = 5
_CALLS = 10
_LOOKS = 3  # reads and searches among the calls
_FILES = 40
_TODOS = 30
_COMMITS = 10
_REFERENCES = 10

_WHOLE_ACCOUNT = 700  # A reply this long says where things stand by itself.
_TELLING = 60  # A request shorter than this, such as "yes", needs the one before it.
_ERROR = re.compile(
    r"(?i)error|fail|fatal|panic|exception|denied|not found|cannot|no such|\.[a-z]{1,5}:\d"
)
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
        SnapshotHeading.FIRST_REQUEST: [
            excerpt(_request(story.first_prompt or "", story.plan), 900)
        ],
        SnapshotHeading.REQUESTS: _requests(story),
        SnapshotHeading.REPLIES: _replies(story),
        SnapshotHeading.FAILURES: list(_failures(story, root)),
        SnapshotHeading.TODOS: _capped(
            [one_line(todo, 240) for todo in story.open_todos or []], _TODOS
        ),
        SnapshotHeading.FILES: _capped(
            [f"`{_from(root, path)}`" for path in _edited(story)], _FILES
        ),
        SnapshotHeading.COMMITS: [
            f"{commit.sha} {one_line(commit.subject, 120)}"
            for commit in story.commits[::-1][:_COMMITS]
        ],
        SnapshotHeading.REFERENCES: _capped(
            list(dict.fromkeys(_references(story, root))), _REFERENCES
        ),
        SnapshotHeading.CALLS: _calls(story, root),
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
        chosen.append(excerpt(text, 400 if chosen else 700))
    return chosen


def _replies(story: Story) -> list[str]:
    if not story.replies:
        return [_ending(story)]
    *before, last = story.replies
    texts = [f"{excerpt(last.text, 1400)}\n{_ending(story)}".strip()]
    if before and len(last.text) < _WHOLE_ACCOUNT:
        # The last word is often "Pushed.", and the account of the work came shortly before it.
        fullest = max(before[:-5:-1], key=lambda reply: min(len(reply.text), _WHOLE_ACCOUNT))
        texts.append(excerpt(fullest.text, 900))
    return texts


def _ending(story: Story) -> str:
    match story.last_turn:
        case TurnEnd(outcome="interrupted"):
            return "(The user interrupted the last turn.)"
        case TurnEnd(outcome="error", error=error):
            return f"(The last turn ended in an error: {one_line(error, 200)})"
    replied = max((reply.at for reply in story.replies), default=0)
    asked = max((prompt.at for prompt in story.prompts), default=0)
    return "(The last request has had no reply.)" if asked > replied else ""


def _failures(story: Story, root: Path) -> Iterator[str]:
    for result in standing_failures(story, root)[:_FAILURES]:
        commits = commits_since(story, result)
        lines = [_from(root, line.strip()) for line in result.output.split("\n") if line.strip()]
        telling = list(dict.fromkeys(line for line in lines if _ERROR.search(line))) or lines[-3:]
        shown = telling if len(telling) <= 4 else [*telling[:2], *telling[-2:]]
        since = f" (not run again; {plural(commits, 'commit')} since)" if commits else ""
        yield "\n".join([_call(result.call, root, 300) + since, *(shorten(s, 200) for s in shown)])


def _calls(story: Story, root: Path) -> list[str]:
    latest: dict[str, ToolResult] = {}
    for result in reversed(story.calls):
        if result.call.target:
            latest.setdefault(_call(result.call, root, 160), result)
    looks = [call for call, result in latest.items() if result.call.kind in ("read", "search")]
    return [
        call if result.outcome == "ok" else f"{call} ({result.outcome})"
        for call, result in latest.items()
        if call not in looks[_LOOKS:]
    ][:_CALLS]


def _call(call: ToolCall, root: Path, limit: int) -> str:
    target = one_line(_from(root, call.target.removeprefix(f"cd {root} && ")), limit)
    return f"`{target}`" if call.kind == "command" else f"{call.name} `{target}`"


def _edited(story: Story) -> list[str]:
    return sorted(story.files_edited, key=lambda path: story.edited_at[path])[::-1]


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


def _capped(items: list[str], most: int) -> list[str]:
    return items if len(items) <= most else [*items[:most], f"… and {len(items) - most:,} more"]
