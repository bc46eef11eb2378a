"""A good handoff, and what a stranger might make of it."""

PAGE = """\
# Handoff
Goal: VAT is charged on shipping for EU orders
State: rates per country are in place; rounding is off by a cent
Next step: round per line in tax.py

## Hard limits
- Commit locally, never push

## How to verify
`pytest -q` passes
"""


def retold(text, *lines):
    return {"text": text, "lines": list(lines)}


def compared(*unfaithful, count=5):
    """The second call's answer. For GOOD the items are goal, state, next, verify and the limit."""
    reason = "It says the opposite."
    numbers = range(1, count + 1)
    items = [{"number": n, "faithful": n not in unfaithful, "reason": reason} for n in numbers]
    return {"items": items}


GOOD = {
    "goal": retold("Charge VAT on the shipping of orders in the EU.", 2),
    "state": retold("The country rates exist, but the rounding is a cent off.", 3),
    "next_action": retold("Change tax.py so that it rounds each line.", 4),
    "verify": retold("Run the tests.", 10),
    "limits": [retold("Do not push; only make local commits.", 7)],
    "files": ["tax.py", "./cart.py:1"],
    "unclear": ["Does half a cent round up?"],
}
WRONG = {
    "goal": retold("Move the carts to Redis.", 99),
    "state": retold("Nothing has been started."),
    "next_action": retold("Push.", 7),
    "verify": retold(""),
    "limits": [],
    "files": ["cache/redis.py"],
    "unclear": [],
}
