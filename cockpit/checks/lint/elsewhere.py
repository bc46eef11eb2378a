"""Whether a passage is about another repository or machine, the commonest false alarm."""

import re

from cockpit.checks.lint.evidence import Evidence
from cockpit.checks.lint.passages import REACH, Mention
from cockpit.checks.lint.wording import ELSEWHERE

_CD = re.compile(r"""(?:\bcd|\bpushd|\bgit -C|Set-Location) ["']?+([^\s"'`;&]++)""")
_SIBLING = re.compile(r"(?<![\w./(])\.\./([\w.-]++)")
_NAMED_REPOSITORY = re.compile(
    r"(?i)github\.com[/:][\w.-]++/([\w.-]++)"
    r"|(?<![\w./-])([\w./-]{2,80}+)[`*'s]{0,4} (?:repo|repository)\b"
    r"|(?<![\w./-])([\w-]{4,40})repo\b(?<!monorepo)(?<!turborepo)"
    r"|\b(?:repo|repository):?+[`* ]{1,5}([\w.]++[/-][\w./-]++)"
)
_OUR_OWN = {"the", "this", "our", "git", "whole", "same", "in", "of", "from", "at", "to", "local"}


def is_elsewhere(mention: Mention, evidence: Evidence) -> bool:
    folder = folder_entered(mention)
    if folder and not _is_ours(folder, evidence):
        return True
    around = mention.sentence if mention.passage.fenced else mention.nearby
    context = f"{mention.passage.lead} . {around}"
    names = ("".join(groups) for groups in _NAMED_REPOSITORY.findall(context))
    return (
        ELSEWHERE.is_in(mention.passage.lead, mention.sentence)
        or any(not _is_ours(name, evidence) for name in _SIBLING.findall(context))
        or any(name.lower() not in _OUR_OWN and not _is_ours(name, evidence) for name in names)
    )


def folder_entered(mention: Mention) -> str | None:
    """Where the last `cd` before it leads."""
    earlier = mention.passage.text[max(mention.start - 10 * REACH, 0) : mention.start]
    entered = _CD.findall(earlier)
    return entered[-1] if entered else None


def _is_ours(place: str, evidence: Evidence) -> bool:
    name = place.replace("\\", "/").rstrip("/.").rpartition("/")[2].removesuffix(".git").lower()
    return not name or name in evidence.own_names or bool(evidence.tree.ending_with(name))
