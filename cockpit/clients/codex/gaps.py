"""What the cockpit cannot do for Codex."""

from cockpit.clients.api.gaps import Feature, Gap

GAPS = (
    Gap(
        Feature.STATE,
        "partly",
        "Waiting is known only through hooks, and a session lingers for a minute after you leave.",
    ),
    Gap(
        Feature.THREADS,
        "partly",
        "The link is in a private log that is written late; without it, threads are listed.",
    ),
    Gap(Feature.LOSS, "partly", "OpenAI's provider encrypts the summary."),
    Gap(
        Feature.HEADLESS,
        "partly",
        "On Windows, or with a login in the keyring, a cold start is given your own AGENTS.md.",
    ),
    Gap(
        Feature.REPLY,
        "partly",
        "With `--no-daemon` an idle agent takes some seconds to wake. "
        "A session that you left under a minute ago still takes one, and works with no terminal.",
    ),
    Gap(
        Feature.PERMISSION,
        "partly",
        "It needs the shared daemon, so not `--no-daemon` or Windows, and covers only requests for"
        " commands and edits.",
    ),
    Gap(Feature.PANE, "partly", "The shared daemon hides which terminal a session is in."),
    Gap(Feature.STATUS_LINE, "no", "The client has no place for one."),
)
