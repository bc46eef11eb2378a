"""What a digest's sections are made from, each thing read once."""

from functools import cached_property

from cockpit.digest.page_sections import PageSections, continues
from cockpit.handoff.snapshots.store import Snapshot, latest_snapshot
from cockpit.said.store import Said, read_said, without_struck


class Sources:
    """The notes as the session that gets the offer should see them.

    `is_mid_context` is for a session that is well under way, and lacks only what others did.
    """

    def __init__(self, prose: PageSections, *, is_mid_context: bool = False) -> None:
        self.prose, self.facts, self.offer = prose, prose.facts, prose.offer
        self.is_mid_context = is_mid_context
        self.thread_written_at: float | None = None  # when the thread's block last changed

    @cached_property
    def sessions(self) -> tuple[str, ...]:
        """The thread's, oldest first, and the reader's own."""
        own = self.facts.session_id
        earlier = self.offer.thread.sessions if self.offer.thread else ()
        others = tuple(each for each in earlier if each != own)
        return (*others, own) if own and not self.is_mid_context else others

    @property
    def continues(self) -> bool:
        return continues(self.offer)

    @property
    def nearest_sessions(self) -> tuple[str, ...]:
        """`sessions`, less those that shared the thread with a known predecessor."""
        predecessor, own = self.offer.predecessor, self.facts.session_id
        if predecessor not in self.sessions:
            return self.sessions
        return tuple(each for each in self.sessions if each in (predecessor, own))

    @cached_property
    def snapshot(self) -> Snapshot | None:
        """The thread's latest work."""
        return latest_snapshot(self.facts.project, *self.nearest_sessions)

    @cached_property
    def all_said(self) -> list[Said]:
        return read_said(self.facts.project, self.sessions)

    @cached_property
    def said(self) -> list[Said]:
        """What the user said in the thread and has not struck, oldest first."""
        return without_struck(self.facts.project, self.all_said)
