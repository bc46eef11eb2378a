"""The carry note: open items that leave it only as done, dropped with a reason, or promoted.

`note` has the commands. The note is Markdown that people edit: `parser` finds its items, `line`
and `fields` read one, and `document` rewrites it and leaves all other bytes alone. `ledger` logs
every state of every item, so that a deleted line is noticed. `state` joins the two, and `store`
writes them under one lock. `staged_check` and `git_hook` stop a commit that loses an item.
"""
