"""Whether the page gives a goal, a state, a concrete next step and a way to verify."""

import re
from collections.abc import Iterator

from cockpit.base.text import one_line
from cockpit.coldstart.results import Check
from cockpit.handoff.page.model import Page, ThreadBlock
from cockpit.handoff.page.outline import Line
from cockpit.handoff.page.parts import PagePart, entry_text, lines_of
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.lint.claims.passages import read_passages
from cockpit.lint.claims.path_names import paths_named
from cockpit.prose.similar import key_words

_CHECK_COMMAND = (
    r"\b(?:pytest|unittest|tox|nox|jest|vitest|playwright|rspec|phpunit|ctest|mypy|tsc"
    r"|(?:npm|pnpm|yarn|bun|deno|cargo|go|mvn|gradlew?|dotnet|mix|swift|flutter|bazel|rake|make"
    r"|just|mise)(?: run)? (?:test|check|verify|lint|ci|e2e))\b"
)

_FIXES = {
    Topic.GOAL: "Say what done means: `cockpit handoff set --goal TEXT`.",
    Topic.STATE: "Say where the work stopped: `cockpit handoff set --state TEXT`.",
    Topic.NEXT: "Name one action and its file or command: `cockpit handoff set --next TEXT`.",
    Topic.VERIFY: "Give a command and what passing looks like: `cockpit handoff add verify TEXT`.",
}
_WORDS_PER_TOPIC = 4
_LONGEST_READ = 20_000
_A_CHECK = re.compile(
    rf"{_CHECK_COMMAND}|\bcurl\b|\b(?:npm|pnpm|yarn|bun|deno|cargo|go|dotnet|mise) (?:run|build)\b"
    r"|\b(?i:(?:check|verify|confirm) (?:that|with|by)|run (?:the|all) test)"
    r"|(?:`|^\s*+\$? ?)(?:make|just|python3?|node|bash|sh|uv run|docker|npx) \S|(?:`|^)\./\w"
)
_UNWRITTEN = (
    r"tb[dca]|todo|fixme|xx+|placeholder|to be \w+|(?:fill|write) (?:me |this )?(?:in|later)"
    r"|lorem ipsum.*|por definir|a definir|à définir|à compléter|da definire|noch offen|folgt"
    r"|уточнить|待定|待补充|待填写|未定|未記入|미정"
)
_EMPTY = (
    r"wip|n/?a|none|unknown|x|later|pendiente|pendente|(?:see|as) above"
    r"|what done means|where it stopped|the single next action"
)
_BRACKETED = r"[-*\s]*+(?:<[^<>]*+>|\[[^\[\]]*+]|\{++[^{}]*+}++|\([^()]*+\))\W*+"
_PLACEHOLDER = re.compile(rf"(?i)\W*+(?:(?:{_UNWRITTEN}|{_EMPTY})\W*+)*+|{_BRACKETED}")
_FILL_ME_IN = re.compile(
    r"(?i)\W*+(?:tb[dca]\b|lorem ipsum|(?:todo|fixme)\W++(?:describe|fill|decide|say|what|where)\b"
    r"|(?:describe|write|insert|put|your) [\w ]{0,60} here\W*+$)"
)
_TICKED = re.compile(r"\[[xX]]|[✅✓✔]|~~[^~]*+~~\W*+$")
_VAGUE = key_words(
    "continue carry keep going go ahead resume proceed finish complete wrap work working task rest"
    " remaining stuff things everything more next step pick where left off fix bugs issues improve"
    " clean cleanup implementation implement feature project code polish see before usual done all"
    " needed whatever same just figure out what not sure yet no idea decide think something"
    " weitermachen weiter fortsetzen arbeit mit der continuar seguir terminar con el trabajo"
    " trabalho o continuer finir le travail continuare продолжить продолжать работу"
    " 继续工作 作業を続ける 続きから 계속 진행"
)


def check_completeness(page: Page) -> Iterator[Check]:
    for topic in BRIEF:
        checks = [check_topic(page, work, topic) for work in page.works]
        yield next((check for check in checks if not check.passed), checks[0])
    yield _check_verify(page)


def _part_on(page: Page, work: ThreadBlock, topic: Topic) -> PagePart | None:
    """A thread's own words, or else what the page says for all threads."""
    # Now sums up the project, so it gives no one thread's state.
    stands_in = page.now if topic is Topic.STATE and not page.threads else None
    parts = (work.field(topic), page.work.field(topic), stands_in)
    return next((part for part in parts if part and part.text), None)


