"""`cockpit mcp`."""

from importlib.util import find_spec
from pathlib import Path

import click

from cockpit.base.errors import Refused


@click.command()
@click.option(
    "--project",
    "folder",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The project's folder, for a client that starts its servers elsewhere.",
)
def mcp(folder: Path) -> None:
    """Serve search, carry, decide and the handoff over MCP.

    It speaks the Model Context Protocol on stdin and stdout, until the client closes them.
    """
    if not find_spec("mcp"):
        raise Refused(
            "The MCP server needs more libraries. "
            "Install the cockpit again with its `mcp` extra (uv tool install '.[mcp]')."
        )
    from cockpit.mcp.server import build_server

    build_server(folder).run()
