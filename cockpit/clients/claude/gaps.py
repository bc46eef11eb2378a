"""What the cockpit cannot do for Claude Code."""

from cockpit.clients.api.gaps import Feature, Gap

GAPS = (
    Gap(Feature.PLAN_LIMITS, "partly", "They are known only through the cockpit's status line."),
)
