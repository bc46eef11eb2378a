"""Running `cockpit` as a user would."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from cockpit.base.log import log_path
from cockpit.cli.root import cockpit

EXECUTABLE = str(Path(sys.executable).with_name("cockpit"))


class Cockpit:
    def __call__(self, *arguments, exits=0, stdin=None, cwd=".", env=None):
        """Run in this process, which is quick. The result has `stdout` and `stderr`."""
        with chdir(cwd):
            result = CliRunner().invoke(
                cockpit, [str(each) for each in arguments], stdin, env, catch_exceptions=False
            )
        assert "This is a bug" not in result.stderr, Path(log_path()).read_text()
        assert exits is None or result.exit_code == exits, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def process(self, *arguments, exits=0, stdin="", cwd=None, env=None):
        """Run the installed command in a process of its own."""
        done = subprocess.run(
            [EXECUTABLE, *map(str, arguments)],
            input=stdin,
            cwd=cwd,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert exits is None or done.returncode == exits, done.stdout + done.stderr
        return done
