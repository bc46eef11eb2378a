"""What happens at the end of a turn, in a process that no agent waits for."""

from cockpit.base.log import log_error
from cockpit.base.progress import unwatched
from cockpit.memory.index import Index, with_index
from cockpit.memory.indexing import embed, update
from cockpit.repo.project import Project
from cockpit.sessions.model import Session

EMBEDDED_PER_CAPTURE = 500  # so a long history costs a few seconds a turn until it is done


def capture(project: Project, session: Session) -> None:
    """It reads every session of the project that has changed, so a missed capture is made up."""

    def work(index: Index) -> None:
        for problem in update(index, project, just_stopped=session):
            log_error("memory", problem)
        embed(index, project, EMBEDDED_PER_CAPTURE)

    with_index(project, work, unwatched)
