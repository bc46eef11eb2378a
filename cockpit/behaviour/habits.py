"""A habit is everything that bears one name: words, a skill, a checklist and hooks."""

from enum import StrEnum
from itertools import pairwise
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.base.text import slug
from cockpit.behaviour.checklists import Checklist, find_checklists
from cockpit.behaviour.client_hooks import ClientHook, read_hook_files
from cockpit.behaviour.documents import read_document
from cockpit.behaviour.mentions import mentions_in_sentence
from cockpit.behaviour.project_files import NamedFiles
from cockpit.behaviour.rules import FILE, Rule, name_for, read_rules
from cockpit.behaviour.section import read_section
from cockpit.behaviour.skills import Skill, find_skills
from cockpit.clients.installing import is_ours
from cockpit.handoff.page import Page
from cockpit.handoff.store import read_page
from cockpit.repo.project import Project


class Rung(StrEnum):
    PROSE = "prose"
    SKILL = "skill"
    CHECKLIST = "checklist"
    HOOK = "hook"

    @property
    def below(self) -> "Rung | None":
        return dict(pairwise(Rung)).get(self)


class Habit(Struct, frozen=True):
    name: str
    rule: Rule = Rule()
    source: Path | None = None  # where its words are: the habits file or the handoff
    line: int = 1
    skill: Skill | None = None
    checklist: Checklist | None = None
    hooks: tuple[ClientHook, ...] = ()
    named: bool = False  # the handoff names it

    @property
    def rungs(self) -> list[Rung]:
        parts = (self.rule.do, self.skill, self.checklist, self.rule.is_checked or self.hooks)
        return [rung for rung, part in zip(Rung, parts, strict=True) if part]

    @property
    def rung(self) -> Rung:
        return self.rungs[-1] if self.rungs else Rung.PROSE

    @property
    def adopted(self) -> bool:
        """Whether the project asks for it, as against its merely being there."""
        return self.named or self.source is not None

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
        rule = self.rule
        after = f"After a change to {', '.join(rule.changed or ('code',))}"
        ours = [
            "The reply must show the checklist's headings" if rule.headings else "",
            f"{after}, `{rule.run}` must pass" if rule.run else "",
            f"{after}, {' or '.join(rule.touched)} must change too" if rule.touched else "",
        ]
        theirs = (f"{hook.event}: {hook.text.splitlines()[0]}" for hook in self.hooks if hook.text)
        return [*filter(None, ours), *dict.fromkeys(theirs)]

    @property
    def files(self) -> list[Path]:
        skills = self.skill.versions if self.skill else ()
        parts = [part.path for part in (*skills, self.checklist, *self.hooks) if part]
        examples = self.skill.examples if self.skill else []
        return list(dict.fromkeys([*filter(None, [self.source]), *parts, *examples]))


def read_habits(
    project: Project, page: Page | None = None, *, personal: bool = True
) -> dict[str, Habit]:
    """By name. With `personal`, also the skills and hooks in the user's home."""
    rules = read_rules(project.root)
    return gather_habits(project, page or read_page(project), rules, personal=personal)


def gather_habits(
    project: Project, page: Page, rules: dict[str, Rule], *, personal: bool = True
) -> dict[str, Habit]:
    root, section = project.root, read_section(page)
    worded = {}
    for entry in section.prose:
        parts = [each.name for each in mentions_in_sentence(entry.text, entry.number)]
        name = parts[0] if parts else name_for(scrub(entry.text))
        worded[name] = Habit(name, Rule(do=entry.text), page.path, entry.number)
    worded |= {name: Habit(name, rule, root / FILE) for name, rule in rules.items()}
    checklists = find_checklists(project, page)
    skills = find_skills(root, personal=personal)
    strays = NamedFiles(project, page).of_kind("skill", {slug(name, 64) for name in skills})
    skills |= {name: Skill(name, read_document(path)) for name, path in strays.items()}
    hooks: dict[str, list[ClientHook]] = {}
    for file in read_hook_files(root, personal=personal):
        for hook in file.hooks():
            if not is_ours(hook.text):
                hooks.setdefault(hook.name, []).append(hook)
    named = {mention.name for mention in section.mentions}
    habits = [
        replace(
            worded.get(name, Habit(name)),
            skill=skills.get(name),
            checklist=checklists.get(name),
            hooks=tuple(hooks.get(name, ())),
            named=slug(name, 64) in named,
        )
        for name in {*worded, *skills, *checklists, *hooks}
    ]
    return {each.name: each for each in sorted(habits, key=lambda h: (not h.adopted, h.name))}


def find_habit(project: Project, name: str) -> Habit:
    if habit := read_habits(project).get(name):
        return habit
    raise Refused(f"No habit is called {name!r}. `cockpit behaviour` lists them.")
