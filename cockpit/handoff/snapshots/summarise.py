"""What a snapshot says of a session's story. No model is asked, so it selects and never rewords."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from cockpit.base.system.path_names import name_within, without_folder
from cockpit.base.text import excerpt, one_line, plural, shorten
from cockpit.clients.events import Commit, Plan, Prompt, ToolCall, TurnEnd, Verdict
from cockpit.clients.shared.project_commands import check_kind
from cockpit.clients.shared.shell import steps
from cockpit.handoff.snapshots.store import Snapshot, SnapshotHeading, time_and_text, timed
from cockpit.sessions.story import Story
from cockpit.sessions.work import Check, Job, UseKind

# The most that a snapshot lists of each.
_REQUESTS = 3
_CHECKS = 5
_FILES = 60
_COMMANDS = 30
_TODOS = 30
_COMMITS = 10
_REFERENCES = 10

_WHOLE_ACCOUNT = 700  # A reply this long says where things stand by itself.
_TELLING = 60  # A request shorter than this, such as "yes", needs the one before it.
_STALE_TODOS = 10  # tool calls
_SCRATCH = re.compile(r"/tmp/|/private/|/var/folders/|.*\\AppData\\Local\\Temp\\")
_PLAN_FILE = re.compile(r"(?i)(?<![a-z])(plans?|tasks?|todo|roadmap|spec|design)(?![a-z])")
_CHECK_LINE = re.compile(r"(passed|failed|unknown): `(.*)`(.*)")
_TICKET = re.compile(r"(?<![\w/-])([A-Z]{2,8})-\d{1,6}(?![\w.-]\w)|(?i:\b(?:PR|issue) #?\d{1,6})\b")
_NOT_TRACKERS = {"AES", "CRC", "CVE", "GPT", "HTTP", "ISO", "RFC", "RSA", "SHA", "UTC", "UTF"}
_TRACKED = re.compile(
    r"https://[\w.-]{1,80}(?:/[\w.-]{1,80}){1,4}?"
    r"/(?:pull|issues?|merge_requests|browse)/(?:[A-Z]{2,8}-)?\d{1,7}"
)


def summarise(story: Story, root: Path, *, is_live: bool) -> dict[str, list[str]]:
    """A snapshot's sections. Paths under `root` are given from there."""
    checks, recap = _telling_checks(story), story.recap
    jobs = reversed(story.running) if is_live else ()  # they end with the client's process
    sections = {
        SnapshotHeading.FIRST_REQUEST: [excerpt(_first_request(story), 900)],
        SnapshotHeading.REQUESTS: _requests(story),
        SnapshotHeading.REPLIES: _replies(story),
        SnapshotHeading.RECAP: [timed(recap.at, one_line(recap.text, 900))] if recap else [],
        SnapshotHeading.LAST_CALL: [_last_call(story, root)],
        SnapshotHeading.CHECKS: [_check(each, story, root) for each in checks],
        SnapshotHeading.RUNNING: [_job(each) for each in jobs],
        SnapshotHeading.TODOS: _todos(story),
        SnapshotHeading.PLAN: [_plan(story.plan, story, root)] if story.plan else [],
        SnapshotHeading.REFERENCES: [*dict.fromkeys(_references(story, root))][:_REFERENCES],
        SnapshotHeading.COMMITS: [_commit(each, root) for each in story.commits[::-1][:_COMMITS]],
        SnapshotHeading.FILES: _files(story, "edit", root),
        SnapshotHeading.FILES_READ: _files(story, "read", root),
        SnapshotHeading.COMMANDS: _commands(story, checks, root),
    }
    return {title: items for title, items in sections.items() if any(items)}


def plan_title(plan: Plan) -> str:
    lines = [line for line in plan.text.split("\n", 40)[:40] if line.strip()] or [""]
    title = next((line for line in lines if line.startswith("#")), lines[0])
    return one_line(title.lstrip("# ").removeprefix("Plan:"), 160)


def _first_request(story: Story) -> str:
    """The client's own words around an accepted plan say nothing, and the plan's title does."""
    text, plan = story.first_prompt or "", story.plan
    if plan and plan.fresh_context and plan.text[:200] in text:
        return f"Carry out the accepted plan: {plan_title(plan)}"
    return next((_request(each) for each in story.prompts if each.text == text), text)


def _request(prompt: Prompt) -> str:
    parts = (f"(pasted: {excerpt(text, 160)})" if pasted else text for text, pasted in prompt.parts)
    return "\n".join(parts)


