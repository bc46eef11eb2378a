"""A secret in a transcript or in git goes no further, and what we store is the user's alone."""

import json
from pathlib import Path

from tests.faults import trees
from tests.faults.world import EVENTS, PRIVATE, READERS, SECRET
from tests.faults.writers import WRITERS
from tests.support.screens import using_dashboard

PIECES = (SECRET[4:12].lower(), PRIVATE[-7:].lower())
QUOTING = (
    *("snapshot", "finish --yes", "carry seed --yes", "behaviour skill doubt"),
    *("behaviour example {session.id}:1 --save doubt", "init", "search key", "reindex --fresh"),
)


def leaks(text):
    return any(piece in text.lower() for piece in PIECES)


def test_no_output_and_no_stored_file_holds_a_secret(world):
    assert leaks(world.session.agent.path.read_text())

    seen = world.look((*QUOTING, *READERS, *EVENTS))

    assert [line for line, outcome in seen.items() if leaks(outcome.output)] == []
    assert "[redacted]" in seen["behaviour examples VAT"].output
    ours = (world.store, world.repo.root / ".agents", world.repo.root / "docs")
    written = [world.repo.root / "HANDOFF.md", *(p for each in ours for p in trees.files(each))]
    assert [path for path in written if leaks(path.read_text(errors="replace"))] == []


async def test_the_dashboard_shows_no_secret(world):
    async with using_dashboard(size=(200, 60)) as user:
        await user.sees("Add VAT to shipping. Use [redacted]", "Add tax with [redacted]")

        assert not leaks(user.screen)


TYPED = (
    *(
        "carry edit {item} 'TEXT'",
        "carry add 'TEXT'",
        "carry drop {item} --reason 'TEXT'",
        "carry write typed.md --base BASE",
    ),
    *("decide 'TEXT' --why 'TEXT'", "decide 'Use TEXT' --why 'TEXT' --adr"),
    *(
        "handoff set --now 'TEXT' --goal 'TEXT' --state 'TEXT' --next 'TEXT'",
        "handoff add limits 'TEXT'",
    ),
    *(
        "handoff set --thread 'a TEXT' --goal Tax --state Begun --next Test",
        "handoff add 'About TEXT' Something",
    ),
    *("thread use 'b TEXT' --new --session {session.id}", "thread rename main 'c TEXT'"),
    *(
        "send 'TEXT' --to operator",
        "said limit {message} 'TEXT'",
        "remember 'TEXT' --kind discovery",
    ),
    "behaviour add typed --when 'TEXT' --do 'TEXT' --probe 'TEXT' --expect 'TEXT'",
    "behaviour skill typed --step 'TEXT'",
    "behaviour checklist typed --moment claim --heading 'TEXT'",
    "behaviour hook typed --judge 'TEXT'",
    *("init", "handoff add verify 'Run pytest. TEXT'", "finish --yes --commit"),
)


def test_no_command_stores_a_secret_that_it_is_given_in_a_file_or_its_name(world):
    text, failed, leaked = f"Use {SECRET}", [], {}
    for line in TYPED:
        carry = json.loads(world.do("carry list --json").output)
        draft = world.repo.root / "typed.md"
        if draft.name in line:
            draft.write_text(f"{Path(carry['path']).read_text()}\n- [ ] Also {text}\n")
        outcome = world.do(line.replace("TEXT", text).replace("BASE", carry["revision"]))
        draft.unlink(missing_ok=True)
        failed += [(line, outcome.output)] if outcome.code else []
        stored = [*trees.files(world.store), *trees.files(world.repo.root)]
        for path in stored:
            is_ours = path.name != "tax.py" and ".git" not in path.parts
            if is_ours and leaks(f"{path.name} {path.read_text(errors='replace')}"):
                leaked.setdefault(path.name, line)

    assert (leaked, failed) == ({}, [])
    assert not leaks(world.repo.git("show", "HEAD"))


def test_a_project_that_is_switched_off_gets_no_note_by_any_route(world):
    world.session.prompt("From now on always bill the walrus at the reduced rate").stop("I will.")
    world.repo.write(".cockpit.toml", "enabled = false\n")
    world.repo.write(
        world.notes / "carry.md", (world.notes / "carry.md").read_text() + "- [ ] By hand\n"
    )

    def notes():
        paths = [
            *trees.files(world.notes),
            *world.repo.root.glob("HANDOFF.md"),
            *world.repo.root.glob("docs/deci*"),
        ]
        return {path: path.is_file() and path.read_bytes() for path in paths}

    writers = (
        each.command
        for each in WRITERS
        if not each.command.startswith(("project", "forget", "said strike"))
    )
    wrote, refused = [], []
    for line in (*READERS, *EVENTS, "in other search walrus --all", "reindex --fresh", *writers):
        before, outcome = notes(), world.do(line)
        wrote += [line] if notes() != before else []
        refused += [line] if "`enabled` is false" in outcome.output else []

    assert wrote == []
    assert [
        path
        for path in trees.files(world.store)
        if "memory-" in path.name and b"walrus" in path.read_bytes()
    ] == []
    assert set(refused) & set(READERS) <= {"learn"}
    assert "carry add 'Mend the till'" in refused
    world.ok("forget {memory}")
