"""What was last asked and answered in a thread: enough to tell whether it is the one meant."""

from collections.abc import Iterator, Sequence

from cockpit.base.text import excerpt, one_line
from cockpit.handoff.snapshots.store import Snapshot, SnapshotHeading, aged, with_age
from cockpit.repo.project import Project
from cockpit.said.store import read_said, without_struck

_TELLING = 25  # A request shorter than this, such as "go on", needs an earlier one.
_SESSIONS_READ = 3


def last_exchange(
    project: Project, sessions: Sequence[str], snapshot: Snapshot, longest: int, *, first_too: bool
) -> Iterator[str]:
    """A line each for the first request, the last ones and the last reply, cut to `longest`.

    `snapshot` is the latest of the `sessions`.
    """
    wanted = dict.fromkeys([*sessions[: 1 if first_too else 0], *sessions[-_SESSIONS_READ:]])
    said = [each for each in read_said(project, wanted) if not each.text.startswith("/compact ")]
    if any(each.session == snapshot.session for each in said):
        kept = without_struck(project, said)
        requests = [aged(each.at, each.with_occasion or "(a paste)") for each in kept]
        lengths = [len(each.text) for each in kept]
    else:  # a script's session, or one from before the user's words were kept
        texts = snapshot.texts(SnapshotHeading.REQUESTS)[::-1]
        requests = [*snapshot.texts(SnapshotHeading.FIRST_REQUEST), *texts]
        lengths = [*map(len, requests)]
    last = len(requests) - 1
    fullest = max(range(last + 1), key=lambda at: (min(lengths[at], _TELLING), at), default=last)
    labels = {fullest: "Earlier request", last: "Last request"}
    if first_too:
        labels[0] = "First request"
    for at in sorted(labels) if requests else ():
        yield f"{labels[at]}: {one_line(excerpt(requests[at], longest))}"
    for reply in snapshot.sections.get(SnapshotHeading.REPLIES, [])[:1]:
        yield f"Last reply: {one_line(excerpt(with_age(reply), longest))}"