def _requests(story: Story) -> list[str]:
    has_first = story.prompts and story.prompts[0].text == story.first_prompt
    later = story.prompts[1:] if has_first else story.prompts
    chosen: list[str] = []
    for text in dict.fromkeys(map(_request, reversed(later))):
        if len(chosen) >= _REQUESTS and any(len(each) >= _TELLING for each in chosen):
            break
        chosen.append(excerpt(text, 400 if chosen else 700))
    return chosen


def _replies(story: Story) -> list[str]:
    if not story.replies:
        return [_ending(story)]
    *before, last = story.replies
    texts = [timed(last.at, f"{excerpt(last.text, 1400)}\n{_ending(story)}".strip())]
    if not before or len(last.text) >= _WHOLE_ACCOUNT:
        return texts
    # The last word is often "Pushed.", and the account of the work came shortly before it.
    earlier = max(before[:-5:-1], key=lambda reply: min(len(reply.text), _WHOLE_ACCOUNT))
    answered, label = story.reply_before_prompt, ""
    # In mid-turn, a request such as "yes, do it" means nothing without what it answered.
    if answered and answered != last and not story.last_turn and len(earlier.text) < _WHOLE_ACCOUNT:
        earlier, label = answered, "(Just before the last request:) "
    elif any(earlier.at < prompt.at < last.at for prompt in story.prompts):
        label = "(To an earlier request:) "  # what it proposes may have been settled since
    return [*texts, timed(earlier.at, label + excerpt(earlier.text, 900))]


def _ending(story: Story) -> str:
    match story.last_turn:
        case TurnEnd(outcome="interrupted"):
            return "(The user interrupted the last turn.)"
        case TurnEnd(outcome="error", error=error):
            return f"(The last turn ended in an error: {one_line(error, 200)})"
    replied = max((reply.at for reply in story.replies), default=0)
    asked = max((prompt.at for prompt in story.prompts), default=0)
    if asked > replied and story.calls and story.calls[-1].at > asked:
        return "(The last request has had no reply, but tool calls followed it.)"
    if asked > replied:
        return (
            "(The last request came after this, and has had no reply.)"
            if replied
            else "(The last request has had no reply.)"
        )
    is_working = not story.last_turn and story.calls and story.calls[-1].at > replied
    return "(Tool calls followed, and the turn was not over.)" if is_working else ""


def _last_call(story: Story, root: Path) -> str:
    """Where the work stopped: a call with no result yet, or else the last that had one."""
    if call := story.activity:
        return timed(call.at, f"{_call(call, root)}, with no result yet")
    if not (story.calls and story.calls[-1].call.target):
        return ""
    last = story.calls[-1]
    outcome = "" if last.outcome == "ok" else f" ({last.outcome})"
    return timed(
        last.at, "\n".join([_call(last.call, root) + outcome, *_lines(last.output, root)[-2:]])
    )


def _call(call: ToolCall, root: Path) -> str:
    target = one_line(_from(root, call.target.removeprefix(f"cd {root} && ")), 160)
    if call.kind == "command":
        return f"`{target}`"
    return f"{call.name} `{target}`" if target else call.name


def _telling_checks(story: Story) -> list[Check]:
    """The latest, and any other failure that no edit has followed."""
    latest, others = story.checks[:_CHECKS], story.checks[_CHECKS:]
    failing = [each for each in others if each.verdict == "failed" and not each.edited_since]
    return [*latest, *failing[:_CHECKS]]


def last_test_in(snapshot: Snapshot) -> Check | None:
    """The latest test among a snapshot's checks, read back from what `_check` wrote."""
    for at, text in map(time_and_text, snapshot.sections.get(SnapshotHeading.CHECKS, [])):
        found = _CHECK_LINE.match(text)
        if found and "test" in map(check_kind, steps(found[2], "/")):
            verdict, is_old = cast(Verdict, found[1]), "(files edited" in found[3]
            return Check(found[2], "test", verdict, at or snapshot.at, edited_since=is_old)
    return None


def _check(check: Check, story: Story, root: Path) -> str:
    folder = _from(root, check.folder) if check.folder and Path(check.folder) != root else ""
    line = f"{check.verdict}: `{one_line(_command(root, check.command), 200)}`"
    line += f" in {folder}" if folder else ""
    since = ["files edited"] if check.edited_since else []
    if commits := _commits_since(check.at, story, root, check.folder):
        since.append(plural(commits, "commit"))
    line += f" ({' and '.join(since)} since)" if since else ""
    if check.verdict != "failed":
        return timed(check.at, line)
    passes = (each for each in story.checks if each.verdict == "passed" and each.kind == check.kind)
    if check.edited_since and any(each.at > check.at for each in passes):
        return timed(check.at, f"{line}; another {check.kind} command has passed since")
    # What an overtaken failure printed would read as the task in hand.
    evidence = [] if commits else _lines(check.evidence, root)[:4]
    return timed(check.at, "\n".join([line, *evidence]))


