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
        case _:
            _spare_the_collector()
            from cockpit.cli.root import cockpit

            cockpit(prog_name="cockpit")


def _spare_the_collector() -> None:
    """Walking the objects of every import, again and again and at exit, is a fifth of a command."""
    import atexit
    import gc

    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


if __name__ == "__main__":
    main()
