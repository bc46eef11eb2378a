"""The manual names only what exists, and leaves out no command, setting or key."""

import re
from pathlib import Path
from typing import get_args

import click
import msgspec
import pytest

from cockpit.base.settings import PROJECT_SETTINGS, Settings
from cockpit.cli.root import cockpit
from cockpit.clients.api.reader import LimitSource
from cockpit.tui.dashboard import Dashboard
from cockpit.tui.panes.activity.pane import ActivityPane
from cockpit.tui.panes.carry import CarryPane
from cockpit.tui.panes.decisions import DecisionsPane
from cockpit.tui.panes.sessions import SessionsPane
from cockpit.tui.panes.threads import ThreadsPane
from cockpit.tui.screens.help import keys_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
TAUGHT_TO_AGENTS = ROOT / "cockpit/install/skill.md"
WITHOUT_CLICK = ("cockpit hook", "cockpit statusline")


def read(name):
    return (ROOT / "docs" / name).read_text()


def commands(command=cockpit, path="cockpit"):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def command_lines(text):
    unquoted = re.sub(r"\"[^\"\n`]*\"| '[^'\n`]*'", " TEXT", text)
    found = re.findall(r"(?m)(?:^|^\$ |`)(cockpit [^`#\n]*)", unquoted)
    return [line for line in found if line not in get_args(LimitSource)]


@pytest.mark.parametrize("page", [*PAGES, TAUGHT_TO_AGENTS], ids=lambda page: page.name)
def test_every_command_and_option_in_the_manual_exists(page):
    known = dict(commands())
    for line in command_lines(page.read_text()):
        path = max((path for path in known if re.match(rf"{path}\b", line)), key=len)
        command, rest = known[path], line.removeprefix(path)
        options = {"--help", *(name for param in command.params for name in param.opts)}

        assert not (isinstance(command, click.Group) and re.match(r" [a-z]", rest)), line
        assert path in WITHOUT_CLICK or set(re.findall(r"--[a-z-]+", rest)) <= options, line


def test_the_reference_lists_every_command():
    reference = read("commands.md")
    runnable = (path for path, command in commands() if not isinstance(command, click.Group))

    assert [path for path in runnable if not re.search(rf"`{path}\b", reference)] == []


def test_the_reference_gives_every_setting_its_true_default_and_scope():
    rows = re.findall(r"(?m)^\| `([a-z_]+)` \| `(.*?)` \| (\w+)", read("settings.md"))
    documented = {name: (msgspec.json.decode(value), scope != "no") for name, value, scope in rows}

    defaults = msgspec.structs.asdict(Settings())
    assert documented == {name: (each, name in PROJECT_SETTINGS) for name, each in defaults.items()}


@pytest.mark.parametrize(
    ("node", "page"),
    [
        (Dashboard, "dashboard.md"),
        (SessionsPane, "dashboard.md"),
        (ThreadsPane, "threads.md"),
        (ActivityPane, "dashboard.md"),
        (CarryPane, "carry.md"),
        (DecisionsPane, "carry.md"),
    ],
)
def test_every_key_is_in_the_manual(node, page):
    names = {key.name for key in keys_of(node)} - {"esc"}

    assert {name for name in names if f"`{name}`" not in read(page)} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_architecture_names_real_files_and_every_package():
    named = set(re.findall(r"`([\w/]+(?:/|\.py))`", read("architecture.md")))
    files = [path.as_posix() for top in ("cockpit", "tests") for path in ROOT.glob(f"{top}/**/*")]

    assert {n for n in named if not any(f"/{n}" in f"{path}/" for path in files)} == set()
    assert {f"{path.parent.name}/" for path in ROOT.glob("cockpit/*/__init__.py")} <= named
