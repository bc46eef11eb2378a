"""Taking forgotten messages out of the snapshots, the day logs and the page."""

from collections.abc import Iterable

from cockpit.handoff.facts import Facts
from cockpit.handoff.page_commands import refresh_snapshot_block
from cockpit.handoff.snapshots.day_log import withhold_from_day_logs
from cockpit.handoff.snapshots.forgotten import Forgotten
from cockpit.handoff.snapshots.store import withhold_from_snapshots
from cockpit.repo.project import Project


def withhold(project: Project, messages: Iterable[str]) -> None:
    """Remove whatever quotes one of these, and keep it out of later snapshots too."""
    withheld = Forgotten.extended(project, messages)
    withhold_from_snapshots(project, withheld)
    withhold_from_day_logs(project, withheld)
    refresh_snapshot_block(Facts(project))
