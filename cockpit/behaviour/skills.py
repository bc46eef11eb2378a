"""Skills in the Agent Skills format: finding them, and making one that every client reaches."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.files import locked, write_text
from cockpit.base.folders import confined
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.behaviour.client_folders import SHARED_SKILLS, skill_folders
from cockpit.behaviour.habits_file import Rule, valid_name
from cockpit.behaviour.markdown_file import MarkdownFile, create_file, quoted, read_document
from cockpit.clients import registry
from cockpit.clients.api.instruction_files import InstructionFiles
from cockpit.repo.files import glob_inside
from cockpit.repo.links import repository_file

_OUR_OWN = "cockpit"  # the skill that `cockpit install` adds
_LINKS_NOT_ALLOWED = 1314  # Windows's ERROR_PRIVILEGE_NOT_HELD
DESCRIPTION_LIMIT = 1024
# A compaction keeps 20,000 characters of a skill, with the client's line on its folder and its
# note on the cut. Observed on Claude Code 2.1.358.
SURVIVING_CHARACTERS = 19_650


class Skill(Struct, frozen=True, dict=True):
    name: str
    path: Path
    seen_by: tuple[str, ...] = ()  # the clients that look in a folder that leads to this file
    personal: bool = False  # it lives in the user's home, outside the project

    @cached_property
    def document(self) -> MarkdownFile:
        return read_document(self.path)

    @property
    def description(self) -> str:
        return self.document.text("description")

    @property
    def loaded_by(self) -> list[str]:
        return [
            client for client in self.seen_by if self._suits(registry.instruction_files(client))
        ]

    @cached_property
    def examples(self) -> list[Path]:
        return glob_inside(self.path.parent, "examples/*.md")

    def _suits(self, loading: InstructionFiles) -> bool:
        readable = loading.skill_may_have_bom or not self.document.bom
        return readable and all(map(self.document.text, loading.skill_fields))


def find_skills(root: Path, *, personal: bool) -> list[Skill]:
    """Each file once, named after its folder. The project's own come first."""
    readers: dict[tuple[str, Path, bool], list[str]] = {}
    for path, clients, is_personal in (*_in_project(root), *(_in_home() if personal else ())):
        readers.setdefault((path.parent.name, path.resolve(), is_personal), []).extend(clients)
    return [
        Skill(name, path, tuple(dict.fromkeys(clients)), is_personal)
        for (name, path, is_personal), clients in readers.items()
    ]


def create_skill(root: Path, name: str, rule: Rule, steps: Sequence[str] = ()) -> list[Path]:
    """Write the skill once, and link to it from where the other clients look."""
    if not (steps := [one_line(scrub(step)) for step in steps or [rule.do] if step.strip()]):
        raise Refused("A skill needs something to do. Give it with --step TEXT.")
    source = confined(root / SHARED_SKILLS / valid_name(name), root)
    for folder in skill_folders():
        # The source's own folder, and links to it, may be left from a write that failed.
        place = confined(root / folder / name, root)
        if os.path.lexists(place) and os.path.realpath(place) != os.path.realpath(source):
            raise Refused(f"{folder}/{name} exists. Edit it, or choose another name.")
    description = one_line(f"{rule.trigger}: {scrub(rule.do) or steps[0]}", DESCRIPTION_LIMIT)
    numbered = "".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1))
    text = (
        f"---\nname: {name}\ndescription: {quoted(description)}\n---\n\n"
        f"## Steps\n\n{rule.trigger}:\n\n{numbered}"
    )
    source.mkdir(parents=True, exist_ok=True)
    links = link_skill(root, source)  # first, since nothing may be written once the skill exists
    return [create_file(source / "SKILL.md", root, text), *links]


def link_skill(root: Path, folder: Path) -> list[Path]:
    links = [root / each / folder.name for each in skill_folders()]
    links = [confined(link, root) for link in links if not os.path.lexists(link)]
    for link in links:
        link.parent.mkdir(parents=True, exist_ok=True)
        target = os.path.relpath(folder.resolve(), link.parent.resolve())
        try:
            link.symlink_to(target, target_is_directory=True)
        except OSError as error:
            if getattr(error, "winerror", None) != _LINKS_NOT_ALLOWED:
                raise
            raise Refused(
                "Clients share a skill through links, which Windows allows only in Developer "
                "Mode. Turn that on in Settings, and try again."
            ) from error
    return links


def point_to(root: Path, skill: Skill, target: Path, sentence: str) -> None:
    """Add a line to a skill of the project. `sentence` has `{}` where the link goes."""
    folder = skill.path.parent
    # By way of the project's root, so that the path also holds from a link to the skill's folder.
    around = Path(os.path.relpath(root, folder), target.relative_to(root))
    way = target.relative_to(folder) if target.is_relative_to(folder) else around
    link = f"[{target.stem}]({way.as_posix()})"
    with locked(repository_file(skill.path, root)):
        document = read_document(skill.path)
        if not document.head and not document.body:
            raise Refused(f"{skill.path} cannot be read. Run `cockpit behaviour check`.")
        line, body = f"\n{sentence.format(link)}\n", document.body.rstrip("\n") + "\n"
        survives = len(body + line) <= SURVIVING_CHARACTERS
        write_text(skill.path, document.head + (body + line if survives else line + body))


def _in_project(root: Path) -> Iterator[tuple[Path, list[str], bool]]:
    readers: dict[str, list[str]] = {}
    for client in registry.NAMES:
        for folder in registry.instruction_files(client).skill_folders:
            readers.setdefault(folder, []).append(client)
    for folder, clients in readers.items():
        yield from ((path, clients, False) for path in glob_inside(root, f"{folder}/*/SKILL.md"))


def _in_home() -> Iterator[tuple[Path, list[str], bool]]:
    for client in registry.NAMES:
        for folder in registry.instruction_files(client).personal_skill_folders:
            place = registry.installer(client).config_folder() / Path(folder).expanduser()
            paths = sorted(place.glob("*/SKILL.md"))
            yield from ((path, [client], True) for path in paths if path.parent.name != _OUR_OWN)
