"""Edits of a page. Each returns the new page, in which no other byte has changed."""

import re
from collections.abc import Sequence

from cockpit.base.errors import Refused
from cockpit.handoff.page import blocks
from cockpit.handoff.page.model import Page, ThreadBlock
from cockpit.handoff.page.outline import BOLD_LEVEL
from cockpit.handoff.page.parts import (
    CONTINUED,
    RULES,
    PagePart,
    entry_key,
    entry_text,
    label_end,
    says_nothing,
)
from cockpit.handoff.page.topics import BRIEF, Topic, forbids, topic_named
from cockpit.prose.markdown import BULLET, is_fence

_SECTIONS: Sequence[str] = [topic for topic in Topic if topic not in BRIEF]
_GOAL_COMPARED = 25
_BLOCK_HEADINGS = {"carry": "Carry", "snapshot": "Snapshot"}
_STRUCTURE = re.compile(r"^( *)(#(?:#|\s|$)|```|~~~|<!--|[<>]{7}(?: |$)|[=-]{3,}$|\*\*[^*]*\*\*$)")


def set_now(page: Page, text: str) -> Page:
    if not (now := page.now):
        return _add_section(page, Topic.NOW, _plain_lines(text))
    return set_part(page, now, text)


def set_field(page: Page, thread: str, topic: Topic, text: str) -> Page:
    """Sets a thread's goal, state or next step, and adds the thread if the page lacks it.

    With no thread's name it sets the one that the page has outside any thread.
    """
    if not thread and (loose := page.work.field(topic)):
        return set_part(page, loose, text)
    if not (work := page.thread(thread)):
        return set_field(_add_thread(page, thread), thread, topic, text)
    if field := work.field(topic):
        return set_part(page, field, text)
    if not (lines := _lines_of(text)):
        return page
    return page.inserted(_field_place(page, work, topic), _labelled(f"{topic}: ", lines))


def set_part(page: Page, part: PagePart, text: str) -> Page:
    """Replaces a field's value, or a section's text above any subsections."""
    lines = _plain_lines(text)
    if not part.level:
        opening = page.lines[part.line - 1]
        label = opening[: label_end(opening)]
        label += "" if label[-1].isspace() or label[-1] == "：" else " "
        if label.startswith("|"):
            lines = [" ".join(lines).replace("|", "&#124;") + " |"]
        return page.replaced(part.line, part.end, _labelled(label, lines))
    own_end = _own_end(page, part)
    if not (old := [line for line in part.body if line.number <= own_end]):
        return page.inserted(own_end, lines)
    return page.without(old[1:]).replaced(old[0].number, old[0].number, lines)


def remove_thread(page: Page, name: str) -> Page:
    if not (work := page.thread(name)):
        return page
    page = page.replaced(work.line, work.end, [])
    # A Now of the form "name: goal. name: goal." would go on listing the thread.
    if page.now and (goal := work.says(Topic.GOAL)[:_GOAL_COMPARED].rstrip(".")):
        others = "".join(f"| (?={re.escape(each.name)}: )" for each in page.threads)
        listing = rf"(?:^|(?<=\. )){re.escape(f'{work.name}: {goal}')}[^.]*+\.(?:${others})"
        if (rest := re.sub(listing, "", page.now.text)) != page.now.text:
            return set_now(page, rest)
    return page


def rename_thread(page: Page, name: str, new_name: str) -> Page:
    if not (work := page.thread(name)):
        return page
    heading = page.lines[work.line - 1].replace(work.name, new_name, 1)
    return page.replaced(work.line, work.line, [heading])


def add_entry(page: Page, section: str, text: str) -> Page:
    """Adds a list item under a heading, unless it is there already."""
    if not (lines := _lines_of(text)):
        raise Refused("The entry is empty. Give the text to add.")
    if not (part := _section_named(page, section)):
        return _add_section(page, topic_named(section) or section, _labelled("- ", lines))
    entries = part.entries()
    if entry_key(text) in (entry_key(entry_text(entry)) for entry in entries):
        return page
    end = _own_end(page, part)
    own = [entry for entry in entries if entry[0].number <= end]
    if len(own) == 1 and says_nothing(entry_text(own[0])):
        return page.replaced(own[0][0].number, own[0][-1].number, _labelled("- ", lines))
    last = own[-1][0].text if own else ""
    bullet = f"{last[0]} " if last[:2] in ("* ", "+ ") else "- "
    if number := re.match(r"(\d{1,9})([.)]) ", last):
        bullet = f"{int(number[1]) + 1}{number[2]} "
    gap = [""] if own and not BULLET.match(last.lstrip()) else []
    return page.inserted(end, [*gap, *_labelled(bullet, lines)])


def remove_entry(page: Page, section: str, text: str) -> Page:
    topic = topic_named(section)
    parts = [part for part in page.sections if _is_named(page, part, section, topic)]
    entries = [entry for part in parts for entry in part.entries()]
    return page.without(entries[pick_entry(list(map(entry_text, entries)), section, text)])


def pick_entry(entries: Sequence[str], section: str, text: str) -> int:
    """The index of the entry that is `text`, or else of the only one that holds it."""
    wanted, keys = entry_key(text), list(map(entry_key, entries))
    if wanted in keys:
        return keys.index(wanted)
    found = [at for at, key in enumerate(keys) if wanted and wanted in key]
    if not found:
        raise Refused(f'No entry under "{section}" says that. See them: cockpit handoff show')
    if len(found) > 1:
        raise Refused(f'{len(found)} entries under "{section}" say that. Give more of the text.')
    return found[0]


