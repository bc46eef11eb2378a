"""A project's habits as they stand. Each part is read once, and only if it is asked for."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.behaviour.checklists import Checklist, checklist_paths, read_checklist
from cockpit.behaviour.client_hooks import ClientHook, ClientSettingsFile, read_hook_files
from cockpit.behaviour.habits import Habit
from cockpit.behaviour.habits_file import FILE, Rule, as_name, name_for, read_rules
from cockpit.behaviour.mentions import HabitPart, mentions_in_sentence
from cockpit.behaviour.named_files import NamedFiles
from cockpit.behaviour.page_section import BehaviourSection, read_section
from cockpit.behaviour.skills import Skill, find_skills
from cockpit.clients import registry
from cockpit.clients.api.installer import is_ours
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import read_page
from cockpit.repo.project import Project


class ProjectHabits:
    def __init__(self, project: Project, page: Page | None = None, *, personal: bool = True):
        """With `personal`, it takes in the skills and hooks in the user's home."""
        self.project, self.root, self._personal = project, project.root, personal
        self.page = page or read_page(project)
        self.files = NamedFiles(project, self.page.path.parent)

    @cached_property
    def section(self) -> BehaviourSection:
        return read_section(self.page)

    @cached_property
    def rules(self) -> dict[str, Rule]:
        return read_rules(self.root)

    @cached_property
    def skills(self) -> list[Skill]:
        usual = find_skills(self.root, personal=self._personal)
        strays = self._kept_elsewhere("skill", (skill.name for skill in usual))
        return usual + [Skill(name, path) for name, path in strays.items()]

    @cached_property
    def checklists(self) -> dict[str, Checklist]:
        usual = checklist_paths(self.root)
        paths = usual | self._kept_elsewhere("checklist", usual)
        return {name: read_checklist(path) for name, path in paths.items()}

    @cached_property
    def hook_files(self) -> list[ClientSettingsFile]:
        return list(read_hook_files(self.root, personal=self._personal))

    @cached_property
    def hooks(self) -> list[ClientHook]:
        return [hook for file in self.hook_files for hook in file.hooks()]

    @cached_property
    def hooked_clients(self) -> set[str]:
        """Those that get the digest and run our checks: installed, and trusted where they ask."""
        installed = set()
        for client in registry.NAMES if self.project.settings.enabled else ():
            with suppress(Refused):  # settings that do not parse run no hooks
                if registry.installer(client).installed_line():
                    installed.add(client)
        return installed - {h.client for h in self.hooks if h.held_back and is_ours(h.text)}

    @cached_property
    def habits(self) -> dict[str, Habit]:
        """By name, the adopted ones first."""
        habits = {habit.name: habit for habit in self._in_words()}

        def called(name: str) -> Habit:
            return habits.setdefault(name, Habit(name))

        for skill in self.skills:
            called(skill.name).skills.append(skill)
        for name, checklist in self.checklists.items():
            called(name).checklist = checklist
        for hook in self.hooks:
            if not is_ours(hook.text):
                called(hook.name).hooks.append(hook)
        named = {mention.name for mention in self.section.mentions}
        for habit in habits.values():
            habit.adopted = habit.source is not None or as_name(habit.name) in named
        return dict(sorted(habits.items(), key=lambda item: (not item[1].adopted, item[0])))

    @property
    def adopted(self) -> list[Habit]:
        return [habit for habit in self.habits.values() if habit.adopted]

    def habit(self, name: str) -> Habit:
        if name not in self.habits:
            raise Refused(f"No habit is called {name!r}. `cockpit behaviour` lists them.")
        return self.habits[name]

    def _in_words(self) -> list[Habit]:
        """The handoff's sentences, and then the habits file, whose entries replace them."""
        habits = []
        for line in self.section.prose:
            parts = mentions_in_sentence(line.text, line.number)
            name = parts[0].name if parts else name_for(scrub(line.text))
            habits.append(Habit(name, Rule(do=line.text), self.page.path, line.number))
        return habits + [Habit(name, rule, self.root / FILE) for name, rule in self.rules.items()]

    def _kept_elsewhere(self, kind: HabitPart, usual: Iterable[str]) -> dict[str, Path]:
        """The files of those that the handoff names and that are not in the usual places."""
        known = set(map(as_name, usual))
        wanted = (m for m in self.section.mentions if m.kind == kind and m.name not in known)
        paths = {mention.name: self.files.find(mention) for mention in wanted}
        return {name: path for name, path in paths.items() if path and path.is_file()}
