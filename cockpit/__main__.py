"""The `cockpit` command."""

import sys


def main() -> None:
    # Clients run these two thousands of times a day, so they are routed before any heavy import.
    match sys.argv[1:]:
        case ["hook", *arguments] if "--help" not in arguments:
            from cockpit.hooks.entry import main as hook

            hook(arguments)
        case ["statusline", *arguments] if "--help" not in arguments:
            from cockpit.hooks.statusline import main as statusline

            statusline(arguments)
        case [] if sys.stdin.isatty() and sys.stdout.isatty():  # the dashboard needs no click
            _spare_the_collector()
            from cockpit.base.errors import explain
            from cockpit.tui.launch import run_dashboard

            try:
                sys.exit(run_dashboard(demo=False))
            except Exception as error:  # noqa: BLE001
                sys.exit(f"Error: {explain(error)}")
        case _:
            _spare_the_collector()
            _pipe_in_utf8()
            from cockpit.cli.root import cockpit

            cockpit(prog_name="cockpit")


def _pipe_in_utf8() -> None:
    """Agents read through pipes, for which Windows would use its code page and CRLF."""
    import io

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="\n")


def _spare_the_collector() -> None:
    """Walking the objects of every import, again and again and at exit, is a fifth of a command."""
    import atexit
    import gc

    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


if __name__ == "__main__":
    main()
