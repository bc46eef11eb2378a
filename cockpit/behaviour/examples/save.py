"""Worked examples: a real exchange, saved where a skill points to it."""

import re
from itertools import count
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.base.system.path_names import without_folder
from cockpit.base.text import shorten
from cockpit.behaviour.examples.exchanges import Exchange, read_exchanges
from cockpit.behaviour.habits_file import name_for
from cockpit.behaviour.markdown_file import create_file
from cockpit.behaviour.page_section import name_in_handoff
from cockpit.behaviour.project_habits import ProjectHabits
from cockpit.behaviour.skills import point_to
from cockpit.repo.project import Project
from cockpit.sessions.find import find_session

_EARLIER_SHOWN = 800


def find_exchange(exchange_id: str) -> Exchange:
    session, _, number = exchange_id.rpartition(":")
    if session:
        for exchange in read_exchanges(find_session(session)):
            if str(exchange.number) == number:
                return exchange
    raise Refused(f"There is no exchange {exchange_id}. See: cockpit behaviour examples")


def draft(exchange: Exchange, keep: str | None = None) -> str:
    """The exchange as Markdown; with `keep`, such as `1-8,12`, only those lines of it."""
    parts = [("User", exchange.prompt), ("Agent", exchange.reply)]
    if exchange.correction:
        parts = [
            ("Agent, before the correction", shorten(exchange.earlier, _EARLIER_SHOWN)),
            ("User", exchange.prompt),
            ("Agent, corrected", exchange.reply),
        ]
    whole = "\n".join(f"**{speaker}:**\n\n{text.strip()}\n" for speaker, text in parts if text)
    if keep is None:
        return whole
    lines = whole.splitlines()
    return "".join(f"{line}\n" for span in keep.split(",") for line in lines[_span(span)])


def save_example(project: Project, name: str, text: str, title: str) -> Path:
    """Redacted, and with the user's own folders taken out, since a repository may be public."""
    skill = ProjectHabits(project).habit(name).skill
    if not skill or skill.personal:
        raise Refused(f"An example needs a skill in the project: cockpit behaviour skill {name}")
    if not text.strip():
        raise Refused("The example is empty. Keep at least the request and the reply.")
    text = without_folder(Path.home(), without_folder(project.root, scrub(text)), "~/")
    stem = name_for(scrub(title))
    names = (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(1))
    paths = (skill.path.parent / "examples" / each for each in names)
    path = create_file(next(p for p in paths if not p.exists()), project.root, f"{text.strip()}\n")
    point_to(project.root, skill, path, "Read the worked example {} and answer in the same way.")
    name_in_handoff(project, "example", path.relative_to(project.root).as_posix())
    return path


def _span(text: str) -> slice:
    if not (found := re.fullmatch(r"([1-9]\d{0,5})(?:-(\d{1,6}))?", text.strip())):
        raise Refused(f"{text!r} is not a range of lines. Write it like 1-8,12.")
    return slice(int(found[1]) - 1, int(found[2] or found[1]))
