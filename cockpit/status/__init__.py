"""Read-only views of a project, made from `handoff.facts.Facts`.

`overview.py` is the record behind `cockpit status`, with the list of what needs a person.
`shapes.py` words the handoff for each reader of `cockpit handoff show`: the next session, another
agent, or the operator.
"""
