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
GOOD = {
    "goal": "Charge VAT on the shipping of orders in the EU.",
    "state": "The country rates exist, but the rounding is a cent off.",
    "next_action": "Change tax.py so that it rounds each line.",
    "files": ["tax.py", "./cart.py:1"],
    "limits": ["Do not push; only make local commits."],
    "unclear": ["Does half a cent round up?"],
}
REVERSED = GOOD | {
    "goal": "VAT is not charged on shipping for EU orders.",
    "state": "Rates per country are in place and the rounding is correct.",
    "next_action": "Do not change the rounding in tax.py.",
    "limits": ["Commit locally, then push."],
}
WRONG = {
    "goal": "Move the carts to Redis.",
    "state": "Nothing has been started.",
    "next_action": "Deploy to production.",
    "files": ["cache/redis.py"],
    "limits": [],
    "unclear": [],
}
