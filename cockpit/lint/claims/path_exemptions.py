"""Reasons in the page's words to stay quiet about a path that is not there."""

import re

from cockpit.handoff.page.topics import looks_ahead
from cockpit.lint.claims.intent import (
    is_called,
    is_called_absent,
    is_called_gone,
    is_pointed_to,
    is_to_be_made,
)
from cockpit.lint.claims.intent_words import DONE, NEW, OUTSIDE_GIT, PLANS, UNTRACKED
from cockpit.lint.claims.mentions import Mention
from cockpit.lint.claims.other_repos import is_elsewhere
from cockpit.lint.claims.path_names import DATA_EXTENSIONS, NamedPath, is_run
from cockpit.lint.git_facts import GitFacts

_REST_OF_A_LIST = r"(?:[`*]*+(?:,| \+| and) [`*]*+[\w.-]*+[./][\w./-]*+){0,8}+"
_LEADS_TO_A_PATH = _REST_OF_A_LIST + r"[`*\s]*+(?:→|->|=>|is now|to )[`*\s]*+([\w-]*+[./][\w./-]*+)"
_IS_KEPT = r"(?:→|->|=>|(?:not|n't|never) (?:delete|remove|drop|move|rename))[`* ]*+$"
_TWO_ARROWS = r"(?:→|->|=>)[^,]*(?:→|->|=>)"
_REDIRECTION = r"(?:[\s\d&>]>|\s-o|--out[\w-]{0,12}+|\btee)[ =]?$"
_IN_ANOTHER_REF = r"branch\b|(?<![\w/])(?:rama|pr)\b|\brefs/|分支|ブランチ|브랜치"
_LINE_NUMBERS = r":\d|#L\d|[`*]*+ \((?:new, )?~?\d+ lines"
_WORDS_IN_A_STATEMENT = 10
_HTTP_METHODS = ("GET", "POST", "PUT", "PATCH")
_SAMPLE_PAGE = ("```markdown", "```md")
_COMMENT_MARKS = ("//", "#", "--", "/*", "<!--")


def reports_loss(named: NamedPath) -> bool:
    mention = named.mention
    # One arrow is a rename, unless it leads to another kind of file. More are a flow.
    target = re.match(_LEADS_TO_A_PATH, mention.after)
    is_renamed = target and target[1].rstrip(".").lower().endswith(named.extension)
    if is_renamed and not re.search(_TWO_ARROWS, mention.sentence):
        return True
    return is_called_gone(mention) and not re.search(_IS_KEPT, mention.before[-30:].lower())


def is_explained(named: NamedPath) -> bool:
    """Whether the page says why git lacks it: it is gone, kept out or still to come."""
    mention = named.mention
    return (
        reports_loss(named)
        or is_called_absent(mention)
        or UNTRACKED.is_in(mention.after)
        or is_called(OUTSIDE_GIT, mention)
        or _is_to_come(named)
    )


def is_out_of_reach(mention: Mention, evidence: GitFacts) -> bool:
    """Whether it is a route, in another repository, or on a branch that this clone may lack."""
    return (
        mention.before.rstrip("` ").endswith(_HTTP_METHODS)
        or bool(re.search(_IN_ANOTHER_REF, mention.sentence.lower()))
        or is_elsewhere(mention, evidence)
    )


def is_sketched(named: NamedPath, steps: set[int]) -> bool:
    """A plan names files to come, unless it sends the reader to one. So does a sample."""
    mention = named.mention
    is_a_caption = mention.passage.fenced and mention.before.strip() in _COMMENT_MARKS
    if is_a_caption or mention.passage.text.startswith(_SAMPLE_PAGE):
        return True
    label, _, text = mention.before.partition(": ")
    is_in_a_plan = (
        mention.line in steps
        or "[ ]" in mention.passage.text[:20]
        or any(map(looks_ahead, mention.passage.leads))
        or PLANS.is_in(*mention.passage.leads, label[:20] if text.strip("`* ") else "")
    )
    is_located = mention.before.rstrip("`* ").endswith(" is") and not looks_ahead(mention.before)
    is_there = is_located or is_pointed_to(mention) or is_run(mention) or _was_seen(mention)
    return is_in_a_plan and not is_there


def is_a_rule(named: NamedPath) -> bool:
    """Inside a long sentence, a pattern says what to match or ignore, not what is there."""
    if not named.is_pattern or is_pointed_to(named.mention):
        return False
    return len(re.findall(r"[^\W\d_]++", named.mention.sentence)) > _WORDS_IN_A_STATEMENT


def _is_to_come(named: NamedPath) -> bool:
    mention = named.mention
    if _was_seen(mention):
        return False
    if re.search(_REDIRECTION, mention.before[-20:]) or is_to_be_made(mention):
        return True
    # In a report of finished work, a "new" file was written, and perhaps never committed.
    is_reported = DONE.is_in(*mention.passage.leads) and named.extension not in DATA_EXTENSIONS
    return not is_reported and is_called(NEW, mention)


def _was_seen(mention: Mention) -> bool:
    """Nobody gives line numbers for a file that is yet to be written."""
    return bool(re.match(_LINE_NUMBERS, mention.after))
