"""The pre-commit hook that runs the staged check, beside whatever hook is already there."""

import os
import re
import shlex
import sys
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import locked, read_bytes, write_bytes
from cockpit.base.program import program, refuse_temporary
from cockpit.repo.checkout import find_checkout
from cockpit.repo.git import Git
from cockpit.repo.project import Project

_MARK = b"# added by `cockpit carry git-hook`"
_KEPT = "pre-commit.before-cockpit"
_OWN_SCRIPT = f"""#!/bin/sh
kept="$(dirname "$0")/{_KEPT}"
if [ -x "$kept" ]; then exec "$kept" "$@"; fi
""".encode()
_SHELL_SCRIPT = re.compile(rb"#!(?=[^\n]*+\n)[^\n]*[/ ](?:ba|da|z|k)?sh\b")


def install_hook(project: Project) -> Path:
    refuse_temporary(program()[0])
    hook = _hook_path(project)
    with locked(hook):
        script = _without_check(read_bytes(hook) or b"")
        # Hook managers find their work by the script's name and folder, so a shell script stays
        # where it is and gains a line. Anything else is called from a script of ours.
        if hook.is_symlink() or not (_SHELL_SCRIPT.match(script) and os.access(hook, os.X_OK)):
            _set_aside(hook)
            script = _OWN_SCRIPT
        shebang, _, rest = script.partition(b"\n")
        write_bytes(hook, b"\n".join([shebang, _check_line(), rest]), private=False)
        hook.chmod(hook.stat().st_mode | 0o100)
    return hook


def remove_hook(project: Project) -> Path:
    hook = _hook_path(project)
    with locked(hook):
        script = read_bytes(hook) or b""
        if _MARK not in script:
            raise Refused(f"{hook} does not run the carry check, so there is nothing to remove.")
        if _without_check(script) != _OWN_SCRIPT:
            write_bytes(hook, _without_check(script), private=False)
        elif os.path.lexists(hook.with_name(_KEPT)):
            hook.with_name(_KEPT).replace(hook)
        else:
            hook.unlink()
    return hook


def _hook_path(project: Project) -> Path:
    checkout = find_checkout(project.notes.resolve())
    if checkout is None:
        raise Refused(
            f"The notes in {project.notes} are not in a git repository. "
            "Move them into one first: cockpit project move-notes FOLDER|repo"
        )
    return checkout.root / Git(checkout.root).run("rev-parse", "--git-path", "hooks/pre-commit")


def _set_aside(hook: Path) -> None:
    if not os.path.lexists(hook):
        return
    kept = hook.with_name(_KEPT)
    if os.path.lexists(kept):
        raise Refused(f"Both {hook} and {kept} exist. Delete the one that you no longer need.")
    hook.rename(kept)


def _check_line() -> bytes:
    """Editors run git with another PATH, and a colleague with this hook may have no cockpit."""
    installed = shlex.quote(Path(sys.executable).with_name("cockpit").as_posix())
    find = f"cockpit=$(command -v {installed} || command -v cockpit)"
    return os.fsencode(f'if {find}; then "$cockpit" carry check --staged || exit 1; fi ') + _MARK


def _without_check(script: bytes) -> bytes:
    return b"\n".join(line for line in script.split(b"\n") if not line.endswith(_MARK))
