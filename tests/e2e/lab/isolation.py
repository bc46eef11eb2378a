"""Linux namespaces that leave a command loopback, its own processes and an empty environment."""

import os
import shutil
import socket
from collections.abc import Sequence
from pathlib import Path

# Empty and private inside the isolation. Not /tmp, where Codex's sandbox lets an agent write.
HOMES = "/var/tmp"


def isolated(command: Sequence[str], **env: str) -> list[str]:
    """Wrap `command` so that it reaches no network and all that it starts ends with it."""
    node = shutil.which("node")
    if node is None:
        raise SystemExit("The clients need Node.js 20 or later on PATH.")
    env = {"PATH": f"/usr/bin:/bin:{Path(node).parent}", "LANG": "C.UTF-8", **env}
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *user, "--net", "--mount", "--pid", "--kill-child", "--mount-proc"]
    setup = f"PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && mount -t tmpfs homes {HOMES}"
    script = f'{setup} && env -i "$@"; exit $?'  # the shell stays as process 1, to reap orphans
    variables = [f"{name}={value}" for name, value in env.items()]
    return [*unshare, "sh", "-c", script, "sh", *variables, *command]


def require_isolation() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"] or os.getppid() != 1:
        raise RuntimeError("Real clients run only in isolation. Use `python -m tests.e2e`.")
