"""What a repository is known as in any clone: its remote or, with none, its root commit."""

import os
import re

from msgspec import Struct

from cockpit.repo.checkout import Checkout, find_checkout
from cockpit.repo.git import Git

# Neither the protocol, the user and password, nor the port tells one repository from another.
_HOSTED = re.compile(r"(?!file:)(?:[\w+]+://)?(?:[^/]*@)?([\w-][\w.-]*)(?::\d+/|[:/])(.+)")


class Origin(Struct, frozen=True):
    key: str = ""  # `remote:ADDRESS` or `root:COMMIT`; empty before the first commit
    source: str = ""  # with a root commit, the git folder that this one is, or was cloned from

    @property
    def is_remote(self) -> bool:
        return self.key.startswith("remote:")

    def is_shared_with(self, other: "Origin") -> bool:
        """A root commit is not enough, as each copy of a starter has it. A source may move."""
        sources = {self.source, other.source}
        is_one_source = len(sources) == 1 or not all(map(os.path.isdir, sources))
        return bool(self.key) and self.key == other.key and is_one_source

    def is_renamed_to(self, other: "Origin") -> bool:
        """Whether only the host or the owner differs, as after a transfer or a switch to a fork."""
        names = {each.key.rpartition("/")[2] for each in (self, other)}
        return self.is_remote and other.is_remote and len(names) == 1


def read_origin(checkout: Checkout, hops_left: int = 3) -> Origin:
    git = Git(checkout.root)
    url = _remote_url(git)
    if hosted := _HOSTED.fullmatch(url):
        host, path = hosted.groups()
        return Origin(f"remote:{host}/{path.strip('/').removesuffix('.git')}".lower())
    folder = (checkout.root / url.removeprefix("file://")).resolve()
    if url and hops_left and os.path.isdir(folder):
        source = find_checkout(folder)
        if source and folder in (source.root, source.git_dir):
            return read_origin(source, hops_left - 1)  # a clone of a clone
        return Origin(f"remote:{folder}")
    commit = git.ask("rev-list", "--max-parents=0", "--first-parent", "HEAD")
    return (
        Origin(f"root:{commit}", str(folder if url else checkout.common_dir))
        if commit
        else Origin()
    )


def _remote_url(git: Git) -> str:
    """That of `origin`, or else of the first remote. If git cannot say, `GitFailed` is raised."""
    listed = git.run(
        "config", "--local", "--includes", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)
    )
    urls = {name: url for name, _, url in (line.partition(" ") for line in listed.splitlines())}
    return urls.get("remote.origin.url") or next(iter(urls.values()), "")
