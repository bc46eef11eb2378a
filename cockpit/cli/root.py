"""The root command: it finds the others, and turns any failure into a sentence and exit 1."""

import sys
from importlib import import_module

import click

from cockpit.base import stores
from cockpit.base.errors import explain
from cockpit.base.text import clean

# Each command is defined in `cockpit.cli.MODULE`, imported only when it runs.
SECTIONS = {
    "Watch": {
        "status": "status",
        "sessions": "sessions",
        "session": "sessions",
        "attention": "fleet",
        "go": "fleet",
        "timeline": "fleet",
        "receipts": "receipts",
        "loss": "loss",
    },
    "Hand off": {
        "handoff": "handoff",
        "carry": "carry",
        "decide": "decisions",
        "decisions": "decisions",
        "snapshot": "snapshot",
        "digest": "digest",
        "said": "said",
        "finish": "finish",
        "resume": "resume",
    },
    "Check": {"lint": "lint", "coldstart": "coldstart", "behaviour": "behaviour", "probe": "probe"},
    "Remember": dict.fromkeys(
        ("search", "recall", "remember", "forget", "learn", "enrich", "reindex"), "memory"
    ),
    "Work across agents": {
        "thread": "threads",
        "send": "messages",
        "inbox": "messages",
        "continue": "fleet",
    },
    "Set up": {
        "install": "install",
        "uninstall": "install",
        "doctor": "install",
        "init": "handoff",
        "project": "project",
        "config": "config",
        "models": "models",
        "completion": "completion",
    },
    "Called by clients": {"hook": "hook_help", "statusline": "hook_help", "mcp": "mcp"},
}
_MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}


class Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"cockpit.cli.{_MODULES[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if near := get_close_matches(args[0], _MODULES, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:10}", c.get_short_help_str(64)) for c in commands])

    def invoke(self, ctx: click.Context) -> object:
        try:
            stores.prune_daily()
            return super().invoke(ctx)
        except (
            click.ClickException,
            click.Abort,
            click.exceptions.Exit,
            BrokenPipeError,
            EOFError,
        ):
            raise
        except Exception as error:
            raise click.ClickException(clean(explain(error))) from error


@click.group(
    cls=Root, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.option("--demo", is_flag=True, help="Show a throwaway project with moving sessions.")
@click.option(
    "--as-user", is_flag=True, help="In an agent's shell, do what needs the user's permission."
)
@click.version_option(package_name="handoff-cockpit")
@click.pass_context
def cockpit(context: click.Context, demo: bool, as_user: bool) -> None:
    """Carry your coding agents' work across compactions, resets and restarts.

    With no command, open the dashboard.
    """
    if context.invoked_subcommand is None:
        from cockpit.tui.launch import run_dashboard

        sys.exit(run_dashboard(demo=demo))
