"""Several agents at once: who needs the user, and moving between them.

`view.py` joins the session monitor with each project's notes (`project_cache.py`) into one
immutable `View`, using `attention.py` for needs and order, `collisions.py` and `plan_limits.py`.
`jump.py` goes to a session's terminal, and `continue_thread.py` and `launch.py` start its
successor, all through `tmux.py`. `timeline.py` lists a thread's history.
"""
