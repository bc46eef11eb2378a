"""How a digest begins and ends, so that one that comes back in a transcript can be left out."""

DIGEST_OPENING = "# Handoff Cockpit:"
END_MARKER = "[end of cockpit digest]"


def without_digest(text: str) -> str:
    """`text` less any digest in it. One that was cut short runs to the end."""
    before, *digests = text.split(DIGEST_OPENING)
    return before + "".join(each.partition(END_MARKER)[2] for each in digests)
