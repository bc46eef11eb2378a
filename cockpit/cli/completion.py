"""`cockpit completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
    bash, zsh:  eval "$(cockpit completion bash)"
    fish:       cockpit completion fish | source
    """
    root = context.find_root().command
    click.echo(_SHELLS[shell](root, {}, "cockpit", "_COCKPIT_COMPLETE").source())