def copy_thread(page: Page, source: Page, block: ThreadBlock, name: str) -> Page:
    """Adds another page's thread under this name, with every line of it."""
    page = _add_thread(page, name)
    heading = next(each for each in source.outline.headings if each.line == block.line)
    body = source.lines[heading.end : _last_filled(source, block.end)]
    added = page.thread(name)
    return page.inserted(added.line, body) if added else page


def set_block(page: Page, name: str, lines: Sequence[str]) -> Page:
    """Replaces a generated block, or adds it under a heading of its own."""
    wrapped = blocks.wrap(name, lines)
    if block := page.block(name):
        return page.replaced(block.line, block.end, wrapped)
    return _add_section(page, _BLOCK_HEADINGS[name], wrapped)


def _lines_of(text: str) -> list[str]:
    return [line.rstrip() for line in re.split(r"\r\n?|\n", text.strip()) if line.strip()]


def _plain_lines(text: str) -> list[str]:
    """Its lines, none of which can pass for a heading, a fence or a comment."""
    return [_STRUCTURE.sub(r"\1\\\2", line) for line in _lines_of(text)]


def _labelled(label: str, lines: list[str]) -> list[str]:
    first, *rest = lines or [""]
    first = f"\\{first}" if is_fence(first) else first
    rest = [re.sub(r"^( *)(```|~~~|<!--)", r"\1\\\2", line) for line in rest]
    return [f"{label}{first}".rstrip(), *(CONTINUED + line for line in rest)]


def _own_end(page: Page, part: PagePart) -> int:
    """The last filled line of a section before any of its subsections."""
    below = (each.line - 1 for each in page.sections if part.line < each.line <= part.end)
    return _last_filled(page, next(below, part.end))


def _last_filled(page: Page, end: int) -> int:
    """The line `end`, or the nearest above it that is neither empty nor a rule."""
    underlines = {heading.end for heading in page.outline.headings}
    while end and end not in underlines and page.lines[end - 1].rstrip() in ("", *RULES):
        end -= 1
    return end


def _field_place(page: Page, work: ThreadBlock, topic: Topic) -> int:
    earlier = {Topic.GOAL: (), Topic.STATE: (work.goal,), Topic.NEXT: (work.goal, work.state)}
    ends = [field.end for field in earlier[topic] if field and not field.level]
    heading = next(each for each in page.outline.headings if each.line == work.line)
    return max(ends, default=heading.end)


def _add_thread(page: Page, name: str) -> Page:
    if not name.strip() or len(_lines_of(name)) > 1:
        raise Refused("A thread's name is one line of text. Name it like a branch: checkout-vat")
    flight = next(iter(page.parts(Topic.IN_FLIGHT)), None)
    if not flight:
        return _add_thread(_add_section(page, Topic.IN_FLIGHT, []), name)
    if flight.level >= BOLD_LEVEL - 1:
        raise Refused(f'Line {flight.line}: make "{flight.title}" a heading: ## In flight')
    end = _last_filled(page, flight.end)
    heading = f"{'#' * (flight.level + 1)} {name.strip()}"
    # Markdown takes hashes at the end for decoration, unless more of them follow.
    return page.inserted(end, ["", f"{heading} #" if heading.endswith("#") else heading])


def _is_named(page: Page, part: PagePart, name: str, topic: Topic | None) -> bool:
    named = part.topic is topic if topic else _title_key(part.title) == _title_key(name)
    return named and page.is_current(part.line) and not page.in_thread(part.line)


def _title_key(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", title.casefold()))


def _section_named(page: Page, name: str) -> PagePart | None:
    topic = topic_named(name)
    if topic in (Topic.NOW, Topic.IN_FLIGHT):
        raise Refused(f'"{topic}" holds no list. Change it with: cockpit handoff set')
    if not _title_key(name) or "\n" in name or "\r" in name:
        raise Refused("Name the section in words, such as limits, blockers, ruled-out or verify.")
    found = [part for part in page.sections if _is_named(page, part, name, topic)]
    return next((part for part in found if not forbids(part.title)), None)


def _add_section(page: Page, title: str, lines: list[str]) -> Page:
    """Now and In flight go on top. The others go in the template's order, or else at the end."""
    level = _section_level(page)
    peers = [part for part in page.sections if part.level == level]
    place = _SECTIONS.index(title if title in _SECTIONS else Topic.HINTS)
    if title in (Topic.NOW, Topic.IN_FLIGHT):
        later = [part for part in peers if part.topic is not Topic.NOW]
    elif page.parts(Topic.IN_FLIGHT):
        later = [part for part in peers if part.topic in _SECTIONS[place + 1 :]]
    else:
        later = []
    section = [f"{'#' * level} {title.strip()}", *lines]
    if later:
        return page.inserted(later[0].line - 1, [*section, ""])
    gap = [""] if page.lines and page.lines[-1].strip() else []
    return page.inserted(len(page.lines), [*gap, *section])


def _section_level(page: Page) -> int:
    """The level of the page's main sections: the highest but for a lone title."""
    levels = [part.level for part in page.sections if part.level < BOLD_LEVEL - 2]
    if levels and levels[0] < min(levels[1:], default=BOLD_LEVEL):
        return min(levels[1:], default=max(levels[0], 2))
    return min(levels, default=2)
