"""What a repository is known as in any clone: its remote or, with none, its root commit."""

import os
import re

from cockpit.repo.checkout import Checkout, find_checkout
from cockpit.repo.git import Git

# Neither the protocol, the user and password, nor the port tells one repository from another.
_HOSTED = re.compile(r"(?!file:)(?:[\w+]+://)?(?:[^/]*@)?([\w-][\w.-]*)(?::\d+/|[:/])(.+)")


def origin_key(checkout: Checkout, hops_left: int = 3) -> str | None:
    git = Git(checkout.root)
    url = _remote_url(git)
    if hosted := _HOSTED.fullmatch(url):
        host, path = hosted.groups()
        return f"remote:{host}/{path.strip('/').removesuffix('.git')}".lower()
    folder = (checkout.root / url.removeprefix("file://")).resolve()
    if url and hops_left and os.path.isdir(folder):
        source = find_checkout(folder)
        if source and folder in (source.root, source.git_dir):
            return origin_key(source, hops_left - 1)  # a clone of a clone
        return f"remote:{folder}"
    commit = git.ask("rev-list", "--max-parents=0", "--first-parent", "HEAD")
    return f"root:{commit}" if commit else None


def _remote_url(git: Git) -> str:
    """That of `origin`, or else of the first remote."""
    listed = git.ask("config", "--get-regexp", r"^remote\..*\.url$") or ""
    urls = {name: url for name, _, url in (line.partition(" ") for line in listed.splitlines())}
    return urls.get("remote.origin.url") or next(iter(urls.values()), "")
