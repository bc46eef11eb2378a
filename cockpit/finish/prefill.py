"""What a session's transcript suggests for the form. Where it cannot tell, it suggests nothing."""

import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from cockpit.base.text import listed, one_line, shorten
from cockpit.handoff.page.outline import read_outline
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.snapshots.summarise import plan_title
from cockpit.prose.markdown import BULLET
from cockpit.prose.similar import key_words
from cockpit.sessions.story import Story
from cockpit.sessions.work import Check

_LONGEST_READ = 4000
_LONGEST_LINE = 200
_LONGEST_STATE = 280
_LONGEST_COMMAND = 120
_REPLIES_READ = 4
_EMPTY_WORDS = key_words(
    "hello hi hey thanks ok okay yes no good great perfect excellent sure right got go going"
    " continue work working now here there let me please what summary everything complete"
)
_INTENT = re.compile(
    r"(?i)(?:(?:now|next|then|first|actually),? )?(?:let me|let's|i'll|i will|i'm going to)"
    r"(?: (?:also|now|first))? |next(?: steps?)?: "
)
_CHEER = r"(?i)^(?:done|perfect|excellent|great|good|ok|okay|sure)(?:[.!,]| [-—]) "
_POLITENESS = r"(?i)^(?:(?:can|could) (?:you|we) |please |let's |we need to )+"


def guess_brief(story: Story, root: Path) -> dict[Topic, str]:
    # A failure from before the last request or commit is no longer what the work is about.
    since = max((each.at for each in (*story.prompts, *story.commits)), default=0)
    failed = (each for each in story.checks if each.verdict == "failed" and each.at > since)
    failing = one_line(next((_command(each, root) for each in failed), ""), _LONGEST_COMMAND)
    state = _state(story) + (f" `{failing}` fails." if failing else "")
    return {
        Topic.GOAL: _goal(story),
        Topic.STATE: state.strip(),
        Topic.NEXT: one_line(_next_step(story, failing), _LONGEST_LINE),
        Topic.VERIFY: _check(story, root),
    }


def _goal(story: Story) -> str:
    """The accepted plan's title, or the first request that is more than a greeting or a skill."""
    if story.plan:
        return plan_title(story.plan)
    prompts = [story.first_prompt or "", *(prompt.text for prompt in story.prompts)]
    requests = [text for text in prompts if _says_something(text)]
    spelled_out = [text for text in requests if not re.fullmatch(r"/\S+", text.strip())]
    request = next(iter(spelled_out or requests), "")
    goal = _opening(_sentences(request), _LONGEST_LINE)
    return _as_order(goal[polite.end() :]) if (polite := re.match(_POLITENESS, goal)) else goal


def _state(story: Story) -> str:
    """The agent's last account of its work or, failing that, what it has edited."""
    for reply in reversed(story.replies[-_REPLIES_READ:]):
        statements = filter(_is_statement, _sentences(reply.text))
        account = re.sub(_CHEER, "", _opening(statements, _LONGEST_STATE))
        if _says_something(account):
            stop = "" if account[-1] in ".!…。" else "."
            return f"{account}{stop} {_edits(story, 'Edited since', after=reply.at)}".strip()
    return _edits(story, "Edited so far", after=-1)


def _edits(story: Story, label: str, after: float) -> str:
    names = [PurePath(path).name for path, at in story.edited_at.items() if at > after]
    return f"{label}: {listed(names, 3)}." if names else ""


def _next_step(story: Story, failing: str) -> str:
    if story.open_todos:
        return story.open_todos[0]
    if failing:
        return f"Make `{failing}` pass"
    replied = story.replies[-1].at if story.replies else -1
    if story.prompts and story.prompts[-1].at > replied:
        request = story.prompts[-1].text
        return request if _says_something(request) else ""
    if story.replies and _says_something(story.replies[-1].text):
        return _stated_intent(story.replies[-1].text)
    return ""


def _stated_intent(reply: str) -> str:
    """The close of a reply, if it is like "Next: round per line" or "Let me run the tests"."""
    sentences = list(_sentences(reply))
    closing = sentences[-1] if sentences else ""
    intent = _INTENT.match(closing)
    return _as_order(closing[intent.end() :]) if intent and "me know" not in closing else ""


def _check(story: Story, root: Path) -> str:
    """The last command with which the agent checked its work."""
    commands = (_command(each, root) for each in story.checks)
    return next((f"`{each}` passes" for each in commands if len(each) <= _LONGEST_COMMAND), "")


def _command(check: Check, root: Path) -> str:
    """As it is run from the project's root."""
    folder = Path(check.folder)
    if folder == root or not folder.is_relative_to(root):
        return check.command
    return f"cd {shlex.quote(str(folder.relative_to(root)))} && {check.command}"


def _sentences(text: str) -> Iterator[str]:
    """Those of the prose, without its code, tables, headings and bold."""
    outline = read_outline(text[:_LONGEST_READ].split("\n"))
    skipped = outline.fenced | {heading.line for heading in outline.headings}
    for line in outline.prose:
        plain = one_line(line.text.replace("**", ""))
        if line.number not in skipped and not plain.startswith(("|", ">", "---")):
            plain = plain[bullet.end() :] if (bullet := BULLET.match(plain)) else plain
            yield from filter(None, re.split(r"(?<=[.!?]) (?=[A-Z`])", plain))


def _as_order(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(":.?")


def _is_statement(sentence: str) -> bool:
    return not (sentence.endswith((":", "?")) or _INTENT.match(sentence))


def _opening(sentences: Iterable[str], limit: int) -> str:
    """As many whole sentences as fit."""
    text = ""
    for sentence in sentences:
        joint = "" if not text else " " if text[-1] in ".!?:。" else "; "
        if text and len(text + joint + sentence) > limit:
            break
        text += joint + sentence
    return shorten(text, limit)


def _says_something(text: str) -> bool:
    return any(not word.isdigit() for word in key_words(text[:_LONGEST_READ]) - _EMPTY_WORDS)
