"""Skills in the Agent Skills format: finding them, and making one that every client reaches."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.files import locked, write_text
from cockpit.base.folders import confined, is_inside
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.behaviour.documents import Document, create_file, quoted, read_document
from cockpit.behaviour.rules import Rule, valid_name
from cockpit.clients import registry

SOURCE = ".agents/skills"
FOLDERS = (SOURCE, ".claude/skills")
"""Between them these reach every client."""

DESCRIPTION_LIMIT = 1024
# A compaction keeps 20,000 characters of a skill, with the client's line on its folder and its
# note on the cut. Observed on Claude Code 2.1.358.
SURVIVING_CHARACTERS = 19_650


class Skill(Struct, frozen=True):
    name: str
    document: Document
    seen_by: tuple[str, ...] = ()  # the clients that look in a folder that leads to this file
    personal: bool = False  # it lives in the user's home, outside the project
    namesakes: tuple["Skill", ...] = ()  # separate files of the same name, in other folders

    @property
    def versions(self) -> tuple["Skill", ...]:
        return (self, *self.namesakes)

    @property
    def path(self) -> Path:
        return self.document.path

    @property
    def description(self) -> str:
        return self.document.text("description")

    @property
    def loaded_by(self) -> set[str]:
        return {client for each in self.versions for client in each.seen_by if each._suits(client)}

    @property
    def examples(self) -> list[Path]:
        return sorted(self.path.parent.glob("examples/*.md"))

    def _suits(self, client: str) -> bool:
        loading = registry.loading(client)
        readable = loading.skill_may_have_bom or not self.document.bom
        return readable and all(map(self.document.text, loading.skill_fields))


def find_skills(root: Path, *, personal: bool = True) -> dict[str, Skill]:
    """Skills by their folder's name. The project's own hide personal ones of the same name."""
    readers: dict[tuple[str, Path, bool], list[str]] = {}
    for client, folder, is_personal in sorted(_folders(root, personal), key=lambda each: each[2]):
        for path in sorted(folder.glob("*/SKILL.md")):
            name = path.parent.name
            is_ours = is_personal and name == "cockpit"
            if not is_ours and (is_personal or is_inside(path, root)):
                readers.setdefault((name, path.resolve(), is_personal), []).append(client)
    skills: dict[str, Skill] = {}
    for (name, path, is_personal), clients in readers.items():
        skill = Skill(name, read_document(path), tuple(dict.fromkeys(clients)), is_personal)
        first = skills.get(name)
        skills[name] = replace(first, namesakes=(*first.namesakes, skill)) if first else skill
    return skills


def create_skill(root: Path, name: str, rule: Rule, steps: Sequence[str] = ()) -> list[Path]:
    """Write the skill once, and link to it from where the other clients look."""
    if not (steps := [one_line(scrub(step)) for step in steps or [rule.do] if step.strip()]):
        raise Refused("A skill needs something to do. Give it with --step TEXT.")
    source = confined(root / SOURCE / valid_name(name), root)
    for folder in FOLDERS:
        # The source's own folder may be left from a write that failed.
        place = confined(root / folder / name, root)
        if os.path.lexists(place) and os.path.realpath(place) != os.path.realpath(source):
            raise Refused(f"{folder}/{name} exists. Edit it, or choose another name.")
    description = one_line(f"{rule.trigger}: {scrub(rule.do) or steps[0]}", DESCRIPTION_LIMIT)
    numbered = "".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1))
    text = (
        f"---\nname: {name}\ndescription: {quoted(description)}\n---\n\n"
        f"## Steps\n\n{rule.trigger}:\n\n{numbered}"
    )
    path = create_file(source / "SKILL.md", root, text)
    return [path, *link_skill(root, path.parent)]


def link_skill(root: Path, folder: Path) -> list[Path]:
    links = [root / each / folder.name for each in FOLDERS]
    links = [confined(link, root) for link in links if not os.path.lexists(link)]
    for link in links:
        link.parent.mkdir(parents=True, exist_ok=True)
        target = os.path.relpath(folder.resolve(), link.parent.resolve())
        link.symlink_to(target, target_is_directory=True)
    return links


def point_to(root: Path, skill: Skill, target: Path, sentence: str) -> None:
    """Add a line to a skill of the project. `sentence` has `{}` where the link goes."""
    folder = skill.path.parent
    # By way of the project's root, so that the path also holds from a link to the skill's folder.
    around = Path(os.path.relpath(root, folder), target.relative_to(root))
    way = target.relative_to(folder) if target.is_relative_to(folder) else around
    link = f"[{target.stem}]({way.as_posix()})"
    with locked(confined(skill.path, root)):
        document = read_document(skill.path)
        if not document.head and not document.body:
            raise Refused(f"{skill.path} cannot be read. Run `cockpit behaviour check`.")
        line, body = f"\n{sentence.format(link)}\n", document.body.rstrip("\n") + "\n"
        survives = len(body + line) <= SURVIVING_CHARACTERS
        write_text(skill.path, document.head + (body + line if survives else line + body))


def _folders(root: Path, personal: bool) -> Iterator[tuple[str, Path, bool]]:
    for client in registry.NAMES:
        loading = registry.loading(client)
        yield from ((client, root / folder, False) for folder in loading.skill_folders)
        for folder in loading.personal_skill_folders if personal else ():
            yield client, registry.installer(client).home() / Path(folder).expanduser(), True
