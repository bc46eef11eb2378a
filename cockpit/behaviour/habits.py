"""A habit is everything that bears one name: words, a skill, a checklist and hooks."""

from enum import StrEnum
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from cockpit.behaviour.checklists import Checklist
from cockpit.behaviour.client_hooks import ClientHook
from cockpit.behaviour.habits_file import Rule
from cockpit.behaviour.skills import Skill


class Rung(StrEnum):
    PROSE = "prose"
    SKILL = "skill"
    CHECKLIST = "checklist"
    HOOK = "hook"

    @property
    def below(self) -> "Rung | None":
        return dict(pairwise(Rung)).get(self)


class Habit(Struct):
    name: str
    rule: Rule = Rule()
    source: Path | None = None  # where its words are: the habits file or the handoff
    line: int = 1  # in the handoff
    skills: list[Skill] = []  # several, if clients' folders hold separate files of this name
    checklist: Checklist | None = None
    hooks: list[ClientHook] = []
    adopted: bool = False  # the project asks for it, as against its merely being there

    @property
    def skill(self) -> Skill | None:
        return self.skills[0] if self.skills else None

    @property
    def rungs(self) -> list[Rung]:
        parts = (self.rule.do, self.skill, self.checklist, self.rule.is_checked or self.hooks)
        return [rung for rung, part in zip(Rung, parts, strict=True) if part]

    @property
    def rung(self) -> Rung:
        return self.rungs[-1] if self.rungs else Rung.PROSE

    @property
    def about(self) -> str:
        if self.rule.do:
            return self.rule.agreement
        if self.skill and self.skill.description:
            return self.skill.description
        if self.checklist:
            return self.checklist.occasion
        return self.checks[0] if self.checks else ""

    @property
    def checks(self) -> list[str]:
        """What its hooks do, in words."""
        return [*self.rule.checks, *dict.fromkeys(hook.summary for hook in self.hooks)]

    @property
    def files(self) -> list[Path]:
        parts = [part.path for part in (*self.skills, self.checklist, *self.hooks) if part]
        examples = self.skill.examples if self.skill else []
        return list(dict.fromkeys(filter(None, [self.source, *parts, *examples])))
