"""One module for each kind of claim. Its `check_` function yields the findings.

A rule gives an error only for what it can prove, such as a name that was there and is gone. A
warning says what git shows, and no more. The `resolved_` functions list the names that hold now,
for the record that proves it later.
"""
