"""A repository from a stranger runs nothing, and leads us to no file outside it."""

import os

import pytest

from tests.faults import trees
from tests.faults.usual_files import FILES, FIRST, LOOKS
from tests.faults.world import EVENTS, READERS
from tests.faults.writers import WRITERS

LINKED = {
    "the page, the log and the habits": FIRST,
    "other files": ("AGENTS.md", "CLAUDE.md", ".gitattributes", "tax.py", *FILES.keys() - FIRST),
    "folders": ("docs", ".agents", ".claude", ".codex", ".gemini"),
    "inner folders": ("docs/adr", ".agents/skills", ".agents/checklists", ".claude/commands"),
}
IN_THE_REPOSITORY = ("init", "decide", "handoff", "behaviour", "finish", "learn")
WRITES = [each.command for each in WRITERS if each.command.startswith(IN_THE_REPOSITORY)]

GIT_COMMANDS = (
    *("core.fsmonitor", "core.pager", "core.editor", "core.sshCommand", "core.askPass"),
    *("core.alternateRefsCommand", "pager.log", "pager.status", "pager.diff", "gpg.program"),
    *("diff.external", "diff.x.command", "diff.x.textconv", "merge.x.driver"),
    *("filter.x.clean", "filter.x.smudge", "filter.x.process"),
)
GIT_HOOKS = ("post-index-change", "reference-transaction", "pre-auto-gc", "fsmonitor-watchman")


@pytest.mark.hypothesis  # which has `make fuzz` run it
@pytest.mark.parametrize("kind", LINKED)
def test_no_link_leads_a_read_or_a_write_outside(world, kind, thorough):
    world.repo.commit("Add the usual files", FILES)
    outside = world.root / "outside"
    outside.mkdir()
    for name in LINKED[kind]:
        link = world.repo.root / name
        link.symlink_to(link.rename(outside / name.replace("/", "_")))
    before = trees.entries(outside)

    def tell(event, arguments):
        uses_a_path = event in ("open", "os.scandir", "os.listdir")
        if uses_a_path and os.path.realpath(str(arguments[0])).startswith(str(outside)):
            os.write(2, f"<opened {arguments[0]}>".encode())

    seen = world.look((*READERS, *EVENTS, *WRITES) if thorough else LOOKS, watch=tell)
    world.look(WRITES)

    assert {line: each.output for line, each in seen.items() if "<opened" in each.output} == {}
    assert trees.entries(outside) == before


def test_opening_a_repository_runs_none_of_its_commands(world, cockpit):
    repo, ran = world.repo, world.root / "ran"
    touch, in_python = f"touch {ran}", f"open({str(ran)!r}, 'w')\n"
    planted = {
        ".gitattributes": "* filter=x diff=x merge=x\n",
        ".cockpit.toml": f'ping_command = "{touch}"\nclient = "{touch}"\nnotes = "{ran}"\n',
        ".agents/habits.toml": f'[doubt]\nrun = "{touch}"\n',
        "Makefile": f"$(shell {touch})\n",
        **dict.fromkeys(("cockpit/__init__.py", "json.py", "sitecustomize.py"), in_python),
    }
    repo.commit("Add the usual files", FILES | planted)
    for name in GIT_HOOKS:
        repo.write(f".git/hooks/{name}", f"#!/bin/sh\n{touch}\n").chmod(0o700)
    keys = (name.rpartition(".") for name in GIT_COMMANDS)
    settings = "".join(f'[{section}]\n{key} = "{touch}; cat"\n' for section, _, key in keys)
    repo.write(".git/config", repo.read(".git/config") + settings)

    world.do("hook UserPromptSubmit")
    repo.write("tax.py", repo.read("tax.py").replace("19", "21"))  # git must compare the content
    seen = world.look(("hook Stop", *READERS, *EVENTS, "send Hello --to operator", "finish --yes"))
    cockpit.process("doctor", exits=None)

    assert "tax.py" in seen["digest"].output
    assert not ran.exists()
    repo.git("status")
    assert ran.exists(), "plain git should have run what was planted"
