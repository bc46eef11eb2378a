"""Finding in git the commit that a `git commit -q` made and did not name."""

from pathlib import Path

from cockpit.clients import events as ev
from cockpit.clients.shared.clean_text import headline
from cockpit.repo.checkout import find_checkout

_EARLIEST = 600  # seconds before a command's result: hooks, tests and a push may follow a commit
_LATEST = 2
_UNNAMED_WITHIN = 20
_MOST_COMMITS = 5000


class CommitFinder:
    """Serves one reading of a transcript, and asks each repository once."""

    def __init__(self) -> None:
        self._logs: dict[Path, list[ev.Commit]] = {}

    def find(self, quiet: ev.QuietCommit) -> ev.Events:
        """The commit with that subject from just before. Without one, only the exit code tells."""
        earliest = quiet.at - (_EARLIEST if quiet.subject else _UNNAMED_WITHIN)
        for commit in self._log(Path(quiet.folder), quiet.at - _EARLIEST):
            is_alike = commit.subject == quiet.subject or (quiet.succeeded and not quiet.subject)
            if is_alike and earliest <= commit.at <= quiet.at + _LATEST:
                yield ev.Commit(quiet.at, commit.sha, commit.subject, "", quiet.folder)
                return
        if quiet.succeeded and quiet.subject:
            yield ev.Commit(quiet.at, "", quiet.subject, "", quiet.folder)

    def _log(self, folder: Path, since: float) -> list[ev.Commit]:
        """Newest first, with those that were amended or rebased away."""
        from cockpit.repo.git import Git

        if not (folder.is_dir() and (checkout := find_checkout(folder))):
            return []
        if checkout.root not in self._logs:
            limits = f"--max-age={max(0, int(since))}", f"--max-count={_MOST_COMMITS}"
            log = Git(checkout.root).ask("log", "--all", "--reflog", *limits, "--format=%ct %h %s")
            rows = (f"{line} ".split(" ", 2) for line in (log or "").split("\n") if line)
            self._logs[checkout.root] = [
                ev.Commit(int(at), sha, headline(subject) or "", "") for at, sha, subject in rows
            ]
        return self._logs[checkout.root]
