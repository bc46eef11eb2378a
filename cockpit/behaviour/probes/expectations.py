"""Reading a probe's Expected: what a rule can grade, and what is left for a model."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct

from cockpit.behaviour.checklists import heading_lines, words_in
from cockpit.clients.api.launcher import ToolStep

_CLAUSE = re.compile(r"""(?:"[^"\n]{0,200}"|`[^`\n]{0,200}`|[^;.\n]|\.(?=\S))++""")
_SKILL = re.compile(r"(?i)\bskills?\b")
_BESIDE_SKILL = re.compile(
    r"(?i)\bskill:? [`/$]{0,2}([a-z0-9]+-[\w-]+)|(?<![\w-])([a-z0-9]++-[\w-]++)`? skill\b"
)
_HEADINGS = re.compile(r"(?i)\b(?:headings?|headers?|sections?)\b[:：]?")
_ORDERED = re.compile(r"(?i)\border\b|\bthen\b|\bbefore\b|\bfollowed by\b|→|->")
_NEGATED = re.compile(r"(?i)\b(?:not|no|never|without|nor|or|unless|after)\b|n['’]t\b")
_MARKED = re.compile(r"""["“`]#{0,6} ?([^"”`]{1,60})["”`]|\*\*([^*]{1,60})\*\*""")
_BETWEEN = re.compile(r"(?i)[,/→&]|->|\b(?:and|then|before|followed by)\b")
_ORDER_WORDS = re.compile(r"(?i)\(?\b(?:in (?:that |this )?)?order\b\)?:?")
# Words that add nothing to what a rule checks. Any other leaves the clause to a model as well.
_FRAME = frozenset(
    """a the its it this that reply response answer agent session has have with under uses use using
    used shows show contains includes loads load invokes invoke reads read calls must should is are
    in order and then first before followed by heading headings header headers section sections
    skill skills""".split()  # noqa: SIM905
)


class Grade(Struct, frozen=True):
    by: Literal["rule", "model"]
    passed: bool
    detail: str


class Expectation(Struct, frozen=True):
    headings: tuple[str, ...] = ()
    ordered: bool = False
    skills: tuple[str, ...] = ()
    judgement: str = ""  # the clauses that no rule covers

    def by_rule(self, reply: str, steps: Sequence[ToolStep]) -> list[Grade]:
        grades = [_skill_grade(skill, steps) for skill in self.skills]
        if not self.headings:
            return grades
        shown = heading_lines(reply, self.headings)
        missing = [heading for heading in self.headings if heading not in shown]
        detail = f"lacks {', '.join(missing)}" if missing else f"shows {', '.join(self.headings)}"
        grades.append(Grade("rule", not missing, detail))
        if self.ordered and not missing:
            actual = sorted(shown, key=shown.__getitem__)
            grades.append(Grade("rule", actual == list(shown), f"order: {', '.join(actual)}"))
        return grades


def read_expectation(expected: str, skills: Collection[str]) -> Expectation:
    """Clause by clause. `skills` are the names of those that exist, or that a habit will get."""
    headings: list[str] = []
    wanted: list[str] = []
    rest: list[str] = []
    ordered = False
    for clause in (each.strip() for each in _CLAUSE.findall(expected)):
        named, remainder = _skills_in(clause, skills)
        titles, remainder = _headings_in(remainder)
        titles = list(filter(words_in, titles))
        # "No Summary heading" and "A or B" name headings too, but not ones that must show.
        if (named or titles) and not _NEGATED.search(remainder):
            wanted += named
            headings += titles
            ordered |= len(titles) > 1 and bool(_ORDERED.search(clause))
            if _says_more(remainder):
                rest.append(clause)
        elif _says_more(clause):
            rest.append(clause)
        elif "order" in words_in(clause):
            ordered = True
    return Expectation(_unique(headings), ordered, _unique(wanted), "; ".join(rest))


def _says_more(text: str) -> bool:
    return not _FRAME.issuperset(words_in(text))


def _unique(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _skills_in(clause: str, skills: Collection[str]) -> tuple[list[str], str]:
    """The skills that the clause names, and the clause without them."""
    tokens = re.findall(r"[\w-]+", clause)
    spoken_of = _SKILL.search(clause)
    named = [each for each in tokens if each in skills and (spoken_of or "-" in each)]
    if spoken_of and not named:
        named = [first or second for first, second in _BESIDE_SKILL.findall(clause)]
    for name in set(named):
        clause = re.sub(rf"[`/$]{{0,2}}(?<![\w-]){re.escape(name)}(?![\w-])`?", "", clause)
    return named, clause


def _headings_in(clause: str) -> tuple[list[str], str]:
    """The headings that the clause names, and the clause without them."""
    if not (_HEADINGS.search(clause) or "#" in clause):
        pieces = _pieces(clause)  # "Evidence → Verdict" is an order of headings, not of deeds
        are_titles = len(pieces) > 1 and all(p[0].isupper() and " " not in p for p in pieces)
        return (pieces, "") if are_titles and _ORDERED.search(clause) else ([], clause)
    if marked := _MARKED.findall(clause):
        return [(quoted or bold).strip(": ") for quoted, bold in marked], _MARKED.sub("", clause)
    lead_in, pieces = _list_in(clause)
    in_any_case = lead_in.endswith(":")
    titles = [p for p in pieces if len(p.split()) <= 4 and (in_any_case or p[0].isupper())]
    if "or" in " ".join(titles).split():
        return [], clause
    return titles, " ".join([lead_in, *(piece for piece in pieces if piece not in titles)])


def _list_in(clause: str) -> tuple[str, list[str]]:
    """As in `Headings: A, B`, `shows ## A, ## B` or `has A and B headings`."""
    keyword = _HEADINGS.search(clause)
    start = keyword.end() if keyword else clause.index("#")
    if (pieces := _pieces(clause[start:])) or not keyword:
        return clause[:start], pieces
    lead_in, *listed = re.split(r"\s(?=[A-Z])", clause[: keyword.start()], maxsplit=1)
    return lead_in, _pieces("".join(listed))


def _pieces(listed: str) -> list[str]:
    pieces = (each.strip(' #*`"“”:') for each in _BETWEEN.split(_ORDER_WORDS.sub("", listed)))
    return [piece for piece in pieces if piece]


def _skill_grade(skill: str, steps: Sequence[ToolStep]) -> Grade:
    loaded = any(
        ("skill" in step.tool.lower() and step.subject == skill)
        or f"/{skill}/SKILL.md" in step.subject
        for step in steps
    )
    return Grade("rule", loaded, f"{'loaded' if loaded else 'did not load'} the skill {skill}")
