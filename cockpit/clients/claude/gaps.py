"""What the cockpit cannot do for Claude Code."""

from cockpit.clients.api.gaps import Feature, Gap

GAPS = (
    Gap(
        Feature.REPLY,
        "partly",
        "The client tells the model that a wake-up is automatic and no consent, so a woken agent "
        "may ask again before a risky step.",
    ),
    Gap(
        Feature.PERMISSION,
        "partly",
        "A subagent's request, a plan, and a request from before the dashboard opened are "
        "answered in the terminal.",
    ),
    Gap(Feature.PLAN_LIMITS, "partly", "They are known only through the cockpit's status line."),
)