def _commit(commit: Commit, root: Path) -> str:
    where = f" (in {folder})" if (folder := _outside(root, commit.folder)) else ""
    return timed(commit.at, f"{commit.sha} {one_line(commit.subject, 120)}{where}".strip())


def _commits_since(at: float, story: Story, root: Path, folder: str = "") -> int:
    """One that was made in another repository says nothing of the work in `folder`."""
    place = _outside(root, folder)
    return sum(each.at > at and _outside(root, each.folder) == place for each in story.commits)


def _outside(root: Path, folder: str) -> str:
    """The folder as it is shown, or nothing if it is unknown or within `root`."""
    is_outside = folder and name_within(root, f"{folder}/") == f"{folder}/"
    return _from(root, folder) if is_outside else ""


def _lines(output: str, root: Path) -> list[str]:
    lines = filter(None, map(str.strip, output.split("\n")))
    return [shorten(_from(root, line), 200) for line in lines]


def _job(job: Job) -> str:
    kind = "subagent" if job.kind == "agent" else "shell"
    return timed(job.at, f"{kind}: {one_line(job.description, 160)}")


def _todos(story: Story) -> list[str]:
    begun = {each.text for each in story.todos if each.status == "in_progress"}
    todos = [one_line(each, 240) + " (begun)" * (each in begun) for each in story.open_todos or []]
    items = _capped(todos, _TODOS)
    if items and story.todos and story.calls_since_todos >= _STALE_TODOS:
        items.insert(
            0, f"(Not updated for {story.calls_since_todos} tool calls: some may be done.)"
        )
    return [timed(story.todos_at, each) for each in items]


def _plan(plan: Plan, story: Story, root: Path) -> str:
    """A plan that is in no file can be read nowhere else, so it is quoted."""
    commits = _commits_since(plan.at, story, root)
    since = f"({plural(commits, 'commit')} since) " if commits else ""
    text = (
        f"{plan_title(plan)} (`{_from(root, plan.path)}`)"
        if plan.path
        else excerpt(plan.text, 1200)
    )
    return timed(plan.at, since + text)


def _files(story: Story, kind: UseKind, root: Path) -> list[str]:
    used = [each for each in story.working_set if each.kind == kind]
    if kind == "read":  # a client's scratch files, such as a command's output, don't last
        used = [
            each
            for each in used
            if name_within(root, each.name) != each.name or not _SCRATCH.match(each.name)
        ]
    # Only an edit's time is wanted, to tell how much work has followed a note.
    times = {each.name: story.edited_at.get(each.name, each.at) * (kind == "edit") for each in used}
    return _capped([timed(at, f"`{_from(root, path)}`") for path, at in times.items()], _FILES)


def _commands(story: Story, listed: list[Check], root: Path) -> list[str]:
    """The latest of each kind, which is told by the first words that are no options."""

    def kind(command: str) -> tuple[str, ...]:
        words = re.sub(r"\d+", "0", command).split()
        return tuple(word for word in words if word[0] != "-" and "=" not in word)[:3]

    latest = {kind(each.command): "" for each in listed}
    for each in story.working_set:
        if each.kind == "command":
            latest.setdefault(kind(each.name), f"`{one_line(_command(root, each.name), 90)}`")
    return [*filter(None, latest.values())][:_COMMANDS]


def _references(story: Story, root: Path) -> Iterator[str]:
    yield from reversed(story.pull_requests)
    for path in reversed(story.edited_at):
        named = _from(root, path)
        if (
            path.endswith(".md")
            and _PLAN_FILE.search(named)
            and not (story.plan and story.plan.path == path)
        ):
            yield f"`{named}`"
    for text in (_first_request(story), *(prompt.typed for prompt in story.prompts)):
        yield from _TRACKED.findall(text[:2000])
        tickets = _TICKET.finditer(text[:2000])
        yield from (ticket[0] for ticket in tickets if ticket[1] not in _NOT_TRACKERS)


def _from(root: Path, path: str) -> str:
    path = name_within(root, path)
    return path if (at_home := name_within(Path.home(), path)) == path else f"~/{at_home}"


def _command(root: Path, line: str) -> str:
    return _from(root, without_folder(root, line))


def _capped(items: list[str], most: int) -> list[str]:
    return items if len(items) <= most else [*items[:most], f"… and {len(items) - most:,} more"]
