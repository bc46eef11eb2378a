"""Every way to change a stored file. A new one is a new row, and meets every fault."""

import re
from dataclasses import dataclass


@dataclass
class Writer:
    """After `command`, `shown_by` prints `shows`, or with `hides` no longer prints that.

    Each is a line for `World.do`, as are the steps `before`.
    """

    command: str
    shown_by: str
    shows: str = ""
    hides: str = ""
    before: tuple[str, ...] = ()
    midway: int = 1  # the one step at which the quick run kills it

    def __str__(self):
        return "-".join(re.findall(r"\w+", self.command)[:4])

    def has_effect(self, world):
        output = world.do(self.shown_by).output
        return self.shows in output and not (self.hides and self.hides in output)


_STALE = "write docs/NOTES.md '# Handoff\\nSee [the rates](tax.py).\\n'"
_SETTINGS = "cat {home}/.claude/settings.json"
_SAID = ("say 'Rename the ledger'",)

WRITERS = [
    Writer("carry add 'Mend the till'", "carry list", "Mend the till"),
    Writer("carry done {item}", "carry list", "Rotate", hides="Tidy the cart"),
    Writer("carry reopen {item}", "carry list", "Tidy the cart", before=("carry done {item}",)),
    Writer("carry seed --yes", "carry list", "Test with"),
    Writer(
        "carry git-hook",
        "cat .git/hooks/pre-commit",
        "carry check",
        before=("project move-notes repo",),
    ),
    Writer("decide 'Use cents' --why 'Floats drift'", "decisions", "Floats drift"),
    Writer("decide Cents --why 'Floats drift' --adr --supersedes 2", "decisions", "Floats drift"),
    Writer("handoff set --next 'Round in tax.py'", "handoff show", "Round in tax.py"),
    Writer("handoff add blockers 'No rate for Malta'", "handoff show", "No rate for Malta"),
    Writer("handoff add limits 'No new servers'", "digest", "No new servers"),
    Writer("handoff restore {version}", "handoff show", "Last commit", hides="half done"),
    Writer("handoff merge", "cat HANDOFF.md", "Fridays", before=("write HANDOFF.md '# Notes'",)),
    Writer("handoff write", "cat {notes}/HANDOFF.md", "Mend", before=("carry add Mend",)),
    Writer("init", "cat docs/decisions.log", "Invoices must add up", midway=3),
    Writer("finish --yes", "cat {notes}/HANDOFF.md", "Rename the ledger", before=_SAID),
    Writer("snapshot --session {session.id}", "handoff show", "Rename the ledger", before=_SAID),
    Writer("hook PreCompact", "handoff show", "Rename the ledger", before=_SAID),
    Writer(
        "said --session {session.id}",
        "cat {notes}/said/{session.id}.jsonl",
        "Rename the ledger",
        before=_SAID,
    ),
    Writer("said strike {message}", "said", "struck"),
    Writer("hook SessionEnd", "handoff show", "Rename the ledger", before=_SAID),
    Writer("lint docs/NOTES.md --fix", "cat docs/NOTES.md", "(../tax.py)", before=(_STALE,)),
    Writer("send 'Lunch is here' --to operator", "inbox --all", "Lunch is here"),
    Writer("operator 'Stop at noon'", "inbox --all", "Stop at noon", midway=0),
    Writer("inbox", "inbox --all", "printer", hides="waiting"),
    Writer(
        "thread done levy",
        "handoff show",
        "half done",
        hides="Heron",
        before=("handoff set --thread levy --next Heron",),
    ),
    Writer("thread rename main levy", "thread list", "levy"),
    Writer("thread use refunds --new --session {session.id}", "thread list", "refunds"),
    Writer("remember 'Basel is cheap' --kind discovery", "search Basel", "Basel is cheap"),
    Writer("forget {memory}", "search Bern Zurich", "Zurich", hides="Bern is dear"),
    Writer("learn", "search till", "till.py", before=("write till.py 'def ring(): ...'",)),
    Writer("behaviour add brief --when asked --do 'be brief'", "digest", "be brief"),
    Writer(
        "behaviour skill doubt --step 'Measure it'",
        "cat .claude/skills/doubt/SKILL.md",
        "Measure it",
    ),
    Writer("behaviour checklist doubt --moment claim --heading Proof", "behaviour", "checklists"),
    Writer(
        "behaviour hook doubt --judge 'it tests'", "cat .claude/settings.local.json", "it tests"
    ),
    Writer("behaviour agree --force", "cat AGENTS.md", "claim is made"),
    Writer("behaviour check --fix", "cat CLAUDE.md", "@AGENTS.md"),
    Writer("behaviour trust --revoke", "behaviour check", "untrusted-command"),
    Writer("config set warn_at 0.55", "config", "0.55"),
    Writer("install claude codex --yes", "cat {home}/.codex/hooks.json", "hook codex"),
    Writer(
        "uninstall claude codex --yes",
        _SETTINGS,
        "my-own-model",
        hides="hook claude",
        before=("install claude codex --yes",),
    ),
    Writer("project move-notes {root}/vault", "project", "vault", midway=40),
    Writer("project link other", "project", "other", before=("in other carry add Mend",)),
    Writer("project move-notes repo", "project", ".cockpit", midway=20),
]
