"""What `cockpit learn` knows about source files.

`learn.py` writes one observation for each file that `files.py` counts as source. `outline.py` reads
its purpose, symbols and imports with the tree-sitter queries in `languages.py`.
"""
