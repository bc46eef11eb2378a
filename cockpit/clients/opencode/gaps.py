"""What the cockpit cannot do for OpenCode."""

from cockpit.clients.api.gaps import Feature, Gap

GAPS = (
    Gap(
        Feature.STATE,
        "partly",
        "Without the plugin a permission prompt looks like work. Only a process's newest "
        "session is live.",
    ),
    Gap(
        Feature.GAUGE,
        "partly",
        "A model's limits are unknown unless the client's settings or its downloaded list have "
        "them.",
    ),
    Gap(
        Feature.WARNING,
        "partly",
        "It comes one tool call late, as a reply is counted only after its tools have run.",
    ),
    Gap(Feature.CHECKS, "partly", "`opencode run` exits before it can be sent back."),
    Gap(
        Feature.HEADLESS,
        "partly",
        "A run goes without your plugins, so a login that needs one does not work.",
    ),
    Gap(
        Feature.PERMISSION,
        "partly",
        "A question, and a request from before the dashboard opened, are answered in the terminal.",
    ),
    Gap(Feature.PLAN_LIMITS, "no", "The client records none."),
    Gap(Feature.STATUS_LINE, "no", "The client has no place for one."),
)
