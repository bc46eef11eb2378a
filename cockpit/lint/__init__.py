"""Checking what a handoff page claims against the repository.

`run` is the way in. `claims/` reads the page: its passages, and the paths, branches and pins in
them. `rules/` turns those into findings, with what `git_facts` knows. An error needs proof, from
git's history or from `name_record`, which holds what each name meant when its line was written.
`new_names` fills that record after a write, and tells the writer what did not resolve.
"""
