"""Help for the two commands that `cockpit.__main__` runs without click."""

import click


@click.command()
@click.argument("client")
def hook(client: str) -> None:
    """Answer a client's hook event.

    Takes CLIENT's payload on stdin, answers in its dialect and exits 0. `cockpit install` writes
    the lines that call it.
    """
    from cockpit.hooks.entry import main

    main([client])


@click.command()
def statusline() -> None:
    """Print Claude Code's status line.

    Takes the status line's payload on stdin.
    """
    from cockpit.hooks.statusline import main

    main([])
