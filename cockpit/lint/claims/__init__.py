"""What a page says, before git is asked whether it is true.

`passages` splits the current notes into paragraphs, items and fences, and `mentions` is a token in
its place there. `path_names`, `branch_names` and `pin_names` pick out the names. `intent` and
`other_repos` read the words around one. Words may silence a finding, but never prove one.
"""
