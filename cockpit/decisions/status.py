"""The status that a record or a log's entry states, as one word."""

import re

RETIRED = ("superseded", "deprecated", "rejected")
NOT_IN_FORCE = (*RETIRED, "proposed")
_WORDINGS = {
    "superseded": r"super[sc]eded|replaced",  # adr-tools long wrote "Superceded"
    "deprecated": r"deprecated|obsolete|retired|reverted|reversed",
    "rejected": r"rejected|withdrawn|abandoned|declined|not accepted",
    "proposed": r"proposed|draft|in review|under review|on hold|deferred",
    "accepted": r"accepted|approved|adopted|active|implemented|amended",
}
_IN_PART = r"\bpart(?:ly|ial|ially)?\b"


def status_named(text: str) -> str | None:
    """None if it is no status that we know. A later line or clause overrides an earlier one."""
    status = None
    for line in re.sub(r"~~[^~]*+~~", "", text[:2000].lower()).split("\n"):
        # What follows in brackets is history: "Accepted (proposed in May)".
        for at, clause in enumerate(re.split(r"[,;.(]|→|->| [—–-] ", line)):
            words = re.sub(r"^[\W\d_]*+(?:now )?", "", clause)
            named = next((it for it, said in _WORDINGS.items() if re.match(said, words)), None)
            if named == "superseded" and re.search(_IN_PART, clause):
                status = status or "accepted"
            elif named and (at == 0 or re.match(r"super[sc]eded by|deprecated", words)):
                status = named
    return status


def retires_wholly(text: str) -> bool:
    """Whether "Supersedes …" is said of all of the earlier record."""
    return not re.search(_IN_PART + r"|\bsection|§", text.lower())
