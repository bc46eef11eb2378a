"""The finders behind `base/redact.py`. Each yields the kind and span of the secrets that it sees.

`shapes.py` knows secrets by their own look or by their place in a URL or a command. `named.py`
finds a value that is given to a name, and asks `names.py` and `values.py` whether the two make a
secret. `private_tags.py` finds what people mark themselves.

Patterns are strings that compile on first use. Their repeats are bounded or possessive, so time is
linear in the text. `tests/base/redaction/` holds the lines that they are measured on.
"""
