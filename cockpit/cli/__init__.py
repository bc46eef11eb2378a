"""The command line: arguments in, one call, text or JSON out.

`root.py` lists the commands, imports a command's module only when it runs, and turns any failure
into a sentence and exit 1. Each other module is one command or group, and holds no rules of its
own. `params.py` has the arguments that they share, and `output.py` prints for a terminal, a pipe
or `--json`. `hook` and `statusline` never get here: `__main__.py` routes them to `hooks/`.
"""
