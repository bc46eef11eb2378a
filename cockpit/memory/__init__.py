"""Memory: observations in the notes, an index of them and of past exchanges, and search.

`update_index.py` runs after each turn and before each search. It has `extraction.py` turn new
events into exchanges and observations, by the rules in `phrases.py` and `decisions.py`, and keeps
the SQLite index (`index.py`, `queries.py`) in step with the transcripts and the notes.
`search.py` and `rank.py` answer a query; `relevance.py` and `digest_lines.py` choose the few
memories that an agent is given unasked. `remember`, `recall`, `forget` and `enrich` each have
their module, and `code/` is `learn`.
"""
