"""Real git repositories for tests."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cockpit.repo.project import find_project


@dataclass
class Repo:
    root: Path

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        repo = cls(root.resolve())
        repo.git("init", "-q", "--template=")
        return repo

    @property
    def project(self):
        return find_project(self.root)

    def git(self, *arguments, check=True, env=None):
        done = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=self.root,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_text()

    def commit(self, title, files=None, at=None):
        """Commit everything, after writing `files` (None deletes one). Returns the short hash."""
        for name, content in (files or {}).items():
            (self.root / name).unlink() if content is None else self.write(name, content)
        dates = {"GIT_AUTHOR_DATE": at, "GIT_COMMITTER_DATE": at} if at else None
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", title, env=dates)
        return self.git("rev-parse", "--short", "HEAD")

    def worktree(self, branch):
        root = self.root.with_name(f"{self.root.name}-{branch.replace('/', '-')}")
        self.git("worktree", "add", "-q", "-b", branch, root)
        return Repo(root)

    def clone(self, root, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), root)
        return Repo(root.resolve())
