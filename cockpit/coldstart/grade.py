"""A stranger's answer, graded against the page and the repository."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from cockpit.base.folders import is_inside
from cockpit.base.text import one_line
from cockpit.coldstart.completeness import said
from cockpit.coldstart.results import Check
from cockpit.coldstart.stranger import PAGE_LIMIT, Takeover
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.topics import Topic, forbids
from cockpit.lint.git_facts import GitFacts
from cockpit.prose.negation.reversal import only_denies, reverses
from cockpit.prose.negation.vocabulary import roots
from cockpit.prose.similar import key_words

AGREEMENT = 0.4
"""The share of key words, of the shorter text, at which two texts speak of the same."""

PARAPHRASE = 0.2
"""The share that will do when two or more words are shared: a retelling keeps little but names."""

_MOST_LISTED = 100  # files and limits
_SAYS_LITTLE = roots("never not no always must don t src py js ts md test file code work")


def grade(answer: Takeover, facts: Facts) -> Iterator[Check]:
    page = facts.shown
    yield _grade_topic(answer.goal, page, Topic.GOAL)
    yield _grade_topic(answer.state, page, Topic.STATE)
    yield _grade_topic(answer.next_action, page, Topic.NEXT)
    yield _grade_files(answer.files[:_MOST_LISTED], facts)
    yield _grade_limits(answer.limits[:_MOST_LISTED], page)


def _grade_topic(understood: str, page: Page, topic: Topic) -> Check:
    parts = [said(page, work, topic) for work in page.works]
    parts.append(page.now if topic is Topic.STATE else None)
    written = [part.text for part in parts if part] or [page.prose[:PAGE_LIMIT]]
    meant = [text for text in written if _share_words(understood, text)]
    name, shown = f"live {topic.lower()}", one_line(understood, 300)
    if meant and not _is_reversed(understood, "\n\n".join(meant), topic):
        return Check(name, True, shown)
    took = "turned it around" if meant else "took it to be"
    theirs = f'The stranger {took}: "{shown}"' if shown else "The stranger found none"
    quoted = one_line((meant or written)[0], 150)
    ours = f'The page says: "{quoted}"' if any(parts) else "The page does not say so."
    return Check(name, False, f"{theirs}\n{ours}", f"State the {topic.lower()} plainly.")


def _is_reversed(understood: str, written: str, topic: Topic) -> bool:
    if topic is Topic.NEXT and only_denies(understood, written):
        return True
    return reverses(understood, written, progress=topic is Topic.STATE)


def _grade_files(files: list[str], facts: Facts) -> Check:
    prose, root = facts.shown.prose, facts.project.root
    evidence = GitFacts(facts) if facts.project.checkout else None

    def is_real(file: str) -> bool:
        path = re.split(r":| \(|\0", file.strip("` "))[0].removeprefix("./")[:1000]
        on_disk = os.path.lexists(root / path) and is_inside(root / path, root)
        by_ending = evidence is not None and bool(evidence.tree.ending_with(path))
        # One that the page names is either planned, or already a false claim.
        return on_disk or by_ending or path in prose or path.endswith(facts.page.path.name)

    if invented := [file for file in files if not is_real(file)]:
        detail = f"The stranger would open {one_line(', '.join(invented), 200)}: no such file."
        return Check("live files", False, detail, "Name the files to start in.")
    return Check("live files", True, one_line(", ".join(files), 300) or "It would open none.")


def _grade_limits(recalled: list[str], page: Page) -> Check:
    fix = "Give each limit one short line of its own."
    for limit in islice(_limits(page), _MOST_LISTED):
        meant = [each for each in recalled if _share_words(limit, each)]
        shown = one_line(limit, 150)
        if reverses("\n\n".join(recalled), limit):
            return Check("live limits", False, f'The stranger turned "{shown}" around.', fix)
        if not meant and _telling(limit):
            return Check("live limits", False, f'The stranger missed the limit "{shown}".', fix)
    return Check("live limits", True, one_line("; ".join(recalled), 300) or "The page sets none.")


def _limits(page: Page) -> Iterator[str]:
    """Each as a sentence by itself, which "push to main" under "Never" is not."""
    for part in page.parts(Topic.LIMITS):
        yield from (f"{part.title} {each}" if forbids(part.title) else each for each in part.listed)


def _share_words(first: str, second: str) -> bool:
    shorter, longer = sorted((_telling(first), _telling(second)), key=len)
    if not shorter:
        return not key_words(first).isdisjoint(key_words(second))
    shared = len(shorter & longer)
    return shared >= (PARAPHRASE if shared > 1 else AGREEMENT) * len(shorter)


def _telling(text: str) -> set[str]:
    return roots(text[:PAGE_LIMIT]) - _SAYS_LITTLE
