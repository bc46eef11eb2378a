"""Taking forgotten messages out of the snapshots, the day logs and the page."""

from collections.abc import Iterable

from cockpit.handoff.daylog import withhold_from_day_logs
from cockpit.handoff.facts import Facts
from cockpit.handoff.snapshots import withhold_from_snapshots
from cockpit.handoff.withheld import Withheld
from cockpit.handoff.writing import refresh_snapshot_block
from cockpit.repo.project import Project


def withhold(project: Project, messages: Iterable[str]) -> None:
    """Remove whatever quotes one of these, and keep it out of later snapshots too."""
    withheld = Withheld.extended(project, messages)
    withhold_from_snapshots(project, withheld)
    withhold_from_day_logs(project, withheld)
    refresh_snapshot_block(Facts(project))
