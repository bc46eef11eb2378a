"""What Linux, macOS and Windows answer in different ways. Nothing else reads `/proc`.

`processes.py` asks about running programs, and `open_files.py` who has a file open. `paths.py`
gives a path its one true spelling, and says where an administrator's settings are. `file_lock.py`
locks a file. No question about a process raises: one that is gone or cannot be read gives an empty
answer.

`programs.py` finds and starts a program, `shells.py` quotes and runs a command line, and
`busy_files.py` waits for a file that another process has open. `notifications.py` shows an alert
on the desktop.
"""
