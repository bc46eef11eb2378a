"""Notes between agents and the operator.

`inbox.py` is a project's append-only log of notes and of their arrivals. `delivery.py` addresses a
note, works out which session it is due to, and marks it as arrived once it has been handed over.
`from_operator.py` proves which notes came from the dashboard.
The hooks do the handing over, and `digest/receipts.py` then checks that the model got it.
"""
