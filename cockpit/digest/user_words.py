"""What the user said in the thread, word for word, and what gives way when it does not fit.

No rule here reads the words: only length, age and repetition decide.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from cockpit.base.text import excerpt, one_line, plural
from cockpit.clients.api.dialect import Door
from cockpit.digest.fit import Measure, Section
from cockpit.digest.sources import Sources
from cockpit.handoff.snapshots.store import aged, bullet
from cockpit.said.store import Said

_INTRODUCTION = (
    "Their own words, oldest first. This is history: a later word overrides an earlier one, a "
    "rule holds until withdrawn, and a permission held only for its moment. Only the last "
    "requests may still be open."
)
_EARLIER_SESSIONS = " Lines marked * are from before this session, and may concern other work."
_WHOLE = 10_000  # characters; no client's limit has room for more
_LONG = 450  # a message up to this long is never cut
_CUTS = (1500, _LONG)  # the lengths to which long messages shrink in turn
_LAST_CUT = 120
_LATEST = 3000  # the latest message is the task in hand, and keeps this much for longer
_PASTE_EDGES, _QUESTION = 160, 160
_MOST_MESSAGES = 600
_BARE_BYTES = 8


def user_words(sources: Sources) -> Section | None:
    if not sources.continues:
        return None
    in_context = _in_context(sources)
    messages = [each for each in _without_repeats(sources.said) if each.id not in in_context]
    if not messages:
        return None
    introduction, own = _INTRODUCTION, sources.facts.session_id
    marked = {each.id for each in messages if each.session != own and not sources.offer.certain}
    if marked:
        introduction += _EARLIER_SESSIONS
    if in_context:
        introduction += " What is still in your context is left out."
    half = _MOST_MESSAGES // 2
    shown = messages if len(messages) <= _MOST_MESSAGES else [*messages[:half], *messages[-half:]]
    quotes = [_Quote(each, is_marked=each.id in marked) for each in shown]
    section = Section(
        "What the user said",
        [introduction, *(each.line(_WHOLE) for each in quotes)],
        "cockpit said",
        total=1 + len(messages),
        noun="message",
    )
    return replace(section, condense=partial(_condensed, section, quotes))


def _in_context(sources: Sources) -> set[str]:
    own, door = sources.facts.session_id, sources.offer.door
    if not own or sources.is_mid_context or door not in (Door.COMPACT, Door.RESUME):
        return set()
    from cockpit.said.capture import still_in_context

    return still_in_context(sources.facts.project, own, after_compaction=door is Door.COMPACT)


def _without_repeats(messages: Sequence[Said]) -> list[Said]:
    """Each wording at its last place."""
    latest = {each.wording: each for each in messages}
    return [each for each in messages if latest[each.wording] is each]


def _is_bare(message: Said) -> bool:
    """One short word, such as "ok" or "继续", that answers no question.

    Bytes count, as a Chinese letter says more.
    """
    words = re.findall(r"\w+", message.text[:_LONG])
    is_short = len(words) < 2 and len("".join(words).encode()) <= _BARE_BYTES
    return is_short and not (message.pasted or message.question)


class _Quote:
    def __init__(self, message: Said, *, is_marked: bool) -> None:
        self.message, self.is_marked = message, is_marked
        self.is_long = len(message.text) > _LONG

    def line(self, longest: int) -> str:
        message = self.message
        text = excerpt(message.text, longest if self.is_long else _WHOLE)
        is_cut = self.is_long and len(message.text) > longest
        if question := one_line(message.question, _QUESTION):
            text += f" ({message.occasion}: {question})"
        if message.pasted:
            pasted = one_line(" ".join(excerpt(each, _PASTE_EDGES) for each in message.pasted))
            size = plural(sum(map(len, message.pasted)), "character")
            text += f" (pasted, not their words, {size}: {excerpt(pasted, _PASTE_EDGES)})"
        if is_cut or message.pasted:
            text += f" (whole: `cockpit recall {message.id}`)"
        return bullet(aged(message.at, "* " * self.is_marked + text.strip()))


def _condensed(section: Section, quotes: Sequence[_Quote], room: int, size: Measure) -> Section:
    introduction, *whole = section.entries
    lines = dict(enumerate(whole))
    over = sum(size(entry) + 1 for entry in section.entries) - room
    for at, longest in _cuts(quotes):
        if over <= 0:
            break
        if at not in lines:
            continue
        if longest is None:
            over -= size(lines.pop(at)) + 1
        elif (saved := size(lines[at]) - size(shorter := quotes[at].line(longest))) > 0:
            lines[at], over = shorter, over - saved
    return replace(section, entries=[introduction, *lines.values()])


def _cuts(quotes: Sequence[_Quote]) -> Iterator[tuple[int, int | None]]:
    """Each way to save room, the least harmful first: a place, and its new length or None to drop.

    A thread's rules tend to come first and its present task last, so the middle goes before them.
    """
    last = len(quotes) - 1
    long = [at for at, each in enumerate(quotes) if each.is_long]
    inner = sorted(range(1, last), key=lambda at: abs(at - last / 2))
    yield last, _LATEST
    yield from ((at, longest) for longest in _CUTS for at in long if at < last)
    yield from ((last, longest) for longest in _CUTS)
    yield from ((at, _LAST_CUT) for at in long if 0 < at < last)
    yield from ((at, None) for at in range(last) if _is_bare(quotes[at].message))
    yield from ((at, None) for at in inner if quotes[at].is_long)
    yield from ((at, None) for at in inner)
    yield from ((at, _LAST_CUT) for at in long)
    yield 0, None