def check_topic(page: Page, work: ThreadBlock, topic: Topic) -> Check:
    name, whose = topic.lower(), f"{work.name}: " if work.name else ""
    if not (part := _part_on(page, work, topic)):
        if not _may_say_it_otherwise(page, topic):
            return Check(name, False, f"{whose}The page gives no {name}.", _FIXES[topic])
        if topic is Topic.NEXT and not _names_a_place_to_start(page):
            detail = "The page marks no next step, and names no file or command to start from."
            return Check(name, False, detail, _FIXES[topic])
        return _not_judged(page, topic, name)
    shown = one_line(part.text, 200)
    if _is_placeholder(part):
        return Check(name, False, f'{whose}"{shown}" is a placeholder.', _FIXES[topic])
    if topic is Topic.NEXT and not _names_an_action(part):
        return Check(name, False, f'{whose}"{shown}" names nothing to act on.', _FIXES[topic])
    return Check(name, True, whose + shown)


def _check_verify(page: Page) -> Check:
    written = [part for part in page.parts(Topic.VERIFY) if part.text]
    for part in written:
        if not _is_placeholder(part):
            return Check("verify", True, one_line(re.sub(r"(?m)^```.*", "", part.text), 200))
    if written:
        detail = f'"{one_line(written[0].text, 200)}" is a placeholder.'
        return Check("verify", False, detail, _FIXES[Topic.VERIFY])
    if line := _check_named_in_passing(page):
        return Check("verify", True, one_line(entry_text([line]), 200))
    if _may_say_it_otherwise(page, Topic.VERIFY):
        return _not_judged(page, Topic.VERIFY, "verify")
    return Check("verify", False, "The page gives no way to check the work.", _FIXES[Topic.VERIFY])


def _check_named_in_passing(page: Page) -> Line | None:
    """A line such as "Next step: round, then run pytest", but none that warns of a command."""
    warnings = lines_of([*page.parts(Topic.LIMITS), *page.parts(Topic.RULED_OUT)])
    lines = (line for line in page.current if line.number not in warnings)
    return next((line for line in lines if _A_CHECK.search(line.text)), None)


def _not_judged(page: Page, topic: Topic, name: str) -> Check:
    """The part may be under any heading that we cannot read, so none of those may be unwritten."""
    for section in page.sections:
        if not section.topic and page.is_current(section.line) and _is_unwritten(section):
            detail = f'"{section.text}" under "{section.title}" is a placeholder.'
            return Check(name, False, one_line(detail, 200), _FIXES[topic])
    detail = "Not judged: the page has a layout of its own. A live run reads it."
    return Check(name, True, detail, judged=False)


def _names_a_place_to_start(page: Page) -> bool:
    """Whether it has code, a path or a command, which can be told in any language and layout."""
    return bool(_check_named_in_passing(page)) or any(
        passage.fenced or passage.holds("`") or any(each.extension for each in paths_named(passage))
        for passage in read_passages(page)
    )


def _topics_missing(page: Page) -> int:
    return sum(not any(_part_on(page, work, topic) for work in page.works) for topic in BRIEF)


def _may_say_it_otherwise(page: Page, topic: Topic) -> bool:
    """Whether enough is written, under no heading that we know, to hold what is missing."""
    named_but_empty = any(not part.text for part in page.parts(topic))
    if named_but_empty or page.threads:
        return False
    missing = _topics_missing(page)
    understood = {section.line for section in page.sections}
    for other in set(Topic) - {Topic.NOW}:
        # Free prose about the state often runs on into the rest.
        parts = [] if other is Topic.STATE and missing > 1 else page.parts(other)
        understood |= lines_of(parts)
    unread = (line.text for line in page.current if line.number not in understood)
    rest = " ".join(line for line in unread if not _is_placeholder_line(line))[:_LONGEST_READ]
    state = key_words(page.work.says(Topic.STATE)[:80])
    return len(key_words(rest) - state) >= _WORDS_PER_TOPIC * max(missing, 1)


def _is_placeholder(part: PagePart) -> bool:
    return all(
        _is_placeholder_line(line.text) for line in part.body if not line.text.startswith("#")
    )


def _is_unwritten(part: PagePart) -> bool:
    """Whether it is marked as still to be written, which "None" under some headings is not."""
    return bool(re.fullmatch(rf"(?i)\W*+(?:{_UNWRITTEN})\W*+", part.text[:_LONGEST_READ]))


def _is_placeholder_line(line: str) -> bool:
    line = re.sub(r"^\W*+\d++[.)]", "", line[:_LONGEST_READ]).replace("_", " ")
    return bool(_PLACEHOLDER.fullmatch(line) or _FILL_ME_IN.match(line))


def _names_an_action(next_step: PagePart) -> bool:
    """False for "keep going", and for a list on which all is ticked off."""
    entries = (text[:_LONGEST_READ] for text in next_step.listed)
    return any(key_words(text) - _VAGUE for text in entries if not _TICKED.match(text))
