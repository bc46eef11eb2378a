"""`meter.py PROGRAM ARG...` runs a program, and ends its standard output with a line of its costs.

Linux counts a parent's memory in its child's peak, so the parent has to be small.
"""

import os
import sys
import time

started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
wall = time.perf_counter() - started
print(f"\n{(usage.ru_utime + usage.ru_stime) * 1000} {wall * 1000} {usage.ru_maxrss / 1024}")
sys.exit(os.waitstatus_to_exitcode(status))
