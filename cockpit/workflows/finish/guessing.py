"""A thread's goal, state and next step as its transcript suggests them, or nothing if it cannot."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from cockpit.base.text import one_line, shorten
from cockpit.handoff.failures import commits_since, lasting_failures
from cockpit.handoff.generated import listed
from cockpit.handoff.outline import BULLET, read_outline
from cockpit.handoff.telling import plan_title
from cockpit.handoff.topics import Topic
from cockpit.handoff.withheld import Withheld
from cockpit.notes.similar import key_words
from cockpit.sessions.story import Story

_LONGEST_READ = 4000
_LONGEST_LINE = 200
_LONGEST_STATE = 280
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


def guess_brief(story: Story, root: Path, withheld: Withheld) -> dict[Topic, str]:
    failures = (each for each in lasting_failures(story, root) if not commits_since(story, each))
    command = next((each.call.target for each in failures), "")
    failing = one_line(command.removeprefix(f"cd {root} && ").partition(" 2>&1")[0], 120)
    state = _state(story, withheld) + (f" `{failing}` fails." if failing else "")
    return {
        Topic.GOAL: _goal(story, withheld),
        Topic.STATE: state.strip(),
        Topic.NEXT: one_line(_next_step(story, failing, withheld), _LONGEST_LINE),
    }


def _goal(story: Story, withheld: Withheld) -> str:
    """The accepted plan's title, or the first request that is more than a greeting or a skill."""
    if story.plan:
        return plan_title(story.plan)
    prompts = [story.first_prompt or "", *(prompt.text for prompt in story.prompts)]
    requests = [
        text for text in prompts if _says_something(text) and not withheld.is_quoted_in(text)
    ]
    spelled_out = [text for text in requests if not re.fullmatch(r"/\S+", text.strip())]
    request = next(iter(spelled_out or requests), "")
    goal = _opening(_sentences(request), _LONGEST_LINE)
    return _as_order(goal[polite.end() :]) if (polite := re.match(_POLITENESS, goal)) else goal


def _state(story: Story, withheld: Withheld) -> str:
    """The agent's last account of its work or, failing that, what it has edited."""
    for reply in reversed(story.replies[-_REPLIES_READ:]):
        statements = filter(_is_statement, _sentences(reply.text))
        account = re.sub(_CHEER, "", _opening(statements, _LONGEST_STATE))
        if _says_something(account) and not withheld.is_quoted_in(reply.text):
            stop = "" if account[-1] in ".!…。" else "."
            return f"{account}{stop} {_edits(story, 'Edited since', after=reply.at)}".strip()
    return _edits(story, "Edited so far", after=-1)


def _edits(story: Story, label: str, after: float) -> str:
    names = [PurePath(path).name for path, at in story.edited_at.items() if at > after]
    return f"{label}: {listed(names, 3)}." if names else ""


def _next_step(story: Story, failing: str, withheld: Withheld) -> str:
    if story.open_todos:
        return story.open_todos[0]
    if failing:
        return f"Make `{failing}` pass"
    words = sorted([*story.prompts[-1:], *story.replies[-1:]], key=lambda each: each.at)
    if not words or withheld.is_quoted_in(words[-1].text):
        return ""
    if words[-1] in story.prompts:
        return words[-1].text if _says_something(words[-1].text) else ""
    closing = next(reversed(list(_sentences(words[-1].text))), "")
    intent = _INTENT.match(closing)
    return _as_order(closing[intent.end() :]) if intent and "me know" not in closing else ""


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
