"""What the cockpit cannot do for Gemini CLI."""

from cockpit.clients.api.gaps import Feature, Gap

GAPS = (
    Gap(
        Feature.STATE,
        "partly",
        "Without hooks a permission prompt looks like work, and a process is matched by its "
        "folder.",
    ),
    Gap(
        Feature.GAUGE,
        "partly",
        "The vendor can move the point of compaction with a flag that no file shows.",
    ),
    Gap(
        Feature.HEADLESS,
        "partly",
        "A probe stays in the client's own history, where `--resume latest` finds it.",
    ),
    Gap(
        Feature.REPLY,
        "partly",
        "Nothing can wake an idle agent, so a reply reaches only a busy one.",
    ),
    Gap(
        Feature.PERMISSION,
        "no",
        "The client takes no answer from a hook or from outside.",
    ),
    Gap(Feature.PLAN_LIMITS, "no", "The client records none."),
    Gap(Feature.STATUS_LINE, "no", "The client has no place for one."),
)
